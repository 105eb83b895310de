#include "app/session/constants/constant_trials.h"

#include <fmt/format.h>

#include "app/session/alarm.h"
#include "app/session/constants/idle_kernel.h"
#include "app/session/constants/run_verdict.h"
#include "app/session/runner.h"
#include "core/link/channel.h"
#include "core/system/files.h"
#include "core/system/process.h"
#include "core/text/regex.h"
#include "core/trace/retell.h"
#include "cuda_backend/private_files/private_files.h"

namespace wg::app {
namespace {

using Seconds = std::chrono::duration<double>;

/// The run of a value gets this long, plus so many times what the program's own took.
constexpr Seconds kRunAllowance{5};
constexpr double kRunSlowdown = 40;

struct TimedRun {
  ObservedRun run;
  /// Without the build.
  Seconds took{};
  build::BuildFacts facts;
};

/// Matches every instance of the kernel's template, since a constant may be one of the arguments.
std::string pattern_for(const std::string& kernel) {
  static const Regex kSpecial(R"([^\w:])");
  return "^" + kSpecial.replace_all(kernel.substr(0, kernel.find('<')), R"(\$&)") + "(<|$)";
}

/// Cancels the program after `limit`, if there is one.
TimedRun observe(const ConstantPlan& plan, const build::BuildOptions& build, std::int64_t value,
                 std::optional<Seconds> limit, const std::stop_token& stop) {
  ObservedRun run{.number = plan.launch, .files = {{.name = "stderr"}}, .value = value};
  std::filesystem::create_directory(run.dump_folder());
  SessionOptions options = plan.options;
  options.record_to.clear();
  options.build = build;
  // Without the stop, what is printed after the launch could arrive ahead of it.
  options.engine_settings = {.stop_at_launches = true,
                             .kernel_pattern = pattern_for(plan.kernel),
                             .timeout_seconds = plan.options.engine_settings.timeout_seconds};
  options.environment[kDumpVariable] = run.dump_folder();
  options.environment[kPrivateFilesVariable] = "";
  const std::unique_ptr<Session> session = open_session(std::move(options));
  const std::stop_callback on_stop(stop, [&session] { session->send(Cancel{}); });
  auto start = std::chrono::steady_clock::now();
  std::jthread deadline;
  while (!run.recording.end()) {
    session->wait();
    for (Event& event : session->take_events()) {
      const auto* progress = std::get_if<Progress>(&event);
      if (progress != nullptr && progress->activity == Activity::Waiting) deadline = {};
      if (progress != nullptr && progress->activity == Activity::Starting) {
        start = std::chrono::steady_clock::now();
        if (limit) deadline = start_alarm(*limit, [&session] { session->send(Cancel{}); });
      }
      if (const auto* stopped = std::get_if<Stopped>(&event))
        session->send(Resume{.stop_again = stopped->launch < plan.launch});
      if (const auto* output = std::get_if<Output>(&event)) {
        if (output->stream == OutputStream::Stdout) run.stdout_bytes += output->bytes.size();
        if (run.launch() != nullptr)
          (output->stream == OutputStream::Stdout ? run.output : run.files.front().text) += output->bytes;
      } else if (const auto* trace = std::get_if<BlockTrace>(&event);
                 trace == nullptr || trace->launch == plan.launch) {
        run.recording.apply(std::move(event));
      }
    }
  }
  if (stop.stop_requested()) throw Cancelled();
  std::ranges::move(read_written_files(run.dump_folder()), std::back_inserter(run.files));
  return {std::move(run), std::chrono::steady_clock::now() - start, session->build_facts()};
}

/// `build` with a kernel that does nothing in the launch of `own`. Empty if the kernel's text is not to be had.
std::optional<build::BuildOptions> idle_build(build::BuildOptions build, const ObservedRun& own,
                                              const build::BuildFacts& facts) {
  const Kernel& kernel = own.recording.kernel_of(*own.launch());
  const auto index = static_cast<std::size_t>(kernel.file);
  if (index >= facts.paths.size()) return std::nullopt;
  const std::filesystem::path& path = facts.paths[index];
  const bool is_edited = build.overlays.contains(path);
  if (!is_edited && (path.is_relative() || !std::filesystem::is_regular_file(path))) return std::nullopt;
  const Document file(path, "", is_edited ? build.overlays.at(path) : read_file(path));
  const std::optional<std::string> text = with_idle_kernel(file.text(), kernel, own.launch()->begin);
  if (!text) return std::nullopt;
  build.overlays[path] = file.bytes_for(*text);
  return build;
}

/// When a launch was made differs from run to run, and means nothing for a trial.
LaunchBegin without_host_time(LaunchBegin begin) {
  begin.host_ns = 0;
  begin.host_thread = 0;
  return begin;
}

/// As when the constant stands under a false #if, or belongs to another function.
bool had_no_effect(const ObservedRun& own, const ObservedRun& tried) {
  if (tried.launch() == nullptr || tried.value == own.value) return false;
  const Kernel& kernel = own.recording.kernel_of(*own.launch());
  const Kernel& other = tried.recording.kernel_of(*tried.launch());
  return without_host_time(own.launch()->begin) == without_host_time(tried.launch()->begin) && kernel.ptx &&
         other.ptx && kernel.ptx->lines_left_out == 0 && kernel.ptx->text == other.ptx->text;
}

ConstantTrial trial_of(const ConstantPlan& plan, const ObservedRun& own, const ObservedRun& tried,
                       const ControlSource& controls) {
  ConstantTrial trial;
  // Its sites name files by their index.
  if (tried.launch() != nullptr &&
      std::ranges::equal(own.recording.files(), tried.recording.files(), {}, &SourceFile::name, &SourceFile::name)) {
    trial = {*tried.launch(), tried.recording.kernel_of(*tried.launch())};
  }
  trial.launch.begin = without_host_time(std::move(trial.launch.begin));
  trial.launch.begin.trial = std::make_unique<Trial>(Trial{.of_launch = plan.launch,
                                                           .constant = plan.constant.name,
                                                           .file = plan.constant.file,
                                                           .line = plan.constant.line,
                                                           .value = tried.value});
  Verdict& verdict = trial.launch.verdict.emplace(judge_run(own, tried, controls));
  if (had_no_effect(own, tried)) verdict.message += " This value changed neither the launch's shape nor its code.";
  if (plan.constant.lacks_brackets && tried.value != own.value) {
    verdict.message += fmt::format(
        " {0} is defined without brackets, so a number in its place also changes what x / {0} and the like mean.",
        plan.constant.name);
  }
  return trial;
}

}  // namespace

void ConstantPlan::add_values(const Document& file, std::span<const std::int64_t> values) {
  for (const std::int64_t value : values) {
    Variant& variant = variants.emplace_back(Variant{value, options.build.overlays});
    if (value != constant.value)
      variant.overlays[file.path()] = file.bytes_for(with_value(file.text(), constant, value));
  }
}

std::vector<Event> ConstantTrial::events_for(const Recording& recording) const {
  const std::uint32_t number = recording.trials().empty()
                                   ? kFirstConstantTrial
                                   : std::max(kFirstConstantTrial, recording.trials().rbegin()->first + 1);
  std::vector<Event> events = events_of(launch);
  // Their twin belongs to another build, and stays behind.
  std::erase_if(events, [](const Event& event) { return std::holds_alternative<Steps>(event); });
  const auto renumber = [number](auto& body) {
    if constexpr (requires { body.launch; }) body.launch = number;
  };
  for (Event& event : events) std::visit(renumber, event);
  std::get<LaunchBegin>(events.front()).kernel =
      kernel ? number : recording.launches().at(launch.begin.trial->of_launch - 1).begin.kernel;
  if (kernel) std::get<Kernel>(*events.emplace(events.begin(), *kernel)).id = number;
  return events;
}

void try_constant(const ConstantPlan& plan, const std::function<void(ConstantTrial)>& sink,
                  const std::stop_token& stop) {
  const ConstantPlan::Baseline baseline =
      plan.baseline.value_or(ConstantPlan::Baseline{plan.options.build, plan.constant.value});
  const auto [own, own_time, facts] = observe(plan, baseline.build, baseline.value, std::nullopt, stop);
  const Seconds limit = kRunAllowance + kRunSlowdown * own_time;
  if (own.launch() == nullptr) {
    throw std::runtime_error(fmt::format("Run again as it is, the program made no launch {}. {}", plan.launch,
                                         own.recording.end()->message));
  }
  const std::optional<build::BuildOptions> idle_options = idle_build(baseline.build, own, facts);
  std::optional<ObservedRun> idle;
  std::optional<ObservedRun> repeated;
  const auto run_idle = [&]() -> const ObservedRun* {
    if (!idle_options) return nullptr;
    if (!idle) idle = observe(plan, *idle_options, baseline.value, limit, stop).run;
    const Outcome outcome = idle->recording.end()->outcome;
    return outcome == Outcome::Exited || outcome == Outcome::Crashed ? &*idle : nullptr;
  };
  const auto run_again = [&]() -> const ObservedRun& {
    if (!repeated) repeated = observe(plan, baseline.build, baseline.value, limit, stop).run;
    return *repeated;
  };
  const ControlSource controls{run_idle, run_again};
  // The program's own value is run again too: if that differs, so would any other, for no fault of its own.
  for (const ConstantPlan::Variant& variant : plan.variants) {
    build::BuildOptions build = plan.options.build;
    build.overlays = variant.overlays;
    const ObservedRun tried = observe(plan, build, variant.value, limit, stop).run;
    ConstantTrial trial = trial_of(plan, own, tried, controls);
    if (tried.recording.end()->outcome == Outcome::Cancelled) {
      trial.launch.verdict = {
          .result = Result::Failed,
          .message =
              fmt::format("The program was still running after {:.0f} s, and was stopped. Its own run takes {:.1f} s.",
                          limit.count(), own_time.count())};
    }
    if (variant.overlays == baseline.build.overlays && trial.launch.verdict->result == Result::Differs)
      trial.launch.verdict->message += " This is the program's own value, so no value can be judged this way.";
    sink(std::move(trial));
  }
}

ConstantJob::ConstantJob(ConstantPlan plan, std::function<void()> on_news)
    : worker_([this, work = std::move(plan), notify = std::move(on_news)](const std::stop_token& stop) {
        const auto tell = [&](const auto& change) {
          const std::scoped_lock lock(mutex_);
          change();
          if (notify) notify();
        };
        try {
          try_constant(
              work, [&](ConstantTrial trial) { tell([&] { news_.trials.push_back(std::move(trial)); }); }, stop);
        } catch (const std::exception& error) {
          tell([&] { news_.problem = error.what(); });
        }
        tell([&] { news_.is_over = true; });
      }) {}

ConstantJob::News ConstantJob::take_news() {
  const std::scoped_lock lock(mutex_);
  return {std::exchange(news_.trials, {}), news_.is_over, news_.problem};
}

}  // namespace wg::app
