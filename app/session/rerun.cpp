#include "app/session/rerun.h"

#include <algorithm>
#include <bit>

#include "core/trace/codec.h"
#include "core/trace/retell.h"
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

/// Global memory lies elsewhere in each run. A bad access moves with the nearest array, so that it misses by as much.
void rebase(BlockTrace& trace, const std::vector<Array>& from, const std::vector<Array>& to) {
  std::vector<std::pair<const Array*, std::uint64_t>> shifts;
  for (const Array& array : from) {
    const auto same = std::ranges::find_if(to, [&](const Array& other) {
      return other.space == array.space && other.name == array.name && other.bytes == array.bytes;
    });
    if (array.space == Space::Global && same != to.end()) shifts.emplace_back(&array, same->base - array.base);
  }
  if (shifts.empty()) return;
  constexpr std::uint64_t kReachBytes = std::uint64_t{1} << 32;
  for (WarpTrace& warp : trace.warps) {
    for (const TraceEvent& event : warp.events) {
      if (event.space() != Space::Global) continue;
      for (std::uint64_t& address :
           std::span(warp.addresses).subspan(event.first_address(), std::popcount(event.mask()))) {
        const auto distance = [&](const auto& shift) {
          const Array& array = *shift.first;
          return address < array.base ? array.base - address
                                      : address - std::min(address, array.base + array.bytes - 1);
        };
        const auto nearest = std::ranges::min_element(shifts, {}, distance);
        if (distance(*nearest) < kReachBytes) address += nearest->second;
      }
    }
  }
}

void add_missing_traces(Recording& first_run, const Launch& first, const Launch& second) {
  for (const auto& [block, trace] : second.traces) {
    if (first.traces.contains(block)) continue;
    BlockTrace moved = trace;
    rebase(moved, second.arrays, first.arrays);
    first_run.apply(std::move(moved));
  }
}

/// One of the program's own, or a trial; null if there is none.
const Launch* find_launch(const Recording& run, std::uint32_t number) {
  if (const auto trial = run.trials().find(number); trial != run.trials().end()) return &trial->second;
  return number <= run.launches().size() ? &run.launches()[number - 1] : nullptr;
}

}  // namespace

void Rerun::trace(const Recording& first_run, TraceBlock wanted) {
  const LaunchBegin& begin = find_launch(first_run, wanted.launch)->begin;
  if (begin.trial) {
    run_to(first_run, begin.trial->of_launch, {});
  } else {
    run_to(first_run, wanted.launch, {begin.grid.position_of(wanted.block)});
  }
  wanted_trace_ = wanted;
}

void Rerun::try_shape(const Recording& first_run, const TryShape& wanted) {
  run_to(first_run, wanted.launch, {});
  wanted_trial_ = wanted;
}

void Rerun::run_to(const Recording& first_run, std::uint32_t launch, std::vector<Dim3> trace_blocks) {
  if (std::exchange(launch_, launch) == launch && session_) return;
  SessionOptions options = options_;
  options.record_to.clear();
  options.environment[kPrivateFilesVariable] = "";
  options.engine = first_run.info().engine == "cpu" ? EngineChoice::Cpu : EngineChoice::Gpu;
  options.engine_settings.only_launch = launch;
  options.engine_settings.trace_blocks = std::move(trace_blocks);
  session_.reset();
  second_run_ = {};
  wanted_trace_.reset();
  wanted_trial_.reset();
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
  if (reason.empty() && is_idle(first_run) && second_run_.progress().activity == Activity::HoldingGpu) session_.reset();
  if (reason.empty()) return std::nullopt;
  session_.reset();
  return Failure{launch_, std::move(reason)};
}

bool Rerun::is_idle(const Recording& first_run) const {
  return !wanted_trial_ &&
         (!wanted_trace_ || find_launch(first_run, wanted_trace_->launch)->traces.contains(wanted_trace_->block));
}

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
  if (second_run_.files() != first_run.files()) return "The source has changed since this run. Open it again.";
  if (!is_same_launch(first_run, first, second_run_, second)) return kOtherInputs;
  add_missing_traces(first_run, first, second);
  if (asked_ && second_run_.stops() < answered_at_stop_) return {};

  if (wanted_trial_) {
    const Launch* trial = find_launch(second_run_, wanted_trial_->trial);
    if (trial == nullptr) return ask(*wanted_trial_);
    std::vector<Event> events = events_of(*trial);
    // A kernel's id belongs to its run.
    std::get<LaunchBegin>(events.front()).kernel = first.begin.kernel;
    for (Event& event : events) first_run.apply(std::move(event));
    wanted_trial_.reset();
  }
  if (!wanted_trace_) return {};
  const Launch& original = *find_launch(first_run, wanted_trace_->launch);
  const Launch* repeated = find_launch(second_run_, wanted_trace_->launch);
  if (repeated == nullptr) {
    return ask(TryShape{.launch = launch_,
                        .trial = original.begin.launch,
                        .grid = original.begin.grid,
                        .block = original.begin.block,
                        .dynamic_shared_bytes = original.begin.dynamic_shared_bytes});
  }
  add_missing_traces(first_run, original, *repeated);
  return original.traces.contains(wanted_trace_->block) ? "" : ask(*wanted_trace_);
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
