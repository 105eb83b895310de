// The real program against programs that misbehave, signals, and runs as large as a course's largest.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "app/session/output_cap.h"
#include "core/file/recording_reader.h"
#include "core/format/wgr.h"
#include "core/trace/codec.h"
#include "core/trace/recording.h"
#include "tests/file/file_size_limit.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using namespace app;

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kTrouble = WG_SOURCE_DIR "/tests/cli/programs/trouble.cu";
constexpr long kViewerKib = 1 << 20;

/// What never happens keeps the test here until CTest fails it.
void await(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

/// Starts Warpglass with no guard, which would tidy up in its place. Its stdin never ends.
class Survival : public InFolder {
 protected:
  void start(std::vector<std::string> words) {
    words.insert(words.begin(), {"env", "TMPDIR=" + path("tmp").string(), "WG_SECRET=hunter2", WG_PROGRAM});
    fs::create_directory(path("tmp"));
    mkfifo(path("in").c_str(), 0600);
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, path("in").c_str(), O_RDWR, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, put("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, put("err", "").c_str(), O_WRONLY, 0);
    EXPECT_EQ(posix_spawnp(&warpglass, "env", &actions, nullptr, arguments.data(), environ), 0);
    posix_spawn_file_actions_destroy(&actions);
  }

  /// The exit status, or minus the signal.
  int finish() {
    int status = 0;
    rusage usage = {};
    wait4(std::exchange(warpglass, 0), &status, 0, &usage);
    EXPECT_LT(usage.ru_maxrss, kViewerKib);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  int run(std::vector<std::string> words) {
    start(std::move(words));
    return finish();
  }

  void TearDown() override {
    if (warpglass != 0 && kill(warpglass, SIGKILL) == 0) finish();
  }

  /// Returns the program's process id, once its first launch is over.
  pid_t record(const std::string& trouble, const std::string& timeout = "0") {
    fs::remove(path("run.wgr"));
    start({"record", kTrouble, "--engine", "cpu", "--timeout", timeout, "-o", path("run.wgr"), "--", trouble});
    // The file may grow faster than all of it could be read.
    pid_t program = 0;
    await([&] { return static_cast<bool>(std::ifstream(path("out")) >> program); });
    return program;
  }

  pid_t record_into_endless_launch() {
    const pid_t program = record("endless");
    // With an end after it, a file shows its unfinished launch too.
    const std::string end = read_file(save("end.wgr", {RunEnd{}})).substr(sizeof(wgr::FileHeader));
    await([&] { return opened(put("so-far.wgr", read_file(path("run.wgr")) + end)).launches().size() == 2; });
    return program;
  }

  [[nodiscard]] static Recording opened(const fs::path& file) {
    Recording recording;
    read_recording(file, [&](Event event) { recording.apply(std::move(event)); });
    return recording;
  }

  /// The first launch is whole, and nothing is left behind.
  Recording expect_kept(pid_t program) {
    await([&] { return !fs::exists("/proc/" + std::to_string(program)) && names_in("tmp").empty(); });
    Recording recording = opened(path("run.wgr"));
    EXPECT_EQ(recording.launches().at(0).counts.value().sites.at(0).tally.lanes, 32U);
    return recording;
  }

  RunEnd expect_failure(pid_t program) {
    EXPECT_EQ(finish(), 1);
    return *expect_kept(program).end();
  }

  pid_t warpglass = 0;
};

TEST_F(Survival, AProgramThatExitsCrashesFloodsOrWaitsKeepsItsLaunches) {
  EXPECT_EQ(expect_failure(record("exit")).exit_code, 3);
  EXPECT_THAT(expect_failure(record("crash")).message, HasSubstr("signal 11"));

  const pid_t waiting = record("stdin");
  kill(warpglass, SIGTERM);
  EXPECT_EQ(expect_failure(waiting).outcome, Outcome::Cancelled);

  const pid_t flooding = record("flood");
  await([&] { return fs::file_size(path("out")) > 2 * kMaxOutputBytes; });
  kill(warpglass, SIGTERM);
  EXPECT_EQ(expect_failure(flooding).outcome, Outcome::Cancelled);
}

TEST_F(Survival, AnEndlessLaunchEndsByTimeoutCancelOrTheDeathOfEitherSide) {
  EXPECT_THAT(expect_failure(record("endless", "0.2")).message, HasSubstr("launch 2 did not finish"));
  EXPECT_THAT(read_file(path("err")), HasSubstr("trouble.cu:11: error: "));

  pid_t program = record_into_endless_launch();
  kill(warpglass, SIGTERM);
  EXPECT_EQ(expect_failure(program).outcome, Outcome::Cancelled);

  // The engine lives in the program.
  program = record_into_endless_launch();
  kill(program, SIGKILL);
  EXPECT_THAT(expect_failure(program).message, HasSubstr("signal 9"));

  program = record_into_endless_launch();
  kill(warpglass, SIGKILL);
  EXPECT_EQ(finish(), -SIGKILL);
  EXPECT_EQ(expect_kept(program).end()->message, "run.wgr is cut off. It is whole up to launch 1.");
}

TEST_F(Survival, AProgramThatLaunchesForEverRunsOnPastTheLimitUntilItIsCancelled) {
  const pid_t program = record("forever");
  await([&] { return read_file(path("err")).find("holds 50,000 launches") != std::string::npos; });
  kill(warpglass, SIGTERM);
  const RunEnd end = expect_failure(program);
  EXPECT_EQ(end.outcome, Outcome::Cancelled);
  EXPECT_GT(end.unrecorded_launches, 0U);
  EXPECT_EQ(opened(path("run.wgr")).launches().size(), wgr::kMaxLaunches);
}

TEST_F(Survival, ACoursesLargestRunsAreRecordedAndReportedInAGibibyte) {
  const pid_t program = record("course");
  ASSERT_EQ(finish(), 0) << read_file(path("err"));
  const Recording recording = expect_kept(program);
  ASSERT_EQ(recording.launches().size(), 4403U);
  EXPECT_EQ(recording.launches()[1].counts.value().blocks_finished, 1U << 18);
  EXPECT_TRUE(recording.launches()[2].traces.at(0).warps.at(0).capped);
  EXPECT_EQ(run({"report", path("run.wgr"), "--json", path("report.json")}), 0);
  EXPECT_THAT(read_file(path("out")), HasSubstr("33,554,432 requests"));
}

TEST_F(Survival, ASaveThatFailsAsOnAFullDiskLeavesTheOldFile) {
  const fs::path recording = WG_SOURCE_DIR "/assets/recordings/transpose.wgr";
  const fs::path old = put("saved/old", "last week's lecture");
  for (const std::vector<std::string>& words : {std::vector<std::string>{"record", recording, "-o", old},
                                                {"report", recording, "--json", old},
                                                {"sweep", recording, "--csv", old}}) {
    {
      const FileSizeLimit limit(500);
      start(words);
    }
    EXPECT_EQ(finish(), 2);
    EXPECT_THAT(read_file(path("err")), HasSubstr("old: File too large"));
    EXPECT_EQ(read_file(old), "last week's lecture");
    EXPECT_THAT(names_in("saved"), ElementsAre("old"));
  }
}

TEST_F(Survival, AValueThatHangsFailsAndASignalKeepsTheSweepSoFar) {
  const fs::path source = put("a.cu", R"(#include <unistd.h>
#include <sys/stat.h>
#if 0
#define STEP 7
#endif
#define STEP 1*1
__global__ void k(int* p) { *p = 1; }
int main(int, char** argv) {
  int* p;
  cudaMalloc(&p, 4);
  k<<<1, 1>>>(p);
  if (STEP == 3) mkdir(argv[1], 0700);  // A file would be a private copy.
  while (STEP == 0 || STEP == 3) pause();
})");
  EXPECT_EQ(run({"sweep", source, "--engine", "cpu", "--constant", "STEP@5"}), 2);
  EXPECT_THAT(read_file(path("err")), HasSubstr("Line 5 has no constant STEP. It is on lines 4, 6."));

  start({"sweep", source, "--engine", "cpu", "--constant", "STEP@6=0,2,3", "--", path("third")});
  await([&] { return fs::exists(path("third")); });
  kill(warpglass, SIGTERM);
  EXPECT_EQ(finish(), 1);
  EXPECT_THAT(read_file(path("out")), AllOf(HasSubstr("2 values"), HasSubstr("STEP=0: The program was still running"),
                                            HasSubstr("changed neither"), HasSubstr("without brackets")));
  EXPECT_THAT(names_in("tmp"), IsEmpty());
}

TEST_F(Survival, ARecordingHoldsNoPathOrEnvironment) {
  put("work/headers/check.h", R"(#include <cassert>
#include <cstdio>
__device__ inline void check(int n) { int unused; printf("%s\n", __FILE__); assert(n < 0); })");
  const std::string kernel = R"(#include <check.h>
__global__ void k(int n) {
  if (threadIdx.x + blockIdx.x > 0) return;
  printf("in %s\n", __FILE__);
  check(n);
})";
  for (const char* host : {"", "int main() { k<<<1, 1>>>(1); return cudaDeviceSynchronize(); }"}) {
    const fs::path source = put("work/src/a.cu", kernel + host);
    // With no main function, the argument that fails the assert is a guess.
    EXPECT_EQ(run({"record", source, "-I", path("work/headers"), "--engine", "cpu", "-o", path("run.wgr")}),
              *host != 0 ? 1 : 0);
    std::string bytes;
    read_recording(path("run.wgr"), [&](const Event& event) {
      const std::vector<std::uint8_t> message = encode(event);
      bytes.append(message.begin(), message.end());
    });
    EXPECT_THAT(read_file(path("out")), testing::StartsWith("in a.cu\n../headers/check.h\n"));
    EXPECT_THAT(read_file(path("err")), HasSubstr("../headers/check.h:3: warning"));
    for (const char* secret : {"warpglass-scratch", "hunter2", WG_SOURCE_DIR, "/include/", "wg-unit", "wg-folder"})
      EXPECT_EQ(bytes.find(secret), std::string::npos) << secret << " with " << host;
  }
}

TEST_F(Survival, TheAssertOfANewGlibcNamesTheUsersFiles) {
  put("glibc/assert.h", "#include_next <assert.h>\n#undef __ASSERT_FILE\n#define __ASSERT_FILE __builtin_FILE()\n");
  put("src/check.h", R"(__device__ inline void check() { printf("%s\n", __ASSERT_FILE); })");
  const fs::path source = put("src/a.cu", R"(#include <cassert>
#include <cstdio>
#include "check.h"
__global__ void k() { printf("%s\n", __ASSERT_FILE); check(); }
int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); })");
  EXPECT_EQ(run({"report", source, "--nvcc", "-isystem=" + path("glibc").string(), "--engine", "cpu"}), 0)
      << read_file(path("err"));
  EXPECT_THAT(read_file(path("out")), testing::StartsWith("a.cu\ncheck.h\n"));
}

