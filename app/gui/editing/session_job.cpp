#include "app/gui/editing/session_job.h"

#include <optional>
#include <utility>

namespace wg::app {
namespace {

/// The first picture never waits for a twin. The viewer asks for the steps that it lacks.
SessionOptions with_data(SessionOptions options) {
  options.engine_settings.keep_arrays = true;
  options.engine_settings.steps = UnaskedSteps::IfReady;
  return options;
}

}  // namespace

SessionJob::SessionJob(SessionOptions options, SessionOptions for_rerun, const SessionOpener& opener)
    : build_(options.build),
      session_(opener(with_data(std::move(options)))),
      rerun_(with_data(std::move(for_rerun)), opener) {}

std::vector<Event> SessionJob::take_events() { return is_released_ ? std::vector<Event>() : session_->take_events(); }

void SessionJob::ask_second_run(const Recording& first, const viz::Requests& requests) {
  if (requests.ends_rerun) rerun_.cancel();
  if (requests.measures_times) rerun_.measure_times();
  if (requests.rerun) rerun_.trace(first, *requests.rerun);
  if (requests.rerun_trial) rerun_.try_shape(first, *requests.rerun_trial);
  if (requests.rerun_steps) rerun_.ask_steps(first, *requests.rerun_steps);
  if (requests.rerun_cells) rerun_.ask_cells(first, *requests.rerun_cells);
}

void SessionJob::follow_second_run(Recording& first, viz::RunControl& control) {
  if (const std::optional<Rerun::Failure> failure = rerun_.add_traces(first))
    control.note_rerun_failed(failure->launch, failure->reason);
  if (std::optional<std::string> failure = rerun_.add_times(first)) control.note_measured(std::move(*failure));
  for (const Command& request : rerun_.take_answered()) control.note_answered(request);
}

void SessionJob::release() {
  if (!std::exchange(is_released_, true)) session_->send(Cancel{});
}

}  // namespace wg::app
