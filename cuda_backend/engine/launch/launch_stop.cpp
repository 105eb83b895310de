#include "cuda_backend/engine/launch/launch_stop.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/costs/shapes.h"
#include "cuda_backend/engine/verdicts/memory_dump.h"

namespace wg::engine {
namespace {

/// A GPU cannot drop the blocks that have yet to start, so even a grid that is told to leave at once takes its time.
constexpr double kMostWarps = 1 << 27;
constexpr double kMostTimesOwnWarps = 32;

double warps_of(Dim3 grid, Dim3 block) { return static_cast<double>(grid.volume()) * warps_in(block); }

}  // namespace

void LaunchStop::wait(LaunchReplays* replays) try {
  if (replays != nullptr && wants_dump(own_->launch)) replays->dump();
  while (const std::optional<Command> command = next_request()) {
    if (const auto* shape = std::get_if<TryShape>(&*command)) try_shape(*shape, replays);
    if (replays == nullptr) continue;
    if (const auto* block = std::get_if<TraceBlock>(&*command)) trace(*block, *replays);
    if (const auto* cells = std::get_if<AskCells>(&*command)) replays->serve(*cells);
    if (const auto* steps = std::get_if<AskSteps>(&*command)) replays->serve(*steps);
  }
} catch (const GpuLost& loss) {
  end_program(loss);
}

std::optional<Command> LaunchStop::next_request() {
  if (!settings_->stop_at_launches || is_passed_over(*settings_, own_->launch)) return std::nullopt;
  reporter_->send(Stopped{});
  Command command = reporter_->client().next_command();
  if (std::holds_alternative<Cancel>(command)) throw EndProgram();
  const auto* resume = std::get_if<Resume>(&command);
  if (resume == nullptr) return command;
  settings_->stop_at_launches = resume->stop_again;
  return std::nullopt;
}

void LaunchStop::trace(const TraceBlock& request, LaunchReplays& replays) {
  if (request.launch == own_->launch) return replays.trace(request.block);
  const auto found = trials_.find(request.launch);
  if (found == trials_.end()) return;
  ShapeTrial& trial = found->second;
  try {
    replays.trace(trial, request.block);
  } catch (const GpuLost&) {
    throw;
  } catch (const std::runtime_error& error) {
    trial.reporter.notice(
        NoticeKind::Limited,
        fmt::format("Block {} could not be traced: {}.", position_text(trial.shape.grid, request.block), error.what()));
  }
}

void LaunchStop::try_shape(const TryShape& request, LaunchReplays* replays) {
  if (request.launch != own_->launch || request.trial < kFirstTrial || trials_.contains(request.trial)) return;
  ShapeTrial& trial =
      trials_
          .emplace(request.trial,
                   ShapeTrial{.shape = {request.grid, request.block, request.dynamic_shared_bytes, own_->cluster},
                              .reporter = reporter_->for_trial(request.trial, request.detailed)})
          .first->second;
  trial.reporter.send(begin(trial) ? run(trial, replays) : failed_verdict(trial.reporter.summary().first_error));
  if (replays != nullptr) replays->add_values(trial, request.skips_values);
  trial.reporter.end();
}

bool LaunchStop::begin(ShapeTrial& trial) {
  LaunchBegin begin = launch_begin(trial.shape);
  std::optional<std::string> broken;
  try {
    broken = executor_->fit_trial(begin, trial.shape);
  } catch (const std::runtime_error& error) {
    broken = fmt::format("The GPU cannot take the launch: {}.", error.what());
  }
  begin.launch = trial.reporter.launch();
  begin.kernel = own_->kernel;
  begin.arguments = own_->arguments;
  begin.suggested_threads = own_->suggested_threads;
  begin.trial = std::make_unique<Trial>(Trial{.of_launch = own_->launch});
  if (!broken) trial.blocks_per_sm = begin.occupancy->blocks_per_sm;
  trial.reporter.send(std::move(begin));
  if (broken) trial.reporter.report_error(kernel_, FindingKind::InvalidLaunch, *broken);
  return !broken;
}

Verdict LaunchStop::run(ShapeTrial& trial, LaunchReplays* replays) try {
  const LaunchShape& shape = trial.shape;
  if (replays == nullptr) throw std::runtime_error("the launch cannot be replayed");
  const double own_warps = own_->occupancy ? warps_of(own_->grid, own_->block) : 0;
  if (warps_of(shape.grid, shape.block) > std::max(kMostWarps, kMostTimesOwnWarps * own_warps))
    throw std::runtime_error("its grid is too large to be stopped in time");
  Verdict verdict = replays->judge(trial);
  if (verdict.result == Result::Differs && is_same_shape(shape, *own_)) {
    verdict.message += " It is the program's own shape, so the kernel's output changes from run to run.";
  }
  return verdict;
} catch (const GpuLost& loss) {
  trial.reporter.report_error(kernel_, FindingKind::Fault, loss.what());
  trial.reporter.send(failed_verdict(loss.what()));
  trial.reporter.end();
  throw;
} catch (const TrialTimeout&) {
  return failed_verdict(trial.reporter.summary().first_error);
} catch (const std::runtime_error& error) {
  const std::string reason = fmt::format("This shape could not be tried: {}.", error.what());
  trial.reporter.notice(NoticeKind::Limited, reason);
  return failed_verdict(reason);
}

void LaunchStop::end_program(const GpuLost& loss) {
  reporter_->end();
  reporter_->client().send(
      RunEnd{.outcome = Outcome::Crashed,
             .message = fmt::format("The program was ended by a trial of launch {}. {}", own_->launch, loss.what())});
  throw EndProgram();
}

}  // namespace wg::engine
