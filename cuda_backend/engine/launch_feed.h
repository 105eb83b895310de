// Sends the events of one launch, and keeps a run's detail within its limits.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cuda_backend/engine/launch_arrays.h"
#include "cuda_backend/engine/viewer.h"

namespace wg {

/// The most events that are kept of one warp.
inline constexpr std::uint32_t kTraceCap = 1024;
/// The most blocks whose places are kept.
inline constexpr std::uint64_t kMaxScheduledBlocks = std::uint64_t{1} << 21;
/// How many arrays of a launch have their own traffic and footprints.
inline constexpr std::size_t kMaxFollowedArrays = 16;

/// In a large grid, 2 to the power of this many neighbouring blocks share a footprint.
[[nodiscard]] constexpr std::uint32_t footprint_shift(std::uint64_t blocks) {
  constexpr std::uint64_t kMaxEntries = 16384;
  return std::bit_width((blocks - 1) / kMaxEntries);
}

/// How much more than totals a run may keep, so that thousands of launches fit in a viewer's memory.
class DetailBudget {
 public:
  static constexpr std::uint64_t kBytes = std::uint64_t{256} << 20;

  [[nodiscard]] bool has_room() const { return spent_bytes_ < kBytes; }
  void spend(std::uint64_t bytes) { spent_bytes_ += bytes; }

 private:
  std::uint64_t spent_bytes_ = 0;
};

/// Whether the run is only for traces of another launch, so that this one must run untouched and without stopping.
[[nodiscard]] inline bool is_passed_over(const Configure& settings, std::uint32_t launch) {
  return settings.only_launch != 0 && settings.only_launch != launch;
}
inline constexpr const char* kPassedOverNotice =
    "Only another launch was asked for, so this one ran untouched and uncounted.";

/// The blocks that pass barriers in one way.
struct BarrierPattern {
  std::uint64_t blocks = 0;
  std::uint64_t first_block = 0;

  auto operator<=>(const BarrierPattern&) const = default;
};

/// By a signature of each block's barrier arrivals.
using BarrierPatterns = std::map<std::uint64_t, BarrierPattern>;

/// One block for each pattern but the commonest, rarest first.
[[nodiscard]] std::vector<std::uint64_t> unusual_blocks(const BarrierPatterns& patterns);

/// A place in the user's files.
struct LoopPosition {
  std::int32_t file = -1;
  std::uint32_t line = 0;
};

class LaunchFeed {
 public:
  /// All that it refers to must outlive this.
  LaunchFeed(Viewer& viewer, Configure& settings, DetailBudget& budget, std::uint32_t launch)
      : viewer_(&viewer), settings_(&settings), budget_(&budget), launch_(launch) {}

  [[nodiscard]] Viewer& viewer() const { return *viewer_; }
  [[nodiscard]] const Configure& settings() const { return *settings_; }
  [[nodiscard]] bool has_room() const { return budget_->has_room(); }
  /// Whether the run is only for traces of this launch, so that a schedule and a time would be wasted.
  [[nodiscard]] bool only_traces() const { return settings_->only_launch != 0; }

  template <class Body>
  void send(Body body) {
    body.launch = launch_;
    viewer_->send(std::move(body));
  }

  void notice(NoticeKind kind, std::string text);
  /// "Counting" gives "Counting launch 3", followed by `detail`.
  void announce(const char* activity, float fraction = -1, std::string_view detail = {});
  /// An error of the launch as a whole. `kernel` is null for one that we did not build.
  void report_error(const Kernel* kernel, std::string kind, std::string message);

  /// Does nothing unless the list has grown.
  void send_arrays(const LaunchArrays& arrays);
  void send_footprints(Footprints footprints);
  void send_schedule(Schedule schedule, Dim3 grid);
  void send_trace(BlockTrace trace);

  /// The blocks that the settings name, and the first, middle and last with the first few of `unusual`, unless the
  /// kernel has been traced often enough and `has_faults` is false. Sorted.
  [[nodiscard]] std::vector<std::uint64_t> blocks_to_trace(Dim3 grid, std::uint32_t earlier_launches, bool has_faults,
                                                           std::span<const std::uint64_t> unusual) const;
  /// Says why blocks_to_trace() has none.
  void explain_no_traces();

  /// Returns when the viewer lets the launch go ahead, and meanwhile calls `trace`, if set, with each block that it
  /// asks for. Throws EndProgram.
  void wait_for_viewer(const std::function<void(std::uint64_t)>& trace = {});

  /// Reports that the kernel has run out of time, and throws EndProgram.
  [[noreturn]] void give_up(const Kernel& kernel, std::optional<LoopPosition> loop, std::string_view remark);
  void end();

 private:
  Viewer* viewer_;
  Configure* settings_;
  DetailBudget* budget_;
  std::uint32_t launch_;
  std::size_t arrays_sent_ = 0;
  bool has_capped_trace_ = false;
};

}  // namespace wg
