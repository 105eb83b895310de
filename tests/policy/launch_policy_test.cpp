// What the launch policy does with any executor, and in which order.
#include "cuda_backend/engine/launch/launch_policy.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "cuda_backend/engine/link/host_call_limiter.h"
#include "tests/policy/policy_fixture.h"

namespace wg::test {
namespace {

using namespace engine;
using namespace std::chrono_literals;

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

Finding race_in(std::uint64_t block) {
  return {.kind = FindingKind::Race,
          .severity = Severity::Error,
          .message = "A race.",
          .moments = {Moment(block, 0, 0, 0, -1, Space::Shared)}};
}

TEST_F(Policy, OrdersThePassesOfAnExecutorThatReplays) {
  settings = {.stop_at_launches = true, .checksum_inputs = true};
  scale.uncounted = {"Textures are not counted."};
  script.own.hazards = {race_in(0)};
  launch();
  EXPECT_EQ(log, (Log{"prepare",    "Kernel",     "LaunchBegin", "open_replays",  "Arrays",      "count",
                      "Counts",     "Footprints", "Inputs",      "Notice",        "check_reads", "schedule",
                      "Schedule",   "time",       "Timing",      "trace",         "BlockTrace",  "BlockTrace",
                      "BlockTrace", "Finding",    "Stopped",     "close_replays", "LaunchEnd",   "go_ahead"}));
  EXPECT_THAT(each(&Inputs::checksum), ElementsAre(42));
}

TEST_F(Policy, OrdersThePassesOfAnExecutorThatRunsOnce) {
  settings.checksum_inputs = true;
  script.runs_once = true;
  script.own.hazards = {race_in(17)};
  launch();
  EXPECT_EQ(from("open_replays"),
            (Log{"open_replays", "Inputs",      "Arrays",     "count",         "Counts",    "check_order", "Finding",
                 "Footprints",   "check_reads", "schedule",   "Schedule",      "time",      "trace",       "BlockTrace",
                 "BlockTrace",   "BlockTrace",  "BlockTrace", "close_replays", "LaunchEnd", "go_ahead"}));
  EXPECT_THAT(each(&BlockTrace::block), ElementsAre(0, 17, 50, 99));
}

TEST_F(Policy, NumbersLaunchesAndDescribesEachKernelAtItsFirst) {
  launch();
  launch(nullptr, "_Z4fillPi");
  launch(&blur);
  launch();
  launch(nullptr, "_Z4fillPi");
  policy().list_untouched("graph", 0, "It ran whole.");
  EXPECT_THAT(each(&Kernel::name), ElementsAre("scale", "fill", "blur", "graph"));
  EXPECT_THAT(each(&LaunchBegin::launch), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(each(&LaunchEnd::launch), each(&LaunchBegin::launch));
  EXPECT_THAT(each(&LaunchBegin::kernel),
              ElementsAre(7, kFirstUnplannedKernel, 2, 7, kFirstUnplannedKernel, kFirstUnplannedKernel + 1));
  EXPECT_THAT(each(&Notice::text), ElementsAre(HasSubstr("without PTX"), HasSubstr("without PTX"), "It ran whole."));
}

TEST_F(Policy, LeavesOtherKernelsAlone) {
  settings = {.stop_at_launches = true, .kernel_pattern = "^bl"};
  launch();
  EXPECT_EQ(log, (Log{"Kernel", "LaunchBegin", "Notice", "LaunchEnd", "go_ahead"}));
  EXPECT_THAT(each(&Notice::text),
              ElementsAre("This kernel does not match --kernel, so it ran untouched and uncounted."));
  launch(&blur);
  EXPECT_THAT(log, AllOf(Contains("Counts"), Contains("Stopped")));
}

TEST_F(Policy, ReportsOnlyTheFaultsOfAnUnstudiedRun) {
  settings.kernel_pattern = "blur";
  traits.unstudied = "uncounted";
  script.runs_once = true;
  script.own.count.faults = {{.problem = Problem::Trap, .block = 8}};
  launch();
  EXPECT_EQ(log, (Log{"Kernel", "LaunchBegin", "Notice", "count", "Finding", "LaunchEnd", "go_ahead"}));
  EXPECT_THAT(each(&Notice::text), ElementsAre("This kernel does not match --kernel, so it ran uncounted."));
}

TEST_F(Policy, OnlyTracesTheLaunchThatARunIsFor) {
  settings = {.trace_blocks = {{9, 0, 0}, {100, 0, 0}}, .only_launch = 2};
  launch();
  EXPECT_THAT(each(&Notice::text), ElementsAre(HasSubstr("Only another launch")));
  launch();
  EXPECT_EQ(from("count"),
            (Log{"count", "Counts", "Footprints", "trace", "BlockTrace", "close_replays", "LaunchEnd", "go_ahead"}));
  EXPECT_THAT(each(&BlockTrace::block), ElementsAre(9));
}

TEST_F(Policy, OnlyCountsLaunchesOnceTheRunIsFull) {
  viewer.is_recording = false;
  launch();
  EXPECT_EQ(log, (Log{"LaunchBegin", "go_ahead"}));
  script.runs_once = true;
  launch();
  EXPECT_EQ(log, (Log{"LaunchBegin", "count", "go_ahead"}));
}

TEST_F(Policy, KeepsOnlyTotalsPastTheBudget) {
  script.own.count.footprints->arrays.push_back({.loads = std::vector<std::uint64_t>(DetailBudget::kBytes / 16 / 64)});
  int detailed = 0;
  for (launch(); std::ranges::count(log, "Footprints") > 0 && detailed < 100; launch()) ++detailed;
  EXPECT_EQ(detailed, 64);
  EXPECT_THAT(log,
              AllOf(Contains("Counts"), Contains("Timing"), Not(Contains("schedule")), Not(Contains("BlockTrace"))));
  EXPECT_THAT(each(&Notice::text).back(), HasSubstr("keeps its totals only"));
}

TEST_F(Policy, TracesAndChecksTheFirstLaunchesOfAKernelAndFaultyOnes) {
  script.own.count.unusual_blocks = {31};
  launch();
  EXPECT_THAT(each(&BlockTrace::block), ElementsAre(0, 31, 50, 99));
  for (std::uint32_t i = 1; i < kCheckedLaunchesPerKernel; ++i) launch();
  EXPECT_THAT(log, AllOf(Contains("BlockTrace"), Contains("check_reads")));
  launch();
  EXPECT_THAT(log, AllOf(Not(Contains("BlockTrace")), Not(Contains("check_reads"))));
  EXPECT_THAT(each(&Notice::text), ElementsAre(HasSubstr("first 16 launches")));
  launch(&blur);
  EXPECT_THAT(log, Contains("BlockTrace"));
  script.own.count.faults = {{.problem = Problem::Trap, .block = 8}};
  launch();
  EXPECT_THAT(each(&BlockTrace::block), Contains(8));
}

TEST_F(Policy, StopsAtAnInvalidLaunchWithNoPassesAndOneFinding) {
  settings.stop_at_launches = true;
  script.broken_limit = "The block is too large.";
  script.refusal = "invalid argument";
  launch();
  EXPECT_EQ(from("LaunchBegin"),
            (Log{"LaunchBegin", "Finding", "open_replays", "Stopped", "close_replays", "LaunchEnd", "go_ahead"}));
  EXPECT_THAT(each(&Finding::message), ElementsAre("The block is too large. The kernel does not run."));
  script.broken_limit.reset();
  launch();
  EXPECT_EQ(each(&Finding::message).back(), "CUDA refused the launch: invalid argument.");
}

TEST_F(Policy, StopsAtTheInvalidLaunchOfAnotherKernelIfTheEngineDoes) {
  settings = {.stop_at_launches = true, .kernel_pattern = "blur"};
  traits.studies_all_invalid_launches = true;
  script.broken_limit = "The block is too large.";
  launch();
  EXPECT_THAT(log, AllOf(Contains("Stopped"), Not(Contains("Notice"))));
}

TEST_F(Policy, GivesTheExecutorsReasonsForNotStudying) {
  settings.stop_at_launches = true;
  script.left_alone = "Earlier work was running.";
  launch();
  EXPECT_EQ(from("LaunchBegin"), (Log{"LaunchBegin", "Notice", "LaunchEnd", "go_ahead"}));
  script = {.not_replayed = "It polls."};
  launch();
  EXPECT_EQ(from("LaunchBegin"), (Log{"LaunchBegin", "Notice", "Stopped", "LaunchEnd", "go_ahead"}));
  EXPECT_THAT(each(&Notice::text), ElementsAre("Earlier work was running.", "It polls."));
}

TEST_F(Policy, RestoresMemoryBeforeItStopsAfterAFailedPass) {
  settings.stop_at_launches = true;
  script.during["schedule"] = [](LaunchContext*) { throw std::runtime_error("no room"); };
  viewer.commands = {trial_with(64)};
  launch();
  EXPECT_THAT(from("schedule"),
              ElementsAre("schedule", "recover from no room", "close_replays", "Stopped", "LaunchBegin", "Notice",
                          "Verdict", "LaunchEnd", "Stopped", "LaunchEnd", "go_ahead"));
  EXPECT_THAT(each(&Verdict::message), ElementsAre(HasSubstr("cannot be replayed")));
}

TEST_F(Policy, EndsTheProgramAtATimeoutWithWhatWasFound) {
  settings.timeout_seconds = 3;
  script.runs_once = true;
  script.own.hazards = {race_in(0)};
  script.during["count"] = [](LaunchContext*) { throw PassTimeout(LoopPosition{0, 9}, " here"); };
  EXPECT_THROW(launch(), EndProgram);
  EXPECT_EQ(from("count"), (Log{"count", "Finding", "Finding", "LaunchEnd"}));
  EXPECT_THAT(viewer.all<Finding>().back(),
              AllOf(Field(&Finding::lines, ElementsAre(9)),
                    Field(&Finding::message,
                          "The kernel was still running this loop after 3 s here, so the program was ended.")));
}

TEST_F(Policy, SaysWhereACancelledKernelWas) {
  script.during["count"] = [](LaunchContext*) { throw PassCancelled(LoopPosition{0, 9}); };
  EXPECT_THROW(launch(), EndProgram);
  EXPECT_EQ(log.back(), "Finding");
  EXPECT_THAT(viewer.all<Finding>(), ElementsAre(AllOf(Field(&Finding::kind, FindingKind::Cancelled),
                                                       Field(&Finding::severity, Severity::Warning))));
}

TEST_F(Policy, ObeysTheViewerAtAStop) {
  settings.stop_at_launches = true;
  viewer.commands = {TraceBlock{.launch = 1, .block = 12},
                     TraceBlock{.launch = 1, .block = 100},
                     TraceBlock{.launch = 5, .block = 13},
                     Resume{},
                     Cancel{},
                     Resume{.stop_again = false}};
  launch();
  EXPECT_THAT(each(&BlockTrace::block), ElementsAre(0, 50, 99, 12));
  EXPECT_THROW(launch(), EndProgram);
  EXPECT_EQ(log.back(), "Stopped");
  launch();
  launch();
  EXPECT_THAT(log, Not(Contains("Stopped")));
}

class PolicyTrials : public Policy {
 protected:
  void SetUp() override {
    settings.stop_at_launches = true;
    viewer.commands = {trial_with(64)};
  }
};

TEST_F(PolicyTrials, AreCheckedMeasuredAndJudged) {
  viewer.commands.insert(viewer.commands.end(),
                         {TraceBlock{.launch = kFirstTrial, .block = 3}, trial_with(2048, kFirstTrial + 1)});
  launch();
  EXPECT_EQ(from("Stopped"),
            (Log{"Stopped",           "LaunchBegin", "Arrays",        "trial count", "Counts",  "trial check_reads",
                 "trial check_order", "trial time",  "Timing",        "trial trace", "Verdict", "LaunchEnd",
                 "Stopped",           "BlockTrace",  "Stopped",       "LaunchBegin", "Finding", "Verdict",
                 "LaunchEnd",         "Stopped",     "close_replays", "LaunchEnd",   "go_ahead"}));
  EXPECT_THAT(each(&Verdict::result), ElementsAre(Result::Same, Result::Failed));
  EXPECT_THAT(each(&LaunchBegin::host_thread), ElementsAre(1, 0, 0));
}

TEST_F(PolicyTrials, WithAnotherOutputDiffer) {
  script.trial.output = 2;
  launch();
  EXPECT_THAT(each(&Verdict::result), ElementsAre(Result::Differs));
}

TEST_F(PolicyTrials, WithARaceFailAndAreNotTimed) {
  script.trial.hazards = {race_in(0)};
  launch();
  EXPECT_THAT(viewer.all<Verdict>(),
              ElementsAre(AllOf(Field(&Verdict::result, Result::Failed), Field(&Verdict::message, "A race."))));
  EXPECT_THAT(log, Not(Contains("trial time")));
}

TEST_F(PolicyTrials, ThatTimeOutLetTheProgramGoOn) {
  script.during["trial count"] = [](LaunchContext*) { throw PassTimeout(std::nullopt, ""); };
  launch();
  EXPECT_THAT(each(&Verdict::message),
              ElementsAre("The kernel was still running after 2 s, so this trial was stopped."));
  EXPECT_EQ(log.back(), "go_ahead");
}

TEST_F(PolicyTrials, ThatLoseTheGpuEndTheRun) {
  script.during["trial count"] = [](LaunchContext*) { throw GpuLost("It hung."); };
  EXPECT_THROW(launch(), EndProgram);
  EXPECT_EQ(from("trial count"), (Log{"trial count", "Finding", "Verdict", "LaunchEnd", "LaunchEnd", "RunEnd"}));
}

TEST_F(Policy, EndsADetachedLaunchAtOnceAndTimesItOutOnlyWhenItIsAwaited) {
  settings = {.stop_at_launches = true, .timeout_seconds = 3};
  script.runs_once = true;
  std::vector<double> timeouts;
  script.during["count"] = [&](LaunchContext* context) {
    context->detach(0);
    for (const auto waited : {2s, 3s}) {
      policy().note_waited(waited);
      timeouts.push_back(context->reporter.timeout_seconds());
    }
  };
  launch();
  EXPECT_THAT(timeouts, ElementsAre(0, 3));
  log.resize(std::ranges::find(log, "Counts") - log.begin() + 1);
  EXPECT_EQ(from("count"), (Log{"count", "Notice", "Stopped", "LaunchEnd", "Counts"}));
  EXPECT_THAT(each(&Stopped::launch), ElementsAre(1));
  EXPECT_THAT(each(&LaunchEnd::launch), ElementsAre(1));
}

TEST_F(Policy, TimesOutALaunchThatStillPollsAtItsPoll) {
  EXPECT_THROW(policy().time_out({.launch = 4, .kernel = scale.kernel.get(), .poll = 0}), EndProgram);
  EXPECT_THAT(viewer.all<Finding>(),
              ElementsAre(AllOf(Field(&Finding::launch, 4), Field(&Finding::lines, ElementsAre(5)))));
}

TEST_F(Policy, StopsTheHostsTimeFromPreparingToTheEndOfTheStop) {
  settings.stop_at_launches = true;
  std::vector<std::uint64_t> held;
  const auto sleep_and_read = [&](LaunchContext* /*context*/ = nullptr) {
    std::this_thread::sleep_for(2ms);
    held.push_back(host.now_ns());
  };
  for (const char* call : {"prepare", "count", "trial count", "close_replays"}) script.during[call] = sleep_and_read;
  viewer.at_stop = sleep_and_read;
  viewer.commands = {trial_with(64)};
  std::uint64_t going_ahead = 0;
  script.during["go_ahead"] = [&](LaunchContext*) {
    std::this_thread::sleep_for(2ms);
    going_ahead = host.now_ns();
  };
  launch();
  EXPECT_EQ(held, std::vector(6, held.at(0)));
  EXPECT_GE(going_ahead, held[0] + 2'000'000);
}

TEST_F(Policy, LetsTheHostsTimeRunBesideADetachedLaunch) {
  script.runs_once = true;
  std::uint64_t passed = 0;
  script.during["count"] = [&](LaunchContext* context) {
    const std::uint64_t before = host.now_ns();
    context->detach(0);
    std::this_thread::sleep_for(2ms);
    passed = host.now_ns() - before;
  };
  launch();
  EXPECT_GE(passed, 2'000'000);
}

TEST_F(Policy, NumbersHostThreadsAsTheyFirstAppear) {
  // The system gives the second the id of the first.
  for (int i = 0; i < 2; ++i) std::thread([this] { launch(); }).join();
  launch();
  EXPECT_THAT(each(&HostCall::host_thread), ElementsAre(1, 2, 3));
  EXPECT_EQ(each(&LaunchBegin::host_thread), each(&HostCall::host_thread));
  EXPECT_EQ(each(&LaunchBegin::host_ns), each(&HostCall::host_ns));
  EXPECT_EQ(each(&LaunchBegin::call), each(&HostCall::number));
}

TEST_F(Policy, ASumOfHostCallsHasTheTimeAndThreadOfItsFirst) {
  HostCallLimiter limiter(viewer);
  for (std::uint32_t call = 1; call <= 264; ++call) limiter.send(HostCall{.host_ns = 10 * call, .host_thread = call});
  limiter.flush();
  EXPECT_EQ(viewer.all<HostCall>().back(), (HostCall{.calls = 8, .host_ns = 2570, .host_thread = 257}));
}

}  // namespace
}  // namespace wg::test
