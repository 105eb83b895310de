#include "core/trace/codec.h"

#include <utility>

namespace flatbuffers {

wg::wire::Dim3 PackDim3(const wg::Dim3& d) { return {d.x, d.y, d.z}; }
wg::Dim3 UnPackDim3(const wg::wire::Dim3& d) { return {d.x(), d.y(), d.z()}; }
wg::wire::Tally PackTally(const wg::Tally& t) { return {t.requests, t.lanes, t.cost, t.ideal}; }
wg::Tally UnPackTally(const wg::wire::Tally& t) { return {t.requests(), t.lanes(), t.cost(), t.ideal()}; }

}  // namespace flatbuffers

namespace wg {
namespace {

template <class Builder, class Tag, class Variant>
std::vector<std::uint8_t> pack(const Variant& value) {
  flatbuffers::FlatBufferBuilder bytes;
  const auto body = std::visit(
      [&]<class Native>(const Native& native) { return Native::TableType::Pack(bytes, &native).Union(); }, value);
  Builder message(bytes);
  message.add_body_type(static_cast<Tag>(value.index() + 1));
  message.add_body(body);
  bytes.Finish(message.Finish());
  return {bytes.GetBufferPointer(), bytes.GetBufferPointer() + bytes.GetSize()};
}

template <class Variant, std::size_t Index = 0, class Message>
Variant unpack_body(const Message& message) {
  if constexpr (Index == std::variant_size_v<Variant>) {
    throw MalformedData("a message is of an unknown kind");
  } else {
    using Native = std::variant_alternative_t<Index, Variant>;
    const auto* table = message.template body_as<typename Native::TableType>();
    if (table == nullptr) return unpack_body<Variant, Index + 1>(message);
    Native native;
    table->UnPackTo(&native);
    return native;
  }
}

template <class Message, class Variant>
Variant unpack(std::span<const std::uint8_t> bytes) {
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!verifier.VerifyBuffer<Message>()) throw MalformedData("a message is malformed");
  return unpack_body<Variant>(*flatbuffers::GetRoot<Message>(bytes.data()));
}

}  // namespace

std::vector<std::uint8_t> encode(const Event& event) { return pack<wire::EventMessageBuilder, wire::EventBody>(event); }

std::vector<std::uint8_t> encode(const Command& command) {
  return pack<wire::CommandMessageBuilder, wire::CommandBody>(command);
}

Event decode_event(std::span<const std::uint8_t> bytes) { return unpack<wire::EventMessage, Event>(bytes); }

Command decode_command(std::span<const std::uint8_t> bytes) { return unpack<wire::CommandMessage, Command>(bytes); }

}  // namespace wg
