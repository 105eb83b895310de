// Sends the events of one launch, and keeps a run's detail within its limits.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "cuda_backend/engine/link/client.h"
#include "cuda_backend/engine/memory/launch_arrays.h"

namespace wg::engine {

/// The most events that are kept of one warp.
inline constexpr std::uint32_t kTraceCap = 1024;
/// The most blocks whose places are kept.
inline constexpr std::uint64_t kMaxScheduledBlocks = std::uint64_t{1} << 21;
/// Later launches of a kernel get no pass that only a check needs, and are not traced unasked.
inline constexpr std::uint32_t kCheckedLaunchesPerKernel = 16;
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

/// What a launch's events have said so far.
struct LaunchSummary {
  /// The message of the first error; empty if there is none.
  std::string first_error;
  double counted_ms = 0;
  /// How often the busiest site was executed, counting each lane.
  std::uint64_t most_lanes = 0;
};

/// A trial has run out of time.
struct TrialTimeout : std::runtime_error {
  TrialTimeout() : std::runtime_error("it ran out of time") {}
};

class LaunchFeed {
 public:
  /// All that it refers to must outlive this.
  LaunchFeed(Client& client, Configure& settings, DetailBudget& budget, std::uint32_t launch)
      : client_(&client),
        settings_(&settings),
        budget_(&budget),
        launch_(launch),
        timeout_seconds_(settings.timeout_seconds) {}

  /// The feed of a trial of this launch. The viewer has asked for its detail, so that takes nothing from the budget.
  [[nodiscard]] LaunchFeed for_trial(std::uint32_t trial, bool detailed) const;
  /// Sets a trial's timeout by how long the program's own launch takes to count.
  void limit_trial(double own_ms);

  [[nodiscard]] Client& client() const { return *client_; }
  [[nodiscard]] const Configure& settings() const { return *settings_; }
  [[nodiscard]] const LaunchSummary& summary() const { return summary_; }
  [[nodiscard]] bool is_trial() const { return launch_ >= kFirstTrial; }
  /// The longest that one pass may take; 0 for no limit.
  [[nodiscard]] double timeout_seconds() const { return timeout_seconds_; }
  /// Whether to send a schedule, footprints and traces.
  [[nodiscard]] bool has_room() const { return is_trial() ? is_detailed_ : budget_->has_room(); }
  /// Whether the run is only for traces of this launch, so that a schedule and a time would be wasted.
  [[nodiscard]] bool only_traces() const { return settings_->only_launch != 0 && !is_trial(); }

  template <class Body>
  void send(Body body) {
    body.launch = launch_;
    if constexpr (std::is_same_v<Body, Counts>) {
      if (is_detached_ && !body.complete) return;
    }
    if constexpr (std::is_same_v<Body, Finding> || std::is_same_v<Body, Counts>) summarise(body);
    client_->send(std::move(body));
  }

  void notice(NoticeKind kind, std::string text);
  /// "Counting" gives "Counting launch 3", followed by `detail`.
  void announce(const char* activity, float fraction = -1, std::string_view detail = {});
  /// An error of the launch as a whole. `kernel` is null for one that we did not build.
  void report_error(const Kernel* kernel, FindingKind kind, std::string message);

  /// Does nothing unless the list has grown.
  void send_arrays(const LaunchArrays& arrays);
  void send_footprints(Footprints footprints);
  void send_schedule(Schedule schedule, Dim3 grid);
  void send_trace(BlockTrace trace);

  /// The blocks that the settings name, and the first, middle and last with the first few of `unusual`, unless the
  /// kernel has been traced often enough and `has_faults` is false. Sorted. A trial has its first block, and the first
  /// that faults.
  [[nodiscard]] std::vector<std::uint64_t> blocks_to_trace(Dim3 grid, std::uint32_t earlier_launches, bool has_faults,
                                                           std::span<const std::uint64_t> unusual) const;
  /// Says why blocks_to_trace() has none.
  void explain_no_traces();

  /// Says that the program has stopped, and returns what the viewer asks for; nothing if the launch may go ahead.
  /// Throws EndProgram.
  [[nodiscard]] std::optional<Command> wait_for_viewer();

  /// Reports that the kernel has run out of time, and throws EndProgram, or for a trial TrialTimeout.
  [[noreturn]] void give_up(const Kernel& kernel, std::optional<LoopPosition> loop, std::string_view remark);
  /// Says where the kernel was when the viewer cancelled the run.
  void note_cancelled(std::optional<LoopPosition> loop);
  void end();
  /// Ends a launch that the program moves past while it still runs. Its results and findings follow when they come,
  /// and it has no timeout until restore_timeout().
  void detach();
  [[nodiscard]] bool is_detached() const { return is_detached_; }
  void restore_timeout() { timeout_seconds_ = settings_->timeout_seconds; }

 private:
  void summarise(const Finding& finding);
  void summarise(const Counts& counts);
  void spend(std::uint64_t bytes);

  Client* client_;
  Configure* settings_;
  DetailBudget* budget_;
  std::uint32_t launch_;
  double timeout_seconds_;
  LaunchSummary summary_;
  bool is_detailed_ = false;
  bool has_ended_ = false;
  bool is_detached_ = false;
  std::size_t arrays_sent_ = 0;
  bool has_capped_trace_ = false;
};

}  // namespace wg::engine
