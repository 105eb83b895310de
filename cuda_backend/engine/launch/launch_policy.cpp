#include "cuda_backend/engine/launch/launch_policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "core/explain/kernel_name.h"
#include "cuda_backend/engine/launch/launch_stop.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine {
namespace {

/// A sentence on why a grid has no blocks, after a space; else nothing.
std::string empty_grid_cause(const ProgramLaunch& call) {
  if (call.shape.grid.volume() != 0) return {};
  const std::vector<std::string> zeros =
      call.plan != nullptr ? zero_arguments(*call.plan, call.arguments) : std::vector<std::string>();
  const bool has_size = call.plan != nullptr && !integer_arguments(*call.plan, call.arguments).empty();
  const std::string rounding = "n / threads is 0 when n is less than threads; (n + threads - 1) / threads rounds up.";
  if (zeros.empty()) return " " + rounding;
  return fmt::format(
      " The kernel is given 0 for {}. Rounding up cannot cure a size of 0: find out why it is 0, or skip "
      "the launch.{}",
      fmt::join(zeros, " and "), has_size ? " If that is no size: " + rounding : "");
}

}  // namespace

/// One launch, from when the program asks for it until it has gone ahead.
class LaunchPolicy::OpenLaunch {
 public:
  OpenLaunch(LaunchPolicy& policy, const ProgramLaunch& call, LaunchExecutor& executor)
      : policy_(policy),
        call_(call),
        executor_(executor),
        hold_(new PausableClock::Pause(policy.host_->hold_program())),
        reporter_(policy.reporter_of(policy.launches_ + 1)),
        context_{.reporter = reporter_,
                 .is_recorded = policy.client_->has_room(),
                 .detach = [this](std::uint32_t poll) { detach(poll); }} {}
  OpenLaunch(const OpenLaunch&) = delete;
  OpenLaunch& operator=(const OpenLaunch&) = delete;
  ~OpenLaunch() { policy_.detached_.erase(&reporter_); }

  void run() {
    if (context_.is_recorded) {
      record();
    } else {
      ++policy_.launches_;
      policy_.client_->send(LaunchBegin{});  // This only counts it.
      run_unstudied();
    }
    hold_.reset();
    // For a launch that is known to be invalid, one finding is enough.
    if (const std::optional<std::string> refusal = executor_.go_ahead(context_); refusal && context_.is_valid)
      report_invalid("CUDA refused the launch: " + *refusal + ".");
    use_.plan = call_.plan;
    use_.has_error = !reporter_.summary().first_error.empty();
    policy_.host_->launched(call_.origin, std::move(use_));
  }

 private:
  [[nodiscard]] const Kernel* kernel() const { return call_.plan != nullptr ? call_.plan->kernel.get() : nullptr; }
  [[nodiscard]] PassSubject subject() {
    return {call_.plan, call_.arguments, call_.shape, context_.earlier_launches, policy_.host_, &use_};
  }

  void report_invalid(std::string message) {
    if (ApiCall* api = ApiCall::current()) api->is_explained = true;
    const SourceLine line = call_.origin.line;
    if (line.file < 0) return reporter_.report_error(kernel(), FindingKind::InvalidLaunch, std::move(message));
    reporter_.send(error_finding(FindingKind::InvalidLaunch, line.file, line.line, std::move(message)));
  }

  void record() {
    std::optional<std::string> left_alone = policy_.reason_not_to_study(call_.plan);
    if (!left_alone) left_alone = executor_.prepare();
    begin();
    if (!context_.is_valid && call_.plan != nullptr && policy_.traits_.studies_all_invalid_launches) left_alone.reset();
    if (left_alone) reporter_.notice(NoticeKind::Untouched, *left_alone);
    if (call_.is_graph_node)
      reporter_.notice(NoticeKind::Limited, "This launch is a node of a CUDA graph, whose nodes run one by one here.");
    if (!call_.parent.empty()) {
      reporter_.notice(
          NoticeKind::Limited,
          fmt::format("{} made this launch. Here it begins once that has ended; on a GPU they may overlap.",
                      short_kernel_name(call_.parent)));
    }
    if (left_alone) {
      run_unstudied();
    } else {
      study();
    }
    reporter_.end();
  }

  void begin() {
    begin_ = launch_begin(call_.shape);
    const std::optional<std::string> broken = executor_.fit(begin_);
    if (call_.plan != nullptr) begin_.arguments = argument_texts(*call_.plan, call_.arguments, executor_.memory());
    policy_.send_begin(begin_, call_);
    context_.is_valid = !broken;
    if (broken) report_invalid(*broken + empty_grid_cause(call_) + " The kernel does not run.");
  }

  void run_unstudied() {
    if (PassExecutor* passes = executor_.unstudied_run(context_))
      PassSequence(*passes, reporter_, subject()).run_unstudied();
  }

