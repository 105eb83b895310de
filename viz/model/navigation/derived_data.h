// The part of the Navigator that keeps what is worked out from the recording for the selection and the cursor.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/trace/recording.h"
#include "viz/model/block/traced_block.h"
#include "viz/model/gpu/schedule_index.h"

namespace wg::viz {

/// The readings of the selected launch's counters that were seen while they rose.
struct CounterHistory {
  std::vector<double> ns;
  std::vector<double> requests;
};

class DerivedData {
 public:
  /// Each does its work again only where the launch has grown.
  void follow_counts(const Launch& launch);
  void follow_schedule(const Launch& launch, const Device& device);
  /// Returns whether the block has a trace.
  bool follow_block(const Recording& recording, const Launch& launch, std::uint64_t block);
  /// Finds the warp's event at a time on the block's clock. Only one that `is_drawn` gets a branch's words.
  void follow_event(std::uint32_t warp, std::uint32_t lane, double clock, bool is_new_lane, bool is_drawn);

  void forget_launch();
  void forget_block();

  /// Each is null while there is none for the selection.
  [[nodiscard]] const ScheduleIndex* schedule() const { return schedule_ ? &*schedule_ : nullptr; }
  [[nodiscard]] const TracedBlock* block() const { return block_ ? &*block_ : nullptr; }
  [[nodiscard]] const EventDetail* event() const { return event_ ? &*event_ : nullptr; }

  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  [[nodiscard]] const CounterHistory& history() const { return history_; }
  /// The GPU at a time of the launch. Empty without a schedule.
  [[nodiscard]] const ScheduleState& moment(double ns) const;
  /// Where and when a block ran, if the schedule has it.
  [[nodiscard]] std::optional<std::uint32_t> sm_of(std::uint64_t block) const;
  [[nodiscard]] std::optional<Span> time_on_sm(std::uint64_t block) const;

 private:
  std::optional<ScheduleIndex> schedule_;
  /// Worked out when a view asks for it, which those inside a block do not.
  mutable ScheduleState moment_;
  mutable std::optional<double> moment_ns_;
  std::optional<TracedBlock> block_;
  std::vector<Array> block_arrays_;
  std::optional<EventDetail> event_;
  bool is_event_drawn_ = false;
  Provenance provenance_;
  CounterHistory history_;
};

}  // namespace wg::viz
