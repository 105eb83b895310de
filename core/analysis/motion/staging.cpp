#include "core/analysis/motion/staging.h"

#include <algorithm>
#include <map>
#include <set>

namespace wg {
namespace {

void widen_box(SpotBox& box, const SpotBox& by) { box = box.empty() ? by : box.joined(by); }

/// A stencil's threads each read the same pattern, around cells of their own.
void find_halo(const BlockFlow& flow, std::uint32_t array, ArrayUse& use) {
  std::vector<std::set<Spot>> reads(flow.steps().block_threads());
  for (const ArrayVisit& visit : use.visits) {
    bool has_reads = false;
    for (const Touch& touch : flow.touches().subspan(visit.first_touch, visit.end_touch - visit.first_touch)) {
      if (touch.kind != TouchKind::Read || flow.slot_of(touch).array != array) continue;
      reads[touch.thread].insert(flow.slot_of(touch).spot);
      has_reads = true;
    }
    if (has_reads) break;
  }
  std::optional<Spot> pattern;
  std::set<Spot> seen;
  SpotBox centres;
  SpotBox reach;
  for (const std::set<Spot>& own : reads) {
    if (own.empty()) continue;
    SpotBox box;
    for (const Spot spot : own) widen_box(box, SpotBox::of(spot));
    const Spot size = box.size();
    const Spot centre = box.low + Spot{size.x / 2, size.y / 2, size.z / 2};
    // A cross, with or without its middle, is the thinnest stencil.
    const bool is_dense = std::ssize(own) >= size.x + size.y + size.z - 3;
    if (size != pattern.value_or(size) || size.x * size.y * size.z % 2 == 0 || !is_dense || !seen.insert(centre).second)
      return;
    pattern = size;
    widen_box(centres, SpotBox::of(centre));
    widen_box(reach, box);
  }
  if (seen.size() < 2) return;
  use.centres = centres;
  use.reach = reach;
}

/// The distance from one thread's first such touch of shared memory to the next thread's, if most agree on it.
std::optional<Spot> usual_stride(const BlockFlow& flow, TouchKind kind) {
  std::map<Spot, std::size_t> strides;
  std::size_t pairs = 0;
  const Slot* last = nullptr;
  for (std::uint32_t thread = 0; thread < flow.steps().block_threads(); ++thread) {
    const std::span<const std::uint32_t> own = flow.touches_of(thread);
    const auto first = std::ranges::find_if(own, [&](std::uint32_t index) {
      return flow.touches()[index].kind == kind && flow.is_shared(flow.touches()[index]);
    });
    const Slot* slot = first == own.end() ? nullptr : &flow.slot_of(flow.touches()[*first]);
    if (slot != nullptr && last != nullptr && slot->array == last->array) {
      ++strides[slot->spot - last->spot];
      ++pairs;
    }
    last = slot;
  }
  const auto usual = std::ranges::find_if(strides, [&](const auto& stride) { return 2 * stride.second > pairs; });
  return usual == strides.end() ? std::nullopt : std::optional(usual->first);
}

TileTurn turn_of(const BlockFlow& flow) {
  constexpr Spot kAlongRow{1, 0, 0};
  constexpr Spot kDownColumn{0, 1, 0};
  const std::optional<Spot> in = usual_stride(flow, TouchKind::Write);
  const std::optional<Spot> out = usual_stride(flow, TouchKind::Read);
  if (in == kAlongRow && out == kDownColumn) return TileTurn::RowsToColumns;
  return in == kDownColumn && out == kAlongRow ? TileTurn::ColumnsToRows : TileTurn::None;
}

void note_visit(const BlockFlow& flow, std::uint32_t index, ArrayUse& use) {
  const Touch& touch = flow.touches()[index];
  if (use.visits.empty() || flow.touches()[use.visits.back().first_touch].barriers != touch.barriers)
    use.visits.push_back({.first_touch = index});
  use.visits.back().end_touch = index + 1;
  widen_box(use.visits.back().box, SpotBox::of(flow.slot_of(touch).spot));
  widen_box(use.touched, SpotBox::of(flow.slot_of(touch).spot));
  (touch.writes() ? use.is_written : use.is_read) = true;
}

void note_shared_write(const BlockFlow& flow, const Touch& write, Staging& staging) {
  const Touch* origin = origin_of(flow, write);
  // Where the steps end early, the last values have not met all their readers.
  const bool is_complete = !flow.is_cut() || write.barriers + 1 < flow.touches().back().barriers;
  if (write.readers > 0 && is_complete) (origin != nullptr ? staging.staged : staging.computed).add(write.readers);
  if (origin == nullptr) return;
  staging.arrays[flow.slot_of(write).array].is_staged = true;
  for (const std::uint32_t input : flow.inputs_of(write)) {
    if (!flow.is_shared(flow.touches()[input]))
      staging.arrays[flow.slot_of(flow.touches()[input]).array].is_staged = true;
  }
  if (flow.slot_of(*origin).fetches > 1) staging.fetches_once = false;
}

}  // namespace

void Reuse::add(std::uint32_t readers) {
  least = values++ == 0 ? readers : std::min(least, readers);
  most = std::max(most, readers);
  uses += readers;
}

const Touch* origin_of(const BlockFlow& flow, const Touch& write) {
  if (write.kind != TouchKind::Write) return nullptr;
  for (const std::uint32_t input : flow.inputs_of(write)) {
    if (!flow.is_shared(flow.touches()[input])) return &flow.touches()[input];
  }
  return nullptr;
}

const Touch* last_fill(const BlockFlow& flow, const Slot& slot, std::uint32_t touches) {
  for (auto after = std::ranges::lower_bound(slot.writes, touches); after != slot.writes.begin();) {
    const Touch& write = flow.touches()[*--after];
    if (write.kind == TouchKind::Write && (write.inputs == 0 || origin_of(flow, write) != nullptr)) return &write;
  }
  return nullptr;
}

Staging Staging::of(const BlockFlow& flow) {
  Staging staging;
  staging.arrays.resize(flow.steps().arrays().size());
  for (std::uint32_t index = 0; index < flow.touches().size(); ++index) {
    const Touch& touch = flow.touches()[index];
    if (touch.slot == kNoIndex) continue;
    note_visit(flow, index, staging.arrays[flow.slot_of(touch).array]);
    const bool is_shared = flow.is_shared(touch);
    if (touch.kind == TouchKind::Update) ++(is_shared ? staging.shared_updates : staging.global_updates);
    if (!is_shared) continue;
    staging.uses_shared = true;
    if (!staging.raced_read && flow.is_out_of_order(touch)) staging.raced_read = index;
    if (touch.writes()) {
      note_shared_write(flow, touch, staging);
    } else if (touch.source != kNoIndex && flow.touches()[touch.source].thread != touch.thread) {
      staging.hands_over = true;
    }
  }
  for (std::uint32_t index = 0; index < flow.slots().size(); ++index) {
    const Slot& slot = flow.slots()[index];
    if (slot.fetches == 0 || flow.array(slot.array).space == Space::Constant) continue;
    if (flow.array(slot.array).space != Space::Shared) {
      staging.fetched.add(slot.fetches);
    } else if (slot.writes.empty() ||
               flow.touches()[slot.writes[0]].barriers > flow.touches()[slot.first_fetch].barriers) {
      // A write between the same two barriers races with the read, and may well have come first.
      staging.unwritten_reads.push_back(index);
    }
  }
  for (std::uint32_t array = 0; array < staging.arrays.size(); ++array) {
    if (staging.arrays[array].is_staged && flow.array(array).space == Space::Shared)
      find_halo(flow, array, staging.arrays[array]);
  }
  staging.turn = turn_of(flow);
  return staging;
}

}  // namespace wg
