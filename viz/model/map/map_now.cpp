#include "viz/model/map/map_now.h"

#include <algorithm>
#include <limits>

#include "viz/model/map/traced_cells.h"

namespace wg::viz {

bool CellLook::has_changed() const {
  return !facts.before.empty() && facts.has(cell_state::kSetBefore) && !facts.has(kUnknownBefore) &&
         !std::ranges::equal(bytes, facts.before);
}

MapNow::MapNow(const Navigator& navigator, const ThreadIndex* threads)
    : navigator_(&navigator),
      threads_(threads),
      home_(subject().home(navigator.map().focus())),
      moment_(navigator.map().moment()) {
  const ScheduleIndex* schedule = navigator.schedule();
  if (navigator.map().is_by_lines() || navigator.map().share() >= 1 || schedule == nullptr) return;
  time_ns_ = navigator.map().share() * schedule->duration_ns();
  running_ = schedule->at(*time_ns_).residents;
}

double MapNow::end_of(std::uint64_t block) const {
  const ScheduleIndex* schedule = navigator_->schedule();
  return schedule != nullptr && block < schedule->block_count() ? schedule->end_ns(block)
                                                                : std::numeric_limits<double>::infinity();
}

std::optional<std::uint32_t> MapNow::sm_of(std::uint64_t block) const {
  const ScheduleIndex* schedule = navigator_->schedule();
  return schedule != nullptr && block < schedule->block_count() ? std::optional(schedule->sm_of(block)) : std::nullopt;
}

CellLook MapNow::look_at_end(const MapArray& array, Sample sample, bool is_after) const {
  CellLook look{.facts = facts_of(sample.patch->cells, sample.index, begin())};
  const CellFacts& facts = look.facts;
  look.bytes = is_after ? facts.after : facts.before;
  const bool is_set = is_after ? facts.is_set_after() : facts.has(cell_state::kSetBefore);
  const bool is_known = !facts.has(is_after ? kUnknownAfter : kUnknownBefore);
  look.fill = !is_known ? CellLook::Fill::Unknown : is_set ? CellLook::Fill::Value : CellLook::Fill::Unwritten;
  look.is_pending = !is_after && facts.has(cell_state::kWritten);
  if (is_after) look.mark = array.mark_of(sample, facts);
  look.owner = facts.writer;
  return look;
}

CellLook MapNow::look(const MapArray& array, Spot spot) const {
  std::optional<Sample> sample = array.sample_at(spot);
  CellLook look = sample ? look_at_end(array, *sample, true) : CellLook{};
  bool is_neighbour = sample && sample->patch->cells_per_sample() > 1 && sample->patch->spot_of(sample->index) != spot;
  if (const std::optional<Sample> traced = is_neighbour ? array.traced_at(spot) : std::nullopt) {
    // One block's reads would be too few, so the colour for reads stays the neighbour's.
    const std::uint32_t reads = look.facts.reads;
    sample = traced;
    look = look_at_end(array, *traced, true);
    look.facts.reads = reads;
    is_neighbour = false;
  }
  if (is_neighbour || !look.owner) {
    const std::optional<PlacedThread> placed = array.thread_at(spot);
    const bool is_used = look.owner || look.facts.reads > 0 || !sample;
    look.owner = placed && is_used ? std::optional(placed->id) : std::nullopt;
  }
  const std::optional<ThreadId> owner = look.owner;
  const bool is_stepping = !moment_.is_end && threads_ != nullptr;
  const std::vector<std::uint8_t>* written = is_stepping ? threads_->written_by(moment_.round, array, spot) : nullptr;
  if (sample && owner && look.facts.writer && !is_end()) {
    const bool is_ahead = is_stepping ? threads_->steps().has_block(owner->block) : end_of(owner->block) > time_ns_;
    if (is_ahead) look = look_at_end(array, *sample, false);
  }
  if (written != nullptr) look = {.fill = CellLook::Fill::Value, .bytes = *written, .facts = look.facts};
  if (!is_end()) look.mark = CellMark::None;
  look.owner = owner;
  look.is_neighbour = is_neighbour && written == nullptr;
  return look;
}

const Tested* MapNow::stopping_test(PlacedThread thread) const {
  const ThreadStory* own = story(thread.id);
  if (own == nullptr || home_ == nullptr || own->tests.empty() || !own->stops_before(*home_, thread.turn))
    return nullptr;
  const Tested& last = own->tests.back();
  // The test of a thread with many steps may not have been read.
  const std::span<const LineStep> steps = threads_->steps().of(thread.id);
  constexpr std::size_t kMostStepsAfter = 4;
  return last.step + kMostStepsAfter >= steps.size() ? &last : nullptr;
}

}  // namespace wg::viz
