#include "app/session/rerun.h"

#include <algorithm>

#include "app/session/address_moves.h"
#include "app/session/carry_over.h"
#include "core/trace/codec.h"
#include "cuda_backend/private_files/private_files.h"

namespace wg::app {
namespace {

constexpr const char* kOtherInputs =
    "Run again, the program gave this launch other inputs, as it would with a random seed or the time. A trace or "
    "trial from that run would not fit this one. Blocks can be traced, and shapes tried, while the program is stopped "
    "at their launch.";

bool is_same_launch(const Recording& first_run, const Launch& first, const Recording& second_run,
                    const Launch& second) {
  return first.begin.grid == second.begin.grid && first.begin.block == second.begin.block &&
         first.begin.dynamic_shared_bytes == second.begin.dynamic_shared_bytes &&
         first_run.kernel_of(first).name == second_run.kernel_of(second).name &&
         first_run.kernel_of(first).sites == second_run.kernel_of(second).sites &&
         first.input_checksum == second.input_checksum;
}

/// A run may come to know more files as it goes on.
bool have_same_sources(const Recording& one, const Recording& other) {
  const auto [in_one, in_other] = std::ranges::mismatch(one.files(), other.files());
  return in_one == one.files().end() || in_other == other.files().end();
}

/// One of the program's own, or a trial; null if there is none.
const Launch* find_launch(const Recording& run, std::uint32_t number) {
  if (const auto trial = run.trials().find(number); trial != run.trials().end()) return &trial->second;
  return number <= run.launches().size() ? &run.launches()[number - 1] : nullptr;
}

}  // namespace

void Rerun::trace(const Recording& first_run, TraceBlock wanted) {
  run_to(first_run, wanted.launch, wanted.block);
  wanted_trace_ = wanted;
}

void Rerun::try_shape(const Recording& first_run, const TryShape& wanted) {
  run_to(first_run, wanted.launch, std::nullopt);
  wanted_trial_ = wanted;
}

void Rerun::ask_steps(const Recording& first_run, AskSteps wanted) {
  run_to(first_run, wanted.launch, std::nullopt);
  wanted_steps_ = std::move(wanted);
}

void Rerun::ask_cells(const Recording& first_run, AskCells wanted) {
  // Some arrays only come to be known by a trace.
  run_to(first_run, wanted.launch, 0);
  wanted_cells_ = wanted;
}

void Rerun::measure_times() {
  cancel();
  timed_ = {};
  timing_ = opener_(options_for_times(options_));
}

std::optional<std::string> Rerun::add_times(Recording& first_run) {
  if (!timing_) return std::nullopt;
  const std::vector<Event> events = timing_->take_events();
  for (const Event& event : events) timed_.note(event);
  const RunEnd* end = events.empty() ? nullptr : std::get_if<RunEnd>(&events.back());
  if (end == nullptr) return std::nullopt;
  timing_.reset();
  try {
    first_run.apply(carry_times(CallsOfRun(first_run), std::exchange(timed_, {}), *end));
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

void Rerun::run_to(const Recording& first_run, std::uint32_t launch, std::optional<std::uint64_t> block) {
  const LaunchBegin& begin = find_launch(first_run, launch)->begin;
  if (begin.trial) launch = begin.trial->of_launch;
  if (std::exchange(launch_, launch) == launch && session_) return;
  SessionOptions options = options_;
  options.record_to.clear();
  options.environment[kPrivateFilesVariable] = "";
  options.engine = first_run.info().engine == "cpu" ? EngineChoice::Cpu : EngineChoice::Gpu;
  options.engine_settings.only_launch = launch;
  options.engine_settings.trace_blocks.clear();
  if (block && !begin.trial) options.engine_settings.trace_blocks = {begin.grid.position_of(*block)};
  session_.reset();
  second_run_ = {};
  wanted_trace_.reset();
  wanted_trial_.reset();
  wanted_steps_.reset();
  wanted_cells_.reset();
  asked_.reset();
  session_ = opener_(std::move(options));
}

std::optional<Rerun::Failure> Rerun::add_traces(Recording& first_run) {
  if (!session_) return std::nullopt;
  std::string reason;
  try {
    reason = follow(first_run);
  } catch (const MalformedData& problem) {
    reason = std::string("The record of the second run is damaged: ") + problem.what() + ".";
  }
  // It can be run again, so it is the one to make way.
  if (reason.empty() && is_idle() && second_run_.progress().activity == Activity::HoldingGpu) session_.reset();
  if (reason.empty()) return std::nullopt;
  session_.reset();
  return Failure{launch_, std::move(reason)};
}

bool Rerun::is_idle() const { return !wanted_trial_ && !wanted_trace_ && !wanted_steps_ && !wanted_cells_; }

std::string Rerun::follow(Recording& first_run) {
  for (Event& event : session_->take_events()) {
    if (!std::holds_alternative<Output>(event)) second_run_.apply(std::move(event));
  }
  if (const auto& end = second_run_.end())
    return "Run again, the program ended before this launch could be replayed. " + end->message;
  if (second_run_.launches().size() > launch_) return kOtherInputs;
  if (second_run_.stopped_at() != launch_) return {};

  const Launch& first = first_run.launches()[launch_ - 1];
  const Launch& second = second_run_.launches().back();
  if (!have_same_sources(first_run, second_run_)) return "The source has changed since this run. Open it again.";
  if (!is_same_launch(first_run, first, second_run_, second)) return kOtherInputs;
  carry_traces(first_run, first, second_run_, second);
  carry_steps(first_run, first, second_run_, second);
  return asked_ && second_run_.stops() < answered_at_stop_ ? "" : pursue(first_run);
}

std::string Rerun::pursue(Recording& first_run) {
  if (wanted_trial_) {
    const Launch* trial = find_launch(second_run_, wanted_trial_->trial);
    if (trial == nullptr) return ask(*wanted_trial_);
    carry_trial(first_run, second_run_, *trial);
    wanted_trial_.reset();
  }
  // Steps come last, since they may have to wait for the twin's build.
  while (wanted_trace_ || wanted_cells_ || wanted_steps_) {
    const std::uint32_t number = wanted_trace_   ? wanted_trace_->launch
                                 : wanted_cells_ ? wanted_cells_->launch
                                                 : wanted_steps_->launch;
    const Launch& original = *find_launch(first_run, number);
    const Launch* repeated = find_launch(second_run_, number);
    if (repeated == nullptr) {
      return ask(TryShape{.launch = launch_,
                          .trial = number,
                          .grid = original.begin.grid,
                          .block = original.begin.block,
                          .dynamic_shared_bytes = original.begin.dynamic_shared_bytes});
    }
    const std::optional<Command> request = wanted_trace_   ? pursue_trace(first_run, original, *repeated)
                                           : wanted_cells_ ? pursue_cells(first_run, original, *repeated)
                                                           : pursue_steps(first_run, original, *repeated);
    if (request) return ask(*request);
  }
  asked_.reset();
  return {};
}

std::optional<Command> Rerun::pursue_trace(Recording& first_run, const Launch& original, const Launch& repeated) {
  carry_traces(first_run, original, second_run_, repeated);
  if (!original.traces.contains(wanted_trace_->block)) return *wanted_trace_;
  wanted_trace_.reset();
  return std::nullopt;
}

std::optional<Command> Rerun::pursue_cells(Recording& first_run, const Launch& original, const Launch& repeated) {
  const std::optional<std::uint32_t> array = counterpart(original.arrays, wanted_cells_->array, repeated.arrays);
  if (array) {
    const AskCells request{.launch = wanted_cells_->launch, .array = *array, .window = wanted_cells_->window};
    const auto cells = std::ranges::find_if(
        repeated.cells, [&](const KeptCells& kept) { return kept.array == *array && kept.window == request.window; });
    if (cells != repeated.cells.end()) {
      carry_cells(first_run, original, wanted_cells_->array, repeated, *cells);
    } else if (asked_ != Command(request)) {
      return request;
    }
  }
  answered_.emplace_back(*std::exchange(wanted_cells_, std::nullopt));
  return std::nullopt;
}

std::optional<Command> Rerun::pursue_steps(Recording& first_run, const Launch& original, const Launch& repeated) {
  carry_steps(first_run, original, second_run_, repeated);
  const auto has_come = [&](std::uint64_t block) { return original.steps.blocks.contains(block); };
  if (!std::ranges::all_of(wanted_steps_->blocks, has_come) && asked_ != Command(*wanted_steps_)) return *wanted_steps_;
  answered_.emplace_back(*std::exchange(wanted_steps_, std::nullopt));
  return std::nullopt;
}

std::string Rerun::ask(const Command& command) {
  if (std::exchange(asked_, command) == command)
    return std::holds_alternative<TryShape>(command) ? "The engine could not try this shape."
                                                     : "The engine could not trace this block.";
  answered_at_stop_ = second_run_.stops() + 1;
  session_->send(command);
  return {};
}

}  // namespace wg::app
