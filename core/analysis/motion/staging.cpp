#include "core/analysis/motion/staging.h"

#include <algorithm>
#include <set>

namespace wg {
namespace {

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
    for (const Spot spot : own) box.take(spot);
    const Spot size = box.size();
    const Spot centre = box.first + Spot{size.x / 2, size.y / 2, size.z / 2};
    // A cross, with or without its middle, is the thinnest stencil.
    const bool is_dense = std::ssize(own) >= size.x + size.y + size.z - 3;
    if (size != pattern.value_or(size) || size.x * size.y * size.z % 2 == 0 || !is_dense || !seen.insert(centre).second)
      return;
    pattern = size;
    centres.take(centre);
    reach.take(box.first);
    reach.take(box.last);
  }
  if (seen.size() < 2) return;
  use.centres = centres;
  use.reach = reach;
}

void note_visit(const BlockFlow& flow, std::uint32_t index, ArrayUse& use) {
  const Touch& touch = flow.touches()[index];
  if (use.visits.empty() || flow.touches()[use.visits.back().first_touch].barriers != touch.barriers)
    use.visits.push_back({.first_touch = index});
  use.visits.back().end_touch = index + 1;
  use.visits.back().box.take(flow.slot_of(touch).spot);
  use.touched.take(flow.slot_of(touch).spot);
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

void SpotBox::take(Spot spot) {
  if (empty()) first = last = spot;
  first = {std::min(first.x, spot.x), std::min(first.y, spot.y), std::min(first.z, spot.z)};
  last = {std::max(last.x, spot.x), std::max(last.y, spot.y), std::max(last.z, spot.z)};
}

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
    if (touch.writes()) {
      note_shared_write(flow, touch, staging);
    } else if (touch.source != kNoIndex && flow.touches()[touch.source].thread != touch.thread) {
      staging.hands_over = true;
    }
  }
  for (std::uint32_t index = 0; index < flow.slots().size(); ++index) {
    const Slot& slot = flow.slots()[index];
    if (slot.fetches == 0) continue;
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
  return staging;
}

}  // namespace wg