  void study() {
    stop_.emplace(executor_, reporter_, policy_.settings_, *kernel(), begin_);
    if (const std::optional<std::string> reason = executor_.reason_not_to_replay()) {
      if (context_.is_valid) reporter_.notice(NoticeKind::Untouched, *reason);
      return wait_for_viewer(nullptr);
    }
    if (context_.is_valid) context_.earlier_launches = policy_.introduce(call_).studied_launches++;
    bool has_failed = false;
    try {
      LaunchReplays replays(executor_.open_replays(context_), reporter_, subject(), begin_, policy_.values_);
      if (context_.is_valid) replays.study();
      if (!reporter_.is_detached()) wait_for_viewer(&replays);
    } catch (const std::runtime_error& error) {
      executor_.recover(error, context_);
      has_failed = true;
    }
    executor_.close_replays();
    if (has_failed) wait_for_viewer(nullptr);
  }

  void wait_for_viewer(LaunchReplays* replays) {
    const PausableClock::Pause pause(policy_.stop_clock_);
    stop_->wait(replays);
  }

  void detach(std::uint32_t poll) {
    reporter_.notice(NoticeKind::Limited,
                     wait_text(*kernel(), poll) +
                         ". So it ran once, while the program went on, and its counts depend on how long it waited.");
    if (stop_) wait_for_viewer(nullptr);
    reporter_.detach();
    policy_.detached_.insert(&reporter_);
    hold_.reset();
  }

  LaunchPolicy& policy_;
  const ProgramLaunch& call_;
  LaunchExecutor& executor_;
  /// While the program cannot go on.
  std::unique_ptr<PausableClock::Pause> hold_;
  LaunchReporter reporter_;
  LaunchContext context_;
  LaunchBegin begin_;
  LaunchUse use_;
  /// Only for a launch that is studied.
  std::optional<LaunchStop> stop_;
};

LaunchPolicy::LaunchPolicy(Client& client, HostWatch& host, Configure settings, EngineTraits traits)
    : client_(&client),
      host_(&host),
      settings_(std::move(settings)),
      traits_(traits),
      kernel_pattern_(settings_.kernel_pattern) {}

void LaunchPolicy::launch(const ProgramLaunch& call, LaunchExecutor& executor) {
  OpenLaunch(*this, call, executor).run();
}

void LaunchPolicy::list_untouched(std::string_view name, std::uint32_t call, std::string reason) {
  LaunchBegin begin = launch_begin({});
  send_begin(begin, {.symbol = name, .origin = {.call = call, .host_ns = host_->now_ns()}});
  LaunchReporter reporter = reporter_of(begin.launch);
  reporter.notice(NoticeKind::Untouched, std::move(reason));
  reporter.end();
}

bool LaunchPolicy::studies(const KernelPlan* plan) const {
  return plan != nullptr && client_->has_room() && kernel_pattern_.is_in(plan->kernel->name);
}

std::optional<std::string> LaunchPolicy::reason_not_to_study(const KernelPlan* plan) const {
  if (plan == nullptr) return "This kernel comes from a library, or without PTX, so it ran untouched and uncounted.";
  if (is_passed_over(settings_, launches_ + 1))
    return "Only another launch was asked for, so this one ran untouched and uncounted.";
  if (!studies(plan)) return fmt::format("This kernel does not match --kernel, so it ran {}.", traits_.unstudied);
  return std::nullopt;
}

LaunchPolicy::KernelRecord& LaunchPolicy::introduce(const ProgramLaunch& call) {
  const auto [entry, is_new] = kernels_.try_emplace({call.plan, std::string(call.plan != nullptr ? "" : call.symbol)});
  if (!is_new) return entry->second;
  Kernel description;
  if (call.plan != nullptr) {
    description = *call.plan->kernel;
  } else {
    description.id = next_unplanned_kernel_++;
    description.name = signature_of(entry->first.second).name;
  }
  entry->second.id = description.id;
  client_->send(std::move(description));
  return entry->second;
}

void LaunchPolicy::send_begin(LaunchBegin& begin, const ProgramLaunch& call) {
  begin.kernel = introduce(call).id;
  begin.launch = ++launches_;
  begin.host_ns = call.origin.host_ns;
  begin.host_thread = call.origin.host_thread;
  begin.call = call.origin.call;
  // What the program has printed comes before its launch.
  std::fflush(stdout);
  client_->send(begin);
}

std::optional<std::chrono::duration<double>> LaunchPolicy::longest_wait() const {
  if (settings_.timeout_seconds <= 0) return std::nullopt;
  return std::chrono::duration<double>(settings_.timeout_seconds);
}

void LaunchPolicy::note_waited(std::chrono::duration<double> time) {
  if (const auto limit = longest_wait(); !limit || time < *limit) return;
  for (LaunchReporter* reporter : detached_) reporter->restore_timeout();
}

void LaunchPolicy::time_out(const WaitingLaunch& waiting) {
  const Site& poll = waiting.kernel->sites[waiting.poll];
  LaunchReporter reporter = reporter_of(waiting.launch);
  end_by_timeout(reporter, *waiting.kernel,
                 {poll.file >= 0 ? std::optional(LoopPosition{poll.file, poll.line}) : std::nullopt, ""});
}

}  // namespace wg::engine
