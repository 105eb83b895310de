#include "app/session/session.h"
#include "app/session/local/local_engines.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <sstream>
#include <thread>

#include "app/session/local/program_run.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using namespace app;

using testing::HasSubstr;
using testing::SizeIs;

class Program : public InFolder {
 protected:
  /// Runs the stand-in. `react` sees each event as it arrives.
  RunEnd play(const char* part, const std::function<void(const Event&)>& react = [](const Event&) {}) {
    setup.process.executable = WG_STAND_IN_PROGRAM;
    setup.process.arguments.insert(setup.process.arguments.begin(), part);
    const EventSink sink = [&](Event event) { react(events.emplace_back(std::move(event))); };
    return run_program(setup, commands, sink, stop.get_token());
  }

  [[nodiscard]] std::string printed(OutputStream stream) const {
    std::string text;
    for (const Output& output : only<Output>(events)) text += output.stream == stream ? output.bytes : "";
    return text;
  }

  ProgramSetup setup;
  CommandQueue commands;
  std::stop_source stop;
  std::vector<Event> events;
};

/// The stubborn stand-in names itself and its daemon.
std::array<pid_t, 2> processes_in(const Notice& notice) {
  std::array<pid_t, 2> ids = {};
  std::istringstream(notice.text) >> ids[0] >> ids[1];
  return ids;
}

bool exists(pid_t id) { return std::filesystem::exists("/proc/" + std::to_string(id)); }

TEST_F(Program, GetsItsArgumentsInputFolderAndSettings) {
  setup = {.process = {.arguments = {"$a \"b\""},
                       .working_folder = put("here/x", "").parent_path(),
                       .stdin_file = put("input", "typed\n")},
           .modules =
               [](const ModuleRequest& request) {
                 return request.hash == 7 ? std::make_unique<ModulePlan>(ModulePlan{.image = "/a/plan"}) : nullptr;
               },
           .settings = {.kernel_pattern = "tile.*"}};
  // 139 is also what a shell reports for a segmentation fault.
  EXPECT_EQ(play("echo"), (RunEnd{.outcome = Outcome::Exited, .exit_code = 139}));
  EXPECT_EQ(printed(OutputStream::Stdout), "typed|$a \"b\"|here|tile.*|/a/plan");
  EXPECT_EQ(printed(OutputStream::Stderr), "complaint");
}

TEST_F(Program, OutputArrivesBeforeTheEventsThatFollowIt) {
  std::string expected;
  const RunEnd end = play("launches", [&](const Event& event) {
    if (const auto* stopped = std::get_if<Stopped>(&event)) {
      EXPECT_EQ(printed(OutputStream::Stdout), expected += std::to_string(stopped->launch));
      commands.push(Resume{});
    }
  });
  EXPECT_EQ(end, RunEnd{});
  EXPECT_THAT(only<Stopped>(events), SizeIs(100));
}

TEST_F(Program, AFloodOfOutputArrivesWhole) {
  EXPECT_EQ(play("flood"), RunEnd{});
  EXPECT_EQ(printed(OutputStream::Stdout).size(), std::size_t{12} << 20);
  EXPECT_THAT(only<LaunchEnd>(events), SizeIs(1));
}

TEST_F(Program, KilledMidLaunchKeepsWhatItSent) {
  const RunEnd end = play("crash");
  EXPECT_EQ(end.outcome, Outcome::Crashed);
  EXPECT_THAT(end.message, HasSubstr("signal 9"));
  EXPECT_THAT(only<Counts>(events), SizeIs(1));
  EXPECT_EQ(printed(OutputStream::Stdout), "last words");
}

TEST_F(Program, EndedByATimeoutDidNotExitByItself) {
  const RunEnd end = play("timeout");
  EXPECT_EQ(end.outcome, Outcome::Crashed);
  EXPECT_THAT(end.message, HasSubstr("launch 4 did not finish"));
}

TEST_F(Program, ThatGarblesTheChannelIsEnded) {
  const RunEnd end = play("garble");
  EXPECT_EQ(end.outcome, Outcome::Crashed);
  EXPECT_THAT(end.message, HasSubstr("garbled"));
}

TEST_F(Program, IsToldOfACancelAndMayEndByItself) {
  const RunEnd end = play("launches", [&](const Event&) { stop.request_stop(); });
  EXPECT_EQ(end.outcome, Outcome::Cancelled);
  EXPECT_EQ(end.exit_code, 9);
}

TEST_F(Program, ThatIgnoresACancelIsKilledWithItsChildren) {
  EXPECT_EQ(play("stubborn", [&](const Event&) { stop.request_stop(); }).outcome, Outcome::Cancelled);
  for (const pid_t id : processes_in(only<Notice>(events).at(0))) EXPECT_FALSE(exists(id));
}

