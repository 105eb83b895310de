// The Map's launch at the cursor: what each cell holds, and which blocks run.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "viz/model/map/thread_index.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/response.h"

namespace wg::viz {

struct CellLook {
  enum class Fill : std::uint8_t { Unknown, Unwritten, Value };

  Fill fill = Fill::Unknown;
  std::span<const std::uint8_t> bytes;
  CellFacts facts;
  /// Its writer in this launch; else the thread that is placed on it, if that reads it.
  std::optional<ThreadId> owner;
  CellMark mark = CellMark::None;
  /// The launch will write it, but has not yet.
  bool is_pending = false;
  /// It stands in for the cell that was asked for, which is not recorded.
  bool is_neighbour = false;

  /// Whether `facts` has this very cell's reads, by the whole launch.
  [[nodiscard]] bool knows_reads() const {
    return fill != Fill::Unknown && !is_neighbour && !facts.has(cell_state::kUsesUnknown);
  }
  /// Whether the launch is known to have found another value there.
  [[nodiscard]] bool has_changed() const;
};

class MapNow {
 public:
  /// The navigator has a subject. `threads` is of its steps, or null if it has none. Both must outlive this.
  MapNow(const Navigator& navigator, const ThreadIndex* threads);

  [[nodiscard]] const Navigator& navigator() const { return *navigator_; }
  [[nodiscard]] const MapSubject& subject() const { return *navigator_->map().subject(); }
  [[nodiscard]] const LaunchBegin& begin() const { return subject().launch->begin; }
  /// Null if the launch has no arrays.
  [[nodiscard]] const MapArray* home() const { return home_; }
  [[nodiscard]] const ThreadIndex* threads() const { return threads_; }
  [[nodiscard]] const ThreadStory* story(ThreadId thread) const {
    return threads_ != nullptr ? threads_->of(thread) : nullptr;
  }
  [[nodiscard]] ThreadId selected() const { return navigator_->selection().thread_id(); }
  /// Whether launches flit past, so that marks of the selection would only flicker.
  [[nodiscard]] bool is_flitting() const { return navigator_->playing() && is_end(); }

  [[nodiscard]] StepMoment moment() const { return moment_; }
  /// The time in the schedule, while the launch is shown block by block.
  [[nodiscard]] std::optional<double> time_ns() const { return time_ns_; }
  [[nodiscard]] bool is_end() const { return moment_.is_end && !time_ns_; }
  [[nodiscard]] bool has_come(std::uint32_t round) const { return round <= moment_.round; }
  /// Infinite for a block that the schedule lacks.
  [[nodiscard]] double end_of(std::uint64_t block) const;
  [[nodiscard]] std::optional<std::uint32_t> sm_of(std::uint64_t block) const;
  [[nodiscard]] std::span<const Resident> running() const { return running_; }

  [[nodiscard]] CellLook look(const MapArray& array, Spot spot) const;
  /// As the launch finds it, or as it leaves it.
  [[nodiscard]] CellLook look_at_end(const MapArray& array, Sample sample, bool is_after) const;

  /// What is said of a place in or beside the array, and where a click on it leads.
  [[nodiscard]] Response respond(const MapArray& array, Spot spot, bool is_clicked) const;
  [[nodiscard]] Response respond(PlacedThread thread, bool is_clicked) const;
  /// Such as "10 < 10", for a thread that stops before it gets to the home array. Empty if it is not known.
  [[nodiscard]] const Tested* stopping_test(PlacedThread thread) const;

 private:
  [[nodiscard]] std::string thread_text(const LaunchBegin& launch, ThreadId thread) const;

  const Navigator* navigator_;
  const ThreadIndex* threads_;
  const MapArray* home_;
  StepMoment moment_;
  std::optional<double> time_ns_;
  std::vector<Resident> running_;
};

}  // namespace wg::viz
