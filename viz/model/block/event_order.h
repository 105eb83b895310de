// When each event of a block's trace happens, in what order the warps interleave, and where they meet at barriers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/trace/lanes.h"

namespace wg::viz {

/// A stretch of time. Never empty.
struct Span {
  double start = 0;
  double end = 0;
};

/// What the block does between two barriers, or before the first or after the last.
struct Stage {
  /// By warp: the lanes that touch memory.
  std::array<LaneMask, kWarpSize> active{};
  /// By warp: when it reaches the barrier that ends the stage, if it does.
  std::array<std::optional<double>, kWarpSize> arrivals;

  [[nodiscard]] std::uint32_t active_threads() const;
  [[nodiscard]] std::uint32_t active_warps() const;
};

enum class WarpState { NotStarted, Running, Done, Untraced };

/// Times are the trace's clocks, nudged so that no two events of the block start together. An event has taken effect
/// once it has started.
class EventOrder {
 public:
  /// The arguments must outlive the object.
  EventOrder(const Kernel& kernel, const BlockTrace& trace);

  [[nodiscard]] double duration() const { return duration_; }
  /// From each event of the warp to its next.
  [[nodiscard]] std::span<const Span> spans(std::uint32_t warp) const { return spans_[warp]; }
  [[nodiscard]] double start(EventId id) const { return spans_[id.warp][id.index].start; }
  /// The warp's last event that has begun by `clock`, or its first. Empty if it has none.
  [[nodiscard]] std::optional<EventId> event_at(std::uint32_t warp, double clock) const;
  [[nodiscard]] WarpState state_at(std::uint32_t warp, double clock) const;

  /// The events of all warps, in the order in which they start.
  [[nodiscard]] const std::vector<EventId>& interleaved() const { return interleaved_; }
  /// How many of them have begun.
  [[nodiscard]] std::size_t begun_by(double clock) const;

  /// When each barrier opens, as far as the trace tells: the last warp that it waits for has arrived or exited.
  [[nodiscard]] const std::vector<double>& barrier_releases() const { return releases_; }
  [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }
  /// A barrier belongs to the stage that it ends.
  [[nodiscard]] std::size_t stage_of(EventId id) const { return stage_of_[id.warp][id.index]; }
  /// A stage lasts until the first event after its barrier.
  [[nodiscard]] std::size_t stage_at(double clock) const;
  /// Until when the trace has every event of every warp.
  [[nodiscard]] double complete_until() const { return complete_until_; }

 private:
  void time_events();
  void find_stages();

  const Kernel* kernel_;
  const BlockTrace* trace_;
  std::vector<std::vector<Span>> spans_;
  std::vector<EventId> interleaved_;
  std::vector<Stage> stages_;
  std::vector<std::vector<std::uint32_t>> stage_of_;
  std::vector<double> releases_;
  double duration_ = 1;
  double complete_until_ = 0;
};

}  // namespace wg::viz