TEST_F(Program, DoesNotOutliveAKilledWarpglass) {
  const pid_t warpglass = fork();
  if (warpglass == 0) {
    play("stubborn", [&](const Event& event) {
      put("ids", std::get<Notice>(event).text);
      raise(SIGKILL);
    });
    _exit(0);
  }
  int status = 0;
  waitpid(warpglass, &status, 0);
  ASSERT_TRUE(WIFSIGNALED(status));
  // A survivor keeps the test here until CTest fails it.
  for (const pid_t id : processes_in({.text = read_file(path("ids"))})) {
    while (exists(id)) std::this_thread::yield();
  }
}

class Sessions : public InFolder {
 protected:
  static std::vector<Event> events_of(Session& session) {
    std::vector<Event> events;
    while (events.empty() || !std::holds_alternative<RunEnd>(events.back())) {
      session.wait();
      for (Event& event : session.take_events()) events.push_back(std::move(event));
    }
    return events;
  }

  static std::string refusal_of(SessionOptions options) {
    options.local = local_engines();
    const RunEnd end = std::get<RunEnd>(events_of(*open_session(std::move(options))).back());
    EXPECT_EQ(end.outcome, Outcome::CouldNotRun);
    return end.message;
  }
};

TEST_F(Sessions, ARecordingGivesItsEventsAndCanBeSavedAgain) {
  std::atomic<int> calls = 0;
  auto session = open_session({.inputs = {save("a.wgr", sample_run())}, .record_to = path("b.wgr")}, [&] { ++calls; });
  EXPECT_FALSE(session->is_live());
  EXPECT_EQ(events_of(*session), sample_run());
  session->wait();
  session.reset();
  EXPECT_GT(calls, 0);
  EXPECT_EQ(read_file(path("b.wgr")), read_file(path("a.wgr")));
}

TEST_F(Sessions, BadOptionsAreRefusedByName) {
  const auto source = put("a.cu", "");
  EXPECT_THAT(refusal_of({.inputs = {path("gone.cu")}}), HasSubstr("gone.cu: No such file"));
  EXPECT_THAT(refusal_of({.inputs = {path("gone.wgr")}}), HasSubstr("gone.wgr: No such file"));
  EXPECT_THAT(refusal_of({.inputs = {put("notes.txt", "hi")}}), HasSubstr("neither a source file"));
  EXPECT_THAT(refusal_of({.inputs = {source, save("a.wgr", sample_run())}}), HasSubstr("must be the only input"));
  EXPECT_THAT(refusal_of({.inputs = {source}, .gpu_profile = "h900"}),
              HasSubstr("a100, h100, rtx3060, rtx4090, rtx5090, t4, toy"));
  EXPECT_THAT(refusal_of({.inputs = {source}, .engine = EngineChoice::Gpu, .gpu_profile = "t4"}),
              HasSubstr("cannot go with --engine gpu"));
  EXPECT_THAT(refusal_of({.inputs = {source}, .engine_settings = {.kernel_pattern = "tiled("}}), HasSubstr("tiled("));
  EXPECT_THAT(refusal_of({.inputs = {source}, .engine_settings = {.timeout_seconds = -1}}), HasSubstr("timeout"));
  EXPECT_THAT(refusal_of({.inputs = {source}, .working_folder = path("nowhere")}), HasSubstr("nowhere"));
  EXPECT_THAT(refusal_of({.inputs = {source}, .stdin_file = path("no-input")}), HasSubstr("no-input"));
  EXPECT_THAT(refusal_of({.inputs = {source}, .record_to = source}), HasSubstr("it is an input"));
  std::ofstream(path("numbers")) << "1 2 3";
  EXPECT_THAT(refusal_of({.inputs = {source}, .stdin_file = path("numbers"), .record_to = path("numbers")}),
              HasSubstr("it is an input"));
}

TEST_F(Sessions, AFailedBuildLeavesAnEarlierRecordingAlone) {
  EXPECT_THAT(refusal_of({.inputs = {put("a.cpp", "not C++")}, .record_to = put("a.wgr", "earlier")}),
              HasSubstr("did not compile"));
  EXPECT_EQ(read_file(path("a.wgr")), "earlier");
  EXPECT_THAT(names_in(), SizeIs(2));
}

TEST_F(Sessions, CancelEndsACompilerThatWouldNeverFinish) {
  ASSERT_EQ(mkfifo(path("endless.h").c_str(), 0600), 0);
  const auto session = open_session({.inputs = {put("a.cpp", "#include \"endless.h\"\n")}, .local = local_engines()});
  // Returns once the compiler has opened the other end.
  const Descriptor header(open(path("endless.h").c_str(), O_WRONLY | O_CLOEXEC));
  session->send(Cancel{});
  EXPECT_EQ(std::get<RunEnd>(events_of(*session).back()).outcome, Outcome::Cancelled);
  const Descriptor again(open(path("endless.h").c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  EXPECT_FALSE(again) << "the compiler still has the header open";
}

}  // namespace
}  // namespace wg::test
