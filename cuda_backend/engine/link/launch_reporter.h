// Sends the events of one launch, and keeps a run's detail within its limits.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/engine/link/client.h"
#include "cuda_backend/engine/link/detail_limits.h"
#include "cuda_backend/engine/memory/launch_arrays.h"

namespace wg::engine {

/// What a launch's events have said so far.
struct LaunchSummary {
  /// The message of the first error; empty if there is none.
  std::string first_error;
  double counted_ms = 0;
  /// Whether the count has come to the kernel's end.
  bool is_complete = false;
  /// How often the busiest site was executed, counting each lane.
  std::uint64_t most_lanes = 0;
};

class LaunchReporter {
 public:
  /// All that it refers to must outlive this.
  LaunchReporter(Client& client, const Configure& settings, DetailBudget& budget, std::uint32_t launch)
      : client_(&client),
        settings_(&settings),
        budget_(&budget),
        launch_(launch),
        timeout_seconds_(settings.timeout_seconds) {}

  /// The reporter of a trial of this launch. The viewer has asked for its detail, so that takes nothing from the
  /// budget.
  [[nodiscard]] LaunchReporter for_trial(std::uint32_t trial, bool detailed) const;
  /// Sets a trial's timeout by how long the program's own launch takes to count.
  void limit_trial(double own_ms);

  [[nodiscard]] Client& client() const { return *client_; }
  [[nodiscard]] const Configure& settings() const { return *settings_; }
  [[nodiscard]] const LaunchSummary& summary() const { return summary_; }
  [[nodiscard]] std::uint32_t launch() const { return launch_; }
  [[nodiscard]] bool is_trial() const { return launch_ >= kFirstTrial; }
  /// The longest that one pass may take; 0 for no limit.
  [[nodiscard]] double timeout_seconds() const { return timeout_seconds_; }
  /// Whether to send a schedule, footprints and traces.
  [[nodiscard]] bool has_room() const { return is_trial() ? is_detailed_ : budget_->has_room(); }
  /// Whether there is so much that more than the usual can be traced.
  [[nodiscard]] bool has_room_to_spare() const { return is_trial() ? is_detailed_ : !budget_->is_half_spent(); }
  /// Whether the run sends Cells or Steps unasked.
  [[nodiscard]] bool keeps_values() const { return settings_->keep_arrays || settings_->steps != UnaskedSteps::Never; }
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

  /// Does nothing unless the list has changed.
  void send_arrays(const LaunchArrays& arrays);
  void send_footprints(Footprints footprints);
  void send_schedule(Schedule schedule, Dim3 grid);
  void send_trace(BlockTrace trace);
  [[nodiscard]] bool has_sent_trace() const { return has_sent_trace_; }
  /// Those that have been sent. Empty unless keeps_values().
  [[nodiscard]] std::span<const BlockTrace> traces() const { return traces_; }

  void end();
  [[nodiscard]] bool has_ended() const { return has_ended_; }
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
  const Configure* settings_;
  DetailBudget* budget_;
  std::uint32_t launch_;
  double timeout_seconds_;
  LaunchSummary summary_;
  bool is_detailed_ = false;
  bool has_ended_ = false;
  bool is_detached_ = false;
  std::uint64_t arrays_sent_ = 0;
  std::vector<BlockTrace> traces_;
  bool has_sent_trace_ = false;
  bool has_capped_trace_ = false;
};

}  // namespace wg::engine
