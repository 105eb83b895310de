// Real programs on the CPU engine, through a real sshd.
#include <csignal>

#include "app/remote/messages.h"
#include "app/remote/remote_runner.h"
#include "app/session/constants/constant_trials.h"
#include "app/session/input_copy.h"
#include "app/session/rerun.h"
#include "tests/remote/sshd.h"

namespace wg::test {
namespace {

using namespace app;

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Ssh : public WithSshd {
 protected:
  ToolResult warpglass(std::vector<std::string> words, const fs::path& input = "/dev/null") {
    return run_to_end({.executable = WG_PROGRAM,
                       .arguments = std::move(words),
                       .working_folder = path(""),
                       .environment = {{"DISPLAY", ""}, {"WAYLAND_DISPLAY", ""}},
                       .stdin_file = input});
  }

  void open(const fs::path& source) {
    options.inputs = {source};
    recording = {};
    session = open_session(options);
  }

  /// Also stops at the run's end.
  void follow_until(const std::function<bool()>& condition) {
    while (!recording.end() && !condition()) {
      session->wait();
      for (Event& event : session->take_events()) recording.apply(std::move(event));
    }
  }

  void await_stop(std::uint64_t number) {
    follow_until([&] { return recording.stops() == number; });
    if (recording.end()) throw std::runtime_error("The run ended: " + recording.end()->message);
  }

  void await_end() {
    follow_until([] { return false; });
  }

  SessionOptions options{.remote = remote::make_runner({.host = "gpubox"}),
                         .engine = EngineChoice::Cpu,
                         .engine_settings = {.stop_at_launches = true, .checksum_inputs = true},
                         .stdin_file = "/dev/null"};
  std::unique_ptr<Session> session;
  Recording recording;
};

constexpr const char* kKernelOnly = "__global__ void fill(int* out) { out[threadIdx.x] = 7; }\n";

TEST_F(Ssh, AProgramGetsItsHeadersArgumentsAndInputAndNoWordMeetsAShell) {
  const std::string odd = "a b'c\"$(touch hit);`touch hit`!\\*";
  put("my $src/" + odd + ".cu", R"(#include <cstdio>
#include <unistd.h>
#include "../common/near.h"
#include <lib/far.h>
#include CHOSEN
__global__ void fill(int* out) { out[2 * threadIdx.x] = 1; }
int main(int, char** argv) {
  int* out;
  cudaMalloc(&out, 256);
  fill<<<1, 32>>>(out);
  long bytes = 0;
  while (getchar() != EOF) ++bytes;
  printf("%d %ld %s %s %s\n", NEAR + FAR + DEEP + PICKED + FORCED, bytes, argv[1], getenv("MARK"), getcwd(nullptr, 0));
})");
  put("common/near.h", "#define NEAR 1\n");
  put("elsewhere/far.h", "#include \"deep.h\"\n#define FAR 20\n");
  put("elsewhere/deep.h", "#define DEEP 300\n");
  put("inc/picked.h", "#define PICKED 4000\n");
  put("forced.h", "#define FORCED 50000\n");
  fs::create_directory_symlink(path("elsewhere"), path("inc/lib"));
  fs::copy_file(WG_SOURCE_DIR "/assets/profiles/toy.json", path("mine.json"));
  fs::create_directory(path("home/data"));
  fs::rename(path("home/.local/bin/warpglass-backend"), path("home/" + odd));
  // Like srun, it passes on only whole lines.
  put_script("home/.local/bin/queue", R"(export MARK="$1"; shift; "$@" | sed -u '')");

  const ToolResult result =
      warpglass({"report", "my $src/" + odd + ".cu", "-Iinc", "-DCHOSEN=<picked.h>", "--nvcc", "-include forced.h",
                 "--gpu", "mine.json", "--engine=cpu", "--cwd", "data", "--remote", "gpubox", "--launcher",
                 R"(queue "$HOME; it's")", "--backend", "~/" + odd, "--", odd},
                put("input", std::string(700'000, 'x')));
  ASSERT_EQ(result.status.code, 0) << result.err;
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(
      result.out,
      AllOf(testing::StartsWith(fmt::format("54321 700000 {} $HOME; it's {}\n", odd, path("home/data").string())),
            HasSubstr("Toy GPU"), HasSubstr(odd + ".cu:6")));
  EXPECT_THAT(names_in("home"), testing::UnorderedElementsAre(".local", "data", odd));
  await_tidy_server();
}

TEST_F(Ssh, OneLoginServesStepsTracesShapesSecondRunsAndConstants) {
  const fs::path header = put("size.h", "#define THREADS 64\n");
  const fs::path source = put("a.cu", R"(#include <cstdio>
#include "size.h"
__global__ void add(int* out, int n) { out[blockIdx.x * blockDim.x + threadIdx.x] += n; }
int main() {
  int* out;
  cudaMalloc(&out, 4096 * sizeof(int));
  cudaMemset(out, 0, 4096 * sizeof(int));
  int n = 0;
  for (int digit; (digit = getchar()) != EOF;) n = 10 * n + digit - '0';
  for (int i = 0; i < 2; ++i) add<<<4096 / THREADS, THREADS>>>(out, n);
})");
  Pipe typed;
  write_file(fmt::format("/proc/self/fd/{}", typed.write_end.get()), "42");
  options.inputs = {source};
  options.stdin_file = typed.path();
  const InputCopy input(options);
  typed.write_end = {};
  options = input.for_first_run(options);
  open(source);
  await_stop(1);
  EXPECT_THAT(session->build_facts().paths, ElementsAre(source, header));
  const auto stored_by = [&](std::uint64_t block) {
    return recording.launches()[0].traces.at(block).warps[0].values.back();
  };
  session->send(TraceBlock{.launch = 1, .block = 9});
  await_stop(2);
  EXPECT_EQ(stored_by(9), 42U);
  session->send(TryShape{.launch = 1, .trial = kFirstTrial, .grid = {32, 1, 1}, .block = {128, 1, 1}});
  await_stop(3);
  EXPECT_EQ(recording.trials().at(kFirstTrial).verdict->result, Result::Same);
  session->send(Resume{});
  await_stop(4);
  EXPECT_EQ(recording.stopped_at(), 2U);

  options = input.for_rerun(options);
  Rerun rerun(options, [](SessionOptions chosen) { return open_session(std::move(chosen)); });
  ASSERT_FALSE(recording.launches()[0].traces.contains(11));
  rerun.trace(recording, {.launch = 1, .block = 11});
  await([&] {
    if (const auto failure = rerun.add_traces(recording)) throw std::runtime_error(failure->reason);
    return recording.launches()[0].traces.contains(11);
  });
  EXPECT_EQ(stored_by(11), 42U);

  ConstantPlan plan{
      .options = options, .launch = 1, .kernel = "add", .constant = find_constants(recording.files(), "add").at(0)};
  plan.add_values({header, "size.h", read_file(header)}, std::array<std::int64_t, 2>{64, 96});
  std::vector<Verdict> verdicts;
  try_constant(plan, [&](const ConstantTrial& trial) { verdicts.push_back(*trial.launch.verdict); }, {});
  ASSERT_EQ(verdicts.size(), 2U);
  EXPECT_EQ(verdicts[0].result, Result::Same) << verdicts[0].message;
  EXPECT_EQ(verdicts[1].result, Result::Differs);
  EXPECT_THAT(verdicts[1].message,
              AllOf(HasSubstr("what the launch wrote"), HasSubstr("leaves 64 elements unwritten")));
  EXPECT_EQ(read_file(header), "#define THREADS 64\n");

  session->send(Cancel{});
  await_end();
  EXPECT_EQ(recording.end()->outcome, Outcome::Cancelled);
  EXPECT_EQ(clients().size(), 1U);
}

TEST_F(Ssh, AConnectionDroppedMidLaunchKeepsWhatArrivedAndLeavesNothingBehind) {
  options.engine_settings = {};
  options.program_arguments = {"endless"};
  options.record_to = path("run.wgr");
  open(WG_SOURCE_DIR "/tests/cli/programs/trouble.cu");
  follow_until([&] { return recording.launches().size() == 2; });
  ASSERT_FALSE(recording.end()) << recording.end()->message;
  const pid_t program = std::stoi(recording.output().at(0).bytes);
  ASSERT_TRUE(is_running(program));
  kill(clients().at(0), SIGKILL);
  await_end();
  EXPECT_EQ(recording.end()->outcome, Outcome::Crashed);
  EXPECT_EQ(recording.end()->message, "The link to gpubox was lost. All that had arrived is kept.");
  EXPECT_TRUE(recording.launches()[0].counts->complete);
  EXPECT_FALSE(recording.launches()[1].ended);
  await_tidy_server();
  EXPECT_FALSE(is_running(program));
  const ToolResult saved = warpglass({"report", "run.wgr"});
  EXPECT_EQ(saved.status.code, 1);
  EXPECT_THAT(saved.out + saved.err, AllOf(HasSubstr("fill"), HasSubstr("was lost")));

  // The next run connects again. This one has a launch form, and an edit that is not saved.
  options.record_to.clear();
  options.build.overlays[put("fill.cu", "not saved yet")] = kKernelOnly;
  options.build.launch.values = {{kBlockField, "2"}, {kGridField, "1"}, {"out", "2"}};
  open(path("fill.cu"));
  await_end();
  ASSERT_EQ(recording.end()->outcome, Outcome::Exited) << recording.end()->message;
  EXPECT_EQ(recording.output().at(0).bytes, "out: 7 7 (sum 14)\n");
  EXPECT_EQ(session->build_facts().form->kernel, "fill");
  EXPECT_EQ(clients().size(), 2U);
}

TEST_F(Ssh, ALoginScriptsWordsThatArriveLateAreNotTakenForTheCauseOfALoss) {
  put_script("home/late", R"(exec 3>&1; { echo 'quota: 80% used' >&2; "$@" >&3; } 2>&1 | { sleep 0.2; cat >&2; })");
  options.remote = remote::make_runner({.host = "gpubox", .launcher = {"./late"}});
  open(put("fill.cu", kKernelOnly));
  await_stop(1);
  kill(clients().at(0), SIGKILL);
  await_end();
  EXPECT_EQ(recording.end()->message, "The link to late on gpubox was lost. All that had arrived is kept.");
  await_tidy_server();
}

TEST_F(Ssh, BothEndsGiveUpALinkThatFallsSilent) {
  options.remote = remote::make_runner({.host = "gpubox", .patience = std::chrono::seconds(4)});
  open(put("fill.cu", kKernelOnly));
  await_stop(1);
  kill(session_daemon(), SIGSTOP);
  await_end();
  EXPECT_THAT(recording.end()->message, HasSubstr("was lost"));
  await_tidy_server();
  kill(session_daemon(), SIGCONT);
}

TEST_F(Ssh, ABackendThatIsMissingOrOfAnotherVersionIsExplained) {
  put("a.cu", kKernelOnly);
  const auto refusal = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"report", "a.cu", "--remote", "gpubox"});
    const ToolResult result = warpglass(words);
    EXPECT_EQ(result.status.code, 2);
    return result.err;
  };
  const ToolResult doctor = warpglass({"doctor", "--remote", "gpubox"});
  EXPECT_EQ(doctor.status.code, 0);
  EXPECT_THAT(doctor.out, AllOf(HasSubstr("CUDA 13."), HasSubstr("Through gpubox: Programs run")));

  put_script("home/old", fmt::format("echo '{}0.0.1+0'; cat", remote::kGreeting));
  EXPECT_THAT(refusal({"--backend", "~/old"}), AllOf(HasSubstr("is version 0.0.1+0"), HasSubstr("./run install")));
  put_script("home/full", "echo 'error: no such partition' >&2; exit 1");
  EXPECT_THAT(refusal({"--launcher", "./full"}), AllOf(HasSubstr("no such partition"), Not(HasSubstr("Install"))));
  fs::remove(path("home/.local/bin/warpglass-backend"));
  EXPECT_THAT(refusal({}), AllOf(HasSubstr("not found"), HasSubstr("--backend")));
  put("user_key.pub", "");
  EXPECT_THAT(refusal({}), AllOf(HasSubstr("ssh could not connect to gpubox"), HasSubstr("Permission denied")));
  for (const char* host : {"--remote=-oProxyCommand=touch hit", "--remote="})
    EXPECT_THAT(warpglass({"report", "a.cu", "--engine=cpu", host}).err, HasSubstr("--remote"));
  EXPECT_EQ(clients().size(), 5U);
}

}  // namespace
}  // namespace wg::test