TEST_F(Survival, HoweverASourceWasSavedAndNamedTheReportIsTheSame) {
  const auto report = [&](const std::string& name, const std::string& bom, const std::string& comment,
                          const std::string& end) {
    const fs::path source =
        put(fs::path(name) / "k.cu", bom + "// " + comment + end + "__global__ void k(float* out) {" + end +
                                         "\tout[threadIdx.x * 2] = 1;  // " + comment + end + "}");
    EXPECT_EQ(run({"report", source, "--engine", "cpu"}), 0) << read_file(path("err"));
    return read_file(path("out"));
  };
  const std::string plain = report("plain", "", "a comment", "\n");
  EXPECT_THAT(plain, HasSubstr("k.cu:3: global store"));
  EXPECT_EQ(report("作业 \"1\", it's $(x) {} %s%n", "\xEF\xBB\xBF", "转置矩阵", "\r\n"), plain);
  EXPECT_EQ(report("caf\xE9", "", "d\xE9j\xE0 vu", "\r"), plain);
}

TEST_F(Survival, HugeAndBinarySourcesAreRefusedBeforeAnyTool) {
  fs::resize_file(put("huge.cu", "int main() {}"), std::uintmax_t{16} << 30);
  EXPECT_EQ(run({"report", path("huge.cu")}), 2);
  EXPECT_THAT(read_file(path("err")), HasSubstr("huge.cu is too large: a source file may have 16 MiB."));
  EXPECT_EQ(run({"report", put("binary.cu", std::string("\x7f"
                                                        "ELF\2\1\1\0\0",
                                                        9))}),
            2);
  EXPECT_THAT(read_file(path("err")), AllOf(HasSubstr("binary.cu is not text"), Not(HasSubstr("error:"))));
}

}  // namespace
}  // namespace wg::test
