// The one time cursor, on the launch's timeline and on the selected block's.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "viz/model/block/event_order.h"

namespace wg::viz {

/// A schedule and a trace come from different passes over a launch, so their clocks share nothing. The trace is
/// stretched over the time that its block spent on the SM. Whichever time was set last is exact, and the other follows.
class Cursor {
 public:
  /// `on_sm` is the selected block's time in the schedule, if it has one; `trace_duration` is 0 without a trace.
  void link(std::optional<Span> on_sm, double trace_duration) {
    on_sm_ = on_sm;
    trace_duration_ = trace_duration;
    follow();
  }

  void set_launch_time(double time) {
    launch_time_ = time;
    block_leads_ = false;
    follow();
  }
  void set_block_clock(double clock) {
    block_clock_ = clock;
    block_leads_ = true;
    follow();
  }

  [[nodiscard]] double launch_time() const { return launch_time_; }
  [[nodiscard]] double block_clock() const { return block_clock_; }
  /// Whether the cursor is somewhere in the block's life.
  [[nodiscard]] bool is_in_block() const {
    return block_leads_ || (on_sm_ && launch_time_ >= on_sm_->start && launch_time_ < on_sm_->end);
  }

 private:
  void follow() {
    if (!on_sm_) return;
    if (block_leads_) {
      launch_time_ = std::lerp(on_sm_->start, on_sm_->end, trace_duration_ > 0 ? block_clock_ / trace_duration_ : 0);
    } else {
      block_clock_ =
          trace_duration_ * std::clamp((launch_time_ - on_sm_->start) / (on_sm_->end - on_sm_->start), 0.0, 1.0);
    }
  }

  std::optional<Span> on_sm_;
  double trace_duration_ = 0;
  double launch_time_ = 0;
  double block_clock_ = 0;
  bool block_leads_ = false;
};

}  // namespace wg::viz
