#include "core/trace/codec.h"

#include <utility>

#include "core/trace/trace_bytes.h"

namespace flatbuffers {

wg::wire::Dim3 PackDim3(const wg::Dim3& d) { return {d.x, d.y, d.z}; }
wg::Dim3 UnPackDim3(const wg::wire::Dim3& d) { return {d.x(), d.y(), d.z()}; }
wg::wire::Tally PackTally(const wg::Tally& t) { return {t.requests, t.lanes, t.cost, t.ideal}; }
wg::Tally UnPackTally(const wg::wire::Tally& t) { return {t.requests(), t.lanes(), t.cost(), t.ideal()}; }
wg::wire::CellWindow PackCellWindow(const wg::CellWindow& w) {
  return {w.first_byte, w.column_step, w.row_step, w.slice_step, w.columns, w.rows, w.slices, w.cell_bytes};
}
wg::CellWindow UnPackCellWindow(const wg::wire::CellWindow& w) {
  return {w.first_byte(), w.column_step(), w.row_step(), w.slice_step(),
          w.columns(),    w.rows(),        w.slices(),   w.cell_bytes()};
}

}  // namespace flatbuffers

namespace wg {
namespace {

/// The bytes of an event's long lists. A builder that has room for those from the start need not move them as it grows.
std::uint64_t bulk_of(const Event& event) {
  std::uint64_t bytes = 0;
  if (const auto* trace = std::get_if<BlockTrace>(&event)) return bytes_of(*trace);
  if (const auto* steps = std::get_if<Steps>(&event)) {
    for (const BlockTrace& trace : steps->blocks) bytes += bytes_of(trace);
  } else if (const auto* cells = std::get_if<Cells>(&event)) {
    for (const auto* layer : {&cells->before, &cells->after, &cells->states, &cells->writers, &cells->reads})
      bytes += *layer ? (*layer)->bytes.size() : 0;
  }
  return bytes;
}

template <class Builder, class Tag, class Variant>
std::vector<std::uint8_t> pack(const Variant& value, std::uint64_t bulk = 0) {
  constexpr std::size_t kRoomForTheRest = 1024;
  flatbuffers::FlatBufferBuilder bytes(bulk + bulk / 8 + kRoomForTheRest);
  const auto body = std::visit(
      [&]<class Native>(const Native& native) { return Native::TableType::Pack(bytes, &native).Union(); }, value);
  Builder message(bytes);
  message.add_body_type(static_cast<Tag>(value.index() + 1));
  message.add_body(body);
  bytes.Finish(message.Finish());
  return {bytes.GetBufferPointer(), bytes.GetBufferPointer() + bytes.GetSize()};
}

/// The verifier checks the alignment of a list's length only, which is less than 64-bit entries need.
template <class List>
std::uint64_t checked_bytes(const List* list) {
  if (list == nullptr || list->size() == 0) return 0;
  using Entry = std::remove_pointer_t<std::remove_cvref_t<typename List::return_type>>;
  if (reinterpret_cast<std::uintptr_t>(list->Data()) % alignof(Entry) != 0) throw MalformedData("a list is misaligned");
  return std::uint64_t{list->size()} * sizeof(Entry);
}

template <class... Lists>
std::uint64_t bytes_in(const Lists*... lists) {
  return (checked_bytes(lists) + ...);
}

template <class List>
std::uint64_t list_bytes(const List* list, std::uint64_t message_bytes);

/// The bytes of the strings and numbers in a table that a list holds.
template <class Table>
std::uint64_t content_bytes(const Table& table, [[maybe_unused]] std::uint64_t message_bytes) {
  if constexpr (std::is_same_v<Table, flatbuffers::String>) return table.size();
  if constexpr (std::is_same_v<Table, wire::SourceFile>) return bytes_in(table.name(), table.text());
  if constexpr (std::is_same_v<Table, wire::Site>) return bytes_in(table.opcode(), table.machine_opcode());
  if constexpr (std::is_same_v<Table, wire::Footprint>) return bytes_in(table.loads(), table.stores());
  if constexpr (std::is_same_v<Table, wire::ArrayDifference>) return bytes_in(table.parts(), table.examples());
  if constexpr (std::is_same_v<Table, wire::TwinLine>) return bytes_in(table.function(), table.scope());
  if constexpr (std::is_same_v<Table, wire::BlockTrace>) return list_bytes(table.warps(), message_bytes);
  if constexpr (std::is_same_v<Table, wire::WarpTrace>)
    return bytes_in(table.events(), table.addresses(), table.values());
  if constexpr (std::is_same_v<Table, wire::Array>)
    return bytes_in(table.name(), table.type(), table.extents()) + list_bytes(table.fields(), message_bytes);
  if constexpr (requires { table.type(); }) return bytes_in(table.name(), table.type());
}

/// What the verifier leaves out. It lets every entry of a list point to the same large one, which unpacking would copy
/// each time.
template <class List>
std::uint64_t list_bytes(const List* list, std::uint64_t message_bytes) {
  if (list == nullptr) return 0;
  std::uint64_t bytes = 0;
  for (const auto* entry : *list) bytes += content_bytes(*entry, message_bytes);
  if (bytes > message_bytes) throw MalformedData("a message claims more than it holds");
  return bytes;
}

template <class Table>
void check_lists(const Table& table, std::uint64_t message_bytes) {
  const auto check = [&](const auto*... lists) { (list_bytes(lists, message_bytes), ...); };
  if constexpr (requires { table.files(); }) check(table.files());
  if constexpr (requires { table.arguments(); }) check(table.arguments());
  if constexpr (requires { table.arrays(); }) check(table.arrays());
  if constexpr (requires { table.warps(); }) check(table.warps());
  if constexpr (std::is_same_v<Table, wire::Schedule>) bytes_in(table.start_ns(), table.end_ns());
  if constexpr (std::is_same_v<Table, wire::Finding>) bytes_in(table.moments());
  if constexpr (std::is_same_v<Table, wire::AskSteps>) bytes_in(table.blocks());
  if constexpr (std::is_same_v<Table, wire::Kernel>) check(table.parameters(), table.sites());
  if constexpr (std::is_same_v<Table, wire::Twin>) check(table.sites(), table.lines(), table.variables());
  if constexpr (std::is_same_v<Table, wire::Steps>) check(table.blocks());
}

template <class Variant, std::size_t Index = 0, class Message>
Variant unpack_body(const Message& message, std::uint64_t message_bytes) {
  if constexpr (Index == std::variant_size_v<Variant>) {
    throw MalformedData("a message is of an unknown kind");
  } else {
    using Native = std::variant_alternative_t<Index, Variant>;
    const auto* table = message.template body_as<typename Native::TableType>();
    if (table == nullptr) return unpack_body<Variant, Index + 1>(message, message_bytes);
    check_lists(*table, message_bytes);
    Native native;
    table->UnPackTo(&native);
    return native;
  }
}

template <class Message>
const Message& verified(std::span<const std::uint8_t> bytes) {
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (bytes.empty() || !verifier.VerifyBuffer<Message>()) throw MalformedData("a message is malformed");
  return *flatbuffers::GetRoot<Message>(bytes.data());
}

}  // namespace

std::vector<std::uint8_t> encode(const Event& event) {
  return pack<wire::EventMessageBuilder, wire::EventBody>(event, bulk_of(event));
}

std::vector<std::uint8_t> encode(const Command& command) {
  return pack<wire::CommandMessageBuilder, wire::CommandBody>(command);
}

Event decode_event(std::span<const std::uint8_t> bytes) {
  return unpack_body<Event>(verified<wire::EventMessage>(bytes), bytes.size());
}

Command decode_command(std::span<const std::uint8_t> bytes) {
  return unpack_body<Command>(verified<wire::CommandMessage>(bytes), bytes.size());
}

std::optional<Event> decode_known_event(std::span<const std::uint8_t> bytes) {
  const auto& message = verified<wire::EventMessage>(bytes);
  if (message.body_type() > wire::EventBody::MAX) return std::nullopt;
  return unpack_body<Event>(message, bytes.size());
}

}  // namespace wg
