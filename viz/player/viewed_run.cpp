#include "viz/player/viewed_run.h"

#include <string>
#include <utility>

#include "core/trace/codec.h"

namespace wg::viz {

ViewedRun::ViewedRun(std::unique_ptr<RunJob> job, const std::vector<Device>& profiles)
    : job_(std::move(job)), viewer_(recording_, job_->is_live()) {
  viewer_.set_profiles(profiles);
}

void ViewedRun::take_events() {
  for (Event& event : job_->take_events()) {
    if (recording_.end()) break;
    try {
      recording_.apply(std::move(event));
    } catch (const MalformedData& problem) {
      job_->send(Cancel{});
      recording_.apply(RunEnd{.outcome = Outcome::CouldNotRun,
                              .message = std::string("The recording is damaged: ") + problem.what()});
    }
  }
}

}  // namespace wg::viz
