#include "app/gui/editing/session_job.h"

#include <optional>
#include <utility>

namespace wg::app {

SessionJob::SessionJob(SessionOptions options, SessionOptions for_rerun, const SessionOpener& opener)
    : build_(options.build), session_(opener(std::move(options))), rerun_(std::move(for_rerun), opener) {}

std::vector<Event> SessionJob::take_events() { return is_released_ ? std::vector<Event>() : session_->take_events(); }

void SessionJob::ask_second_run(const Recording& first, const viz::Requests& requests) {
  if (requests.ends_rerun) rerun_.cancel();
  if (requests.rerun) rerun_.trace(first, *requests.rerun);
  if (requests.rerun_trial) rerun_.try_shape(first, *requests.rerun_trial);
}

void SessionJob::follow_second_run(Recording& first, viz::RunControl& control) {
  if (const std::optional<Rerun::Failure> failure = rerun_.add_traces(first))
    control.note_rerun_failed(failure->launch, failure->reason);
}

void SessionJob::release() {
  if (!std::exchange(is_released_, true)) session_->send(Cancel{});
}

}  // namespace wg::app
