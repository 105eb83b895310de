// One run as the player holds it: where its events come from, what they add up to, and its viewer.
#pragma once

#include <memory>
#include <vector>

#include "viz/player/jobs.h"
#include "viz/views/viewer.h"

namespace wg::viz {

class ViewedRun {
 public:
  /// `profiles` are for the occupancy calculator.
  ViewedRun(std::unique_ptr<RunJob> job, const std::vector<Device>& profiles);
  ViewedRun(const ViewedRun&) = delete;
  ViewedRun& operator=(const ViewedRun&) = delete;

  /// One that makes no sense cancels the job and ends the run. The navigator is the caller's to sync.
  void take_events();

  [[nodiscard]] RunJob& job() const { return *job_; }
  [[nodiscard]] Recording& recording() { return recording_; }
  [[nodiscard]] Viewer& viewer() { return viewer_; }
  [[nodiscard]] Navigator& navigator() { return viewer_.navigator(); }

 private:
  std::unique_ptr<RunJob> job_;
  Recording recording_;
  Viewer viewer_;
};

}  // namespace wg::viz
