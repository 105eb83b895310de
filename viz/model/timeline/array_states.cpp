#include "viz/model/timeline/array_states.h"

#include <algorithm>

#include "core/analysis/arrays/kept_cells.h"

namespace wg::viz {
namespace {

using ByteState = KnownByte::State;

bool may_write(const Launch& launch, std::uint32_t array) {
  if (!launch.counts || !launch.counts->complete) return true;
  const auto traffic = std::ranges::find(launch.counts->traffic, array, &ArrayTraffic::array);
  return launch.arrays[array].space == Space::Global &&
         (traffic == launch.counts->traffic.end() || traffic->store_sectors > 0);
}

}  // namespace

Movement movement_of(const RunTimeline& timeline, const CallArrays& arrays, std::size_t index) {
  const HostCall& call = *timeline.calls[index].call;
  const CallEnds& ends = arrays.ends[index];
  if (!is_copy(call.kind) && call.kind != HostCallKind::Fill && call.kind != HostCallKind::Library) return {};
  Movement movement;
  if (ends.device) movement.to = {*ends.device, call.offset, std::max(call.span, call.bytes)};
  if (ends.other) {
    const std::uint64_t offset = call.host_base + call.host_offset - arrays.arrays[*ends.other].base;
    movement.from = {*ends.other, call.kind == HostCallKind::CopyOnDevice ? call.host_offset : offset, call.bytes};
  }
  if (call.kind == HostCallKind::CopyToHost) std::swap(movement.from, movement.to);
  return movement;
}

ArrayState& ArrayStates::use(const CallArrays& arrays, std::size_t array, std::size_t call) {
  ArrayState& state = live_[array];
  state.bytes.resize(std::min<std::uint64_t>(arrays.arrays[array].bytes, kKeptBytes));
  state.used_at = call;
  return state;
}

void ArrayStates::put(const ArrayPart& part) {
  std::vector<KnownByte>& bytes = live_[part.array].bytes;
  for (std::uint64_t i = 0; i < part.bytes && part.offset < bytes.size() && i < bytes.size() - part.offset; ++i)
    bytes[part.offset + i] = i < carried_.size() ? carried_[i] : KnownByte{};
}

void ArrayStates::take_cells(const Launch& launch, const CallArrays& arrays, std::size_t index, bool is_done) {
  for (std::uint32_t own = 0; own < launch.arrays.size(); ++own) {
    const std::optional<std::size_t> array = arrays.ends[index].of_launch[own];
    if (!array) continue;
    std::vector<KnownByte>& bytes = use(arrays, *array, index).bytes;
    const std::uint32_t element = std::max<std::uint32_t>(launch.arrays[own].element_bytes, 1);
    if (is_done && may_write(launch, own)) std::ranges::fill(bytes, KnownByte{});
    for (std::size_t at = 0; at < bytes.size(); at += element) {
      const std::optional<CellFacts> cell = facts_at(launch, own, at);
      if (!cell || cell->after.size() != element) continue;
      const bool is_set = is_done ? cell->is_set_after() : cell->has(cell_state::kSetBefore);
      for (std::size_t i = 0; i < element && at + i < bytes.size(); ++i)
        bytes[at + i] = {is_set ? ByteState::Known : ByteState::Unwritten, (is_done ? cell->after : cell->before)[i]};
    }
  }
}

void ArrayStates::begin_call(const Recording& recording, const RunTimeline& timeline, const CallArrays& arrays,
                             std::size_t index) {
  const TimedCall& timed = timeline.calls[index];
  const HostCallKind kind = timed.call->kind;
  carried_.clear();
  for (const std::optional<std::size_t> array : {arrays.ends[index].device, arrays.ends[index].other}) {
    if (!array) continue;
    ArrayState& state = use(arrays, *array, index);
    if (kind == HostCallKind::Allocate && timed.call->host_memory != HostMemory::Managed)
      std::ranges::fill(state.bytes, KnownByte{ByteState::Unwritten});
  }
  if (timed.launch != nullptr) take_cells(*timed.launch, arrays, index, false);
  const std::optional<ArrayPart> from = movement_of(timeline, arrays, index).from;
  if (const auto values = recording.call_values().find(timed.call->number); values != recording.call_values().end()) {
    for (const std::uint8_t value : values->second.bytes) carried_.push_back({ByteState::Known, value});
  }
  if (!from) return;
  // A copy of what nothing has written carries no values, whatever its bytes are.
  const std::vector<KnownByte>& source = live_[from->array].bytes;
  for (std::uint64_t i = 0; from->offset < source.size() && i < std::min(from->bytes, source.size() - from->offset);
       ++i) {
    if (i == carried_.size())
      carried_.push_back(kind == HostCallKind::CopyToDevice ? KnownByte{} : source[from->offset + i]);
    if (source[from->offset + i].state == ByteState::Unwritten && kind != HostCallKind::CopyToDevice)
      carried_[i].state = ByteState::Unwritten;
  }
  put(*from);
}

void ArrayStates::end_call(const RunTimeline& timeline, const CallArrays& arrays, std::size_t index) {
  const TimedCall& timed = timeline.calls[index];
  const CallEnds& ends = arrays.ends[index];
  if (timed.launch != nullptr) take_cells(*timed.launch, arrays, index, true);
  if (const std::optional<ArrayPart> to = movement_of(timeline, arrays, index).to) put(*to);
  if (timed.call->kind == HostCallKind::Free && ends.device) live_.erase(*ends.device);
  if (timed.call->kind == HostCallKind::FreeOnHost && ends.other) live_.erase(*ends.other);
}

void ArrayStates::go_to(const Recording& recording, const RunTimeline& timeline, const CallArrays& arrays,
                        std::size_t index, bool is_done) {
  const std::size_t halves = 2 * index + (is_done ? 2 : 1);
  if (halves < halves_ || revision_ != recording.revision()) clear();
  revision_ = recording.revision();
  for (; halves_ < halves; ++halves_)
    halves_ % 2 == 0 ? begin_call(recording, timeline, arrays, halves_ / 2) : end_call(timeline, arrays, halves_ / 2);
}

}  // namespace wg::viz
