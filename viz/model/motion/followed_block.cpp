#include "viz/model/motion/followed_block.h"

#include <algorithm>
#include <cstring>

#include "core/analysis/arrays/kept_cells.h"

namespace wg::viz {

const FollowedBlock& FollowedBlockCache::of(const MapCursor& map, std::uint64_t block) {
  if (!kept_ || steps_revision_ != map.steps_revision() || &kept_->flow.steps() != map.steps() ||
      kept_->flow.block() != block) {
    kept_ = std::make_unique<FollowedBlock>(*map.steps(), block);
    steps_revision_ = map.steps_revision();
    ++revision_;
  }
  return *kept_;
}

BlockMoment::BlockMoment(const FollowedBlock& block, const Launch& launch, StepMoment moment)
    : block_(&block),
      launch_(&launch),
      moment_(moment),
      begun_(block.flow.touches_before(moment.is_end ? moment.round + 1 : moment.round)),
      ended_(block.flow.touches_before(moment.round + 1)),
      // Some instructions fill shared memory with no trace of it, and the engine's check knows of those.
      reads_unwritten_(!block.staging.unwritten_reads.empty() &&
                       std::ranges::any_of(launch.findings, [](const Finding& finding) {
                         return finding.kind == FindingKind::UninitializedRead;
                       })) {
  for (const Array& array : block.flow.steps().arrays()) {
    const auto same = std::ranges::find_if(launch.arrays, [&](const Array& other) {
      return other.space == array.space &&
             (array.space == Space::Global ? other.base == array.base : other.name == array.name);
    });
    const bool is_kept = same != launch.arrays.end() && array.space != Space::Shared;
    in_launch_.push_back(is_kept ? std::optional<std::uint32_t>(same - launch.arrays.begin()) : std::nullopt);
    fields_.push_back(fields_of(array).front());
  }
}

CellContent BlockMoment::kept_content(std::uint32_t array, std::uint64_t address, Component type) const {
  using enum CellContent::State;
  if (flow().array(array).space == Space::Shared)
    return {.state = flow().steps().misses_shared_writes() ? Unknown : Unwritten};
  const std::uint64_t byte = address - flow().array(array).base;
  const std::optional<CellFacts> facts =
      in_launch_[array] ? facts_at(*launch_, *in_launch_[array], byte) : std::nullopt;
  if (!facts) return {};
  if (!(moment_.is_end ? facts->is_set_after() : facts->has(cell_state::kSetBefore))) return {.state = Unwritten};
  const std::span<const std::uint8_t> bytes = moment_.is_end ? facts->after : facts->before;
  const Geometry& geometry = flow().geometry(array);
  const std::uint64_t offset = (byte - geometry.byte_of(*geometry.spot_of(byte))) % bytes.size();
  if (offset + type.bytes > bytes.size()) return {};
  CellContent content{.state = Value, .type = type, .writer = moment_.is_end ? facts->writer : std::nullopt};
  std::memcpy(&content.bits, &bytes[offset], type.bytes);
  return content;
}

CellContent BlockMoment::content(const Slot& slot) const {
  using enum CellContent::State;
  const bool is_shared = flow().array(slot.array).space == Space::Shared;
  CellContent content = kept_content(slot.array, slot.address, slot.type);
  const bool is_final = moment_.is_end && !is_shared && content.state != Unknown;
  const Touch* write = flow().last_write(slot, has_arrived(moment_) ? ended_ : begun_);
  if (write != nullptr && !is_final) {
    content = {write->is_known ? Value : Unknown, slot.type, write->bits, ThreadId{flow().block(), write->thread}};
  } else if (slot.fetches > 0 &&
             (is_shared ? !reads_unwritten_ && slot.first_fetch < ended_ : content.state == Unknown)) {
    content = {Value, slot.type, flow().touches()[slot.first_fetch].bits};
  }
  content.write = write;
  content.slot = &slot;
  return content;
}

CellContent BlockMoment::content(std::uint32_t array, Spot spot) const {
  if (const Slot* slot = flow().slot_at(array, spot)) return content(*slot);
  const std::uint64_t address = flow().array(array).base + flow().geometry(array).byte_of(spot);
  return kept_content(array, address + fields_[array].offset % flow().geometry(array).cell_bytes,
                      component_of(fields_[array]));
}

const ArrayVisit* BlockMoment::visit(std::uint32_t array) const {
  const std::vector<ArrayVisit>& visits = staging().arrays[array].visits;
  if (visits.empty()) return nullptr;
  const auto next = std::ranges::lower_bound(visits, ended_, {}, &ArrayVisit::first_touch);
  return &*(next == visits.begin() ? next : next - 1);
}

}  // namespace wg::viz
