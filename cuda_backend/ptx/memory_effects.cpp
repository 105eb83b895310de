// The effects of loads, stores, atomics, copies, textures and surfaces.
#include <string>
#include <vector>

#include "cuda_backend/ptx/decoding.h"

namespace wg::ptx {
namespace {

/// Where the instruction has a barrier in memory at that operand, its bytes arrive there.
void add_completion(Decoding& it, OperandIndex at, StateSpace space) {
  if (at < it.operand_count() && it.instruction().operands[at].role == Operand::Role::Address)
    it.add(Arrive{.at = {Barrier::Kind::InMemory, at, space}, .when = Arrive::When::WithBytes});
}

/// `access` has its kind and its operands.
void add_access(Decoding& it, LaneAccess access) {
  const Instruction& instruction = it.instruction();
  if (!instruction.type()) return;
  access.bytes = instruction.type()->bytes * instruction.vector_length();
  access.done = it.has(Modifier::Async) ? LaneAccess::Done::Later : LaneAccess::Done::AtOnce;
  access.order = it.form().order();
  access.scope = it.form().scope();
  access.caching = it.form().caching();
  it.add(access);
  if (access.done == LaneAccess::Done::Later) add_completion(it, 2, access.place.space);
}

/// A copy names the space of its destination, and then that of its source.
std::vector<StateSpace> spaces_named_by(const Instruction& instruction) {
  std::vector<StateSpace> spaces;
  for (const std::string_view word : std::span(instruction.words).subspan(1)) {
    if (const std::optional<StateSpace> space = space_named(modifier_named(word))) spaces.push_back(*space);
  }
  return spaces;
}

void decode_lane_copy(Decoding& it) {
  const std::vector<StateSpace> spaces = spaces_named_by(it.instruction());
  if (spaces.size() != 2 || !it.takes("aar")) return;
  const auto bytes = static_cast<std::uint32_t>(it.instruction().operands[2].number().value_or(0));
  constexpr auto kDone = LaneAccess::Done::WithCopies;
  LaneAccess read{.place = {spaces[1], 1}, .bytes = bytes, .done = kDone, .caching = it.form().caching()};
  if (it.operand_count() > (it.has(Modifier::CachePolicy) ? 4 : 3)) read.extent = 3;
  it.add(read);
  it.add(LaneAccess{.kind = LaneAccess::Kind::Write, .place = {spaces[0], 0}, .bytes = bytes, .done = kDone});
}

void decode_bulk_copy(Decoding& it) {
  using enum Modifier;
  const std::vector<StateSpace> spaces = spaces_named_by(it.instruction());
  const OperandIndex addresses = it.has(Prefetch) ? 1 : 2;
  const bool is_tensor = it.has(Tensor);
  if (spaces.size() != addresses || !it.takes(std::string(addresses, 'a') + (is_tensor ? "" : "r"))) return;
  BulkCopy copy{.from = Place{spaces.back(), addresses - 1}, .operation = it.form().operation()};
  if (addresses == 2) copy.to = Place{spaces.front(), 0};
  if (is_tensor) {
    copy.tensor_axes =
        it.form().choose<std::uint32_t>({{Dim1, 1}, {Dim2, 2}, {Dim3, 3}, {Dim4, 4}, {Dim5, 5}}).value_or(0);
  } else {
    copy.bytes = addresses;
  }
  const OperandIndex barrier = addresses + (is_tensor ? 0 : 1);
  if (it.has(Multicast)) copy.multicast = it.optional_operand(barrier + 1);
  copy.is_plain_box = !it.has(Modifier::Unknown);
  it.add(copy);
  add_completion(it, barrier, spaces.front());
}

}  // namespace

void decode_load(Decoding& it) {
  if (it.takes("wa")) add_access(it, {.kind = LaneAccess::Kind::Read, .place = it.place(1), .result = 0});
}

void decode_store(Decoding& it) {
  if (!it.takes("ar")) return;
  if (it.has(Modifier::Bulk)) return it.add(BulkCopy{.to = it.place(0), .bytes = 1});
  add_access(it, {.kind = LaneAccess::Kind::Write, .place = it.place(0), .value = 1});
}

void decode_atomic(Decoding& it, bool has_result) {
  const std::optional<AtomicOperation> operation = it.form().operation();
  const bool compares = operation == AtomicOperation::CompareAndSwap;
  if (!operation || !it.takes(std::string(has_result ? "war" : "ar") + (compares ? "r" : ""))) return;
  const OperandIndex address = has_result ? 1 : 0;
  LaneAccess access{.kind = LaneAccess::Kind::Update,
                    .place = it.place(address),
                    .operation = operation,
                    .value = address + (compares ? 2 : 1)};
  if (has_result) access.result = 0;
  if (compares) access.expected = address + 1;
  add_access(it, access);
}

void decode_copy(Decoding& it) {
  const bool is_bulk = it.has(Modifier::Bulk);
  if (decode_group(it, is_bulk ? Barrier::Kind::BulkCopies : Barrier::Kind::Copies)) return;
  if (is_bulk) return decode_bulk_copy(it);
  if (!it.has(Modifier::Mbarrier)) return decode_lane_copy(it);
  if (it.takes("a"))
    it.add(Arrive{.at = {Barrier::Kind::InMemory, 0, it.instruction().space()}, .when = Arrive::When::AfterCopies});
}

void decode_texel(Decoding& it, std::string_view roles, Texel::Kind kind) {
  using enum Modifier;
  if (!it.takes(roles)) return;
  const auto axes =
      it.form().choose<std::uint8_t>({{Dim1, 1}, {A1d, 1}, {Dim2, 2}, {A2d, 2}, {Dim3, 3}, {Cube, 3}, {Acube, 3}});
  it.add(Texel{.kind = kind,
               .axes = axes.value_or(0),
               .has_layers = it.form().modifiers.has_any({A1d, A2d, Acube}),
               .is_cube = it.form().modifiers.has_any({Cube, Acube})});
}

}  // namespace wg::ptx
