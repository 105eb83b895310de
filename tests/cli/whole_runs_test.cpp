// The commands lose nothing of a program that is long, loud, refused late or has no main function.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "app/cli/launch_folds.h"
#include "app/session/output_cap.h"
#include "core/system/encodings.h"
#include "core/system/process.h"
#include "tests/file/sample_run.h"
#include "tests/needed_tool.h"

namespace wg::test {
namespace {

using namespace app;

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kPrograms = WG_SOURCE_DIR "/tests/engines/programs/";
constexpr const char* kHoldsData = "warpglass: r.wgr holds the program's data; --no-data leaves it out.\n";
constexpr const char* kLoud = R"(#include <cstdio>
__global__ void k(int* p) { *p = 1; }
int main() {
  int* p;
  cudaMalloc(&p, 4);
  k<<<1, 1>>>(p);
  for (FILE* stream : {stdout, stderr})
    for (int i = 0; i < 20000; ++i) fprintf(stream, "%0999d\n", i);
})";

class WholeRun : public InFolder {
 protected:
  ToolResult run(std::vector<std::string> words) {
    if (!words[1].ends_with(".wgr")) words.insert(words.begin() + 2, {"--engine", "cpu"});
    return run_to_end({.executable = WG_PROGRAM, .arguments = std::move(words), .working_folder = path("")});
  }

  [[nodiscard]] json report() const { return json::parse(read_file(path("r.json"))); }
};

TEST_F(WholeRun, AllOutputPassesThroughHereAndOverALinkAndOnlyTheCopyIsCut) {
  put("loud.cu", kLoud);
  std::string expected;
  for (int i = 0; i < 20000; ++i) expected += fmt::format("{:0999}\n", i);
  for (const bool is_remote : {false, true}) {
    std::vector<std::string> words = {"record", "loud.cu", "-o", "r.wgr"};
    if (is_remote) words.insert(words.end(), {"--launcher", "env"});
    const ToolResult result = run(words);
    EXPECT_EQ(result.status.code, 0);
    EXPECT_TRUE(result.out == expected && result.err == expected + kHoldsData)
        << result.out.size() << " " << result.err.size();
    run({"report", "r.wgr", "--json", "r.json"});
    EXPECT_TRUE(report()["program"]["stdout"] == expected.substr(0, kMaxOutputBytes));
    EXPECT_NE(report()["program"]["stderr"].get<std::string>().find("first 8 MiB of stdout"), std::string::npos);
  }
}

TEST_F(WholeRun, RepeatedLaunchesAreFoldedAndThoseThatWereNotRecordedAreCounted) {
  const ToolResult result = run({"record", std::string(kPrograms) + "long_runs.cu", "-o", "r.wgr", "--", "50007"});
  EXPECT_EQ(result.status.code, 0);
  EXPECT_EQ(result.out, "50007 in 4 bytes\n");
  EXPECT_THAT(result.err, HasSubstr("ran on for 7 launches"));
  const std::string text = run({"report", "r.wgr", "--json", "r.json"}).out;
  EXPECT_THAT(text, AllOf(HasSubstr("the same in each of 256 launches: 1 to 256"),
                          HasSubstr("the same in each of 49,744 launches: 257 to 50000"),
                          HasSubstr("first 256 small launches are traced"), HasSubstr("for 7 launches")));
  EXPECT_LT(std::ranges::count(text, '\n'), 50);
  EXPECT_NE(read_file(path("r.json")).find("\"unrecorded_launches\": 7,"), std::string::npos);
}

TEST_F(WholeRun, LaunchesThatDifferAreSummedButNoNewFindingIsLeftOut) {
  put("grow.cu", R"(__global__ void fill(int* p, int n) { if (threadIdx.x < n) p[threadIdx.x] = 1; }
int main() {
  int* p;
  cudaMalloc(&p, 4 * 100);
  for (int n = 1; n <= 101; ++n) fill<<<1, n>>>(p, n);
})");
  const ToolResult result = run({"report", "grow.cu"});
  EXPECT_EQ(result.status.code, 1);
  // 8 launches of one warp, 32 of two, 32 of three and 4 of four.
  EXPECT_THAT(result.out, AllOf(HasSubstr("launch 24: fill"), Not(HasSubstr("launch 25:")),
                                HasSubstr("launches 25 to 100: fill"), HasSubstr("global store: 184 requests"),
                                HasSubstr("launch 101: fill"), HasSubstr("[out_of_bounds]")));
}

TEST_F(WholeRun, AFindingIsGivenOnceForItsKernelAndNoReportTwice) {
  put("racy.cu", R"(__global__ void add(int* p, int at) { p[at] += threadIdx.x; }
int main() {
  int* p;
  cudaMalloc(&p, 4 * 60);
  cudaMemset(p, 0, 4 * 60);
  for (int i = 0; i < 100; ++i) add<<<1, 2 + i % 60>>>(p, i % 60);
})");
  const std::string text = run({"report", "racy.cu"}).out;
  EXPECT_EQ(text.find("[race]"), text.rfind("[race]"));
  EXPECT_THAT(text, AllOf(HasSubstr("[race]\n  found in 100 launches: 1 to 100\n"), HasSubstr("as in launch 1: race"),
                          HasSubstr("each of 2 launches: 24, 84\n"), Not(HasSubstr("launch 84:")),
                          HasSubstr("launches 25 to 60, 85 to 100: add")));
}

TEST(LaunchNumbers, ShowTheirGaps) {
  const auto text = [](const std::vector<std::uint32_t>& numbers) { return cli::numbers_text(numbers); };
  EXPECT_EQ(text({2, 3, 4, 6, 7, 10, 20, 30, 40, 41}), "2 to 4, 6, 7, 10 to 40 in steps of 10, 41");
  EXPECT_EQ(text({1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196}),
            "1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, and 2 more up to 196");
}

TEST_F(WholeRun, AProgramThatIsEndedKeepsWhatItsStreamsHold) {
  put("ended.cu", R"(#include <cstdio>
#include <iostream>
#include <thread>
__global__ void spins(volatile float* p) { for (;;) *p = 1; }
__global__ void refused(float* p) { asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(p)); }
int main(int, char** argv) {
  std::ios::sync_with_stdio(false);  // It takes stdin's lock too, so it comes first.
  std::thread([] { flockfile(stdin); for (;;) std::this_thread::sleep_for(std::chrono::seconds(1)); }).detach();
  for (; ftrylockfile(stdin) == 0; std::this_thread::yield()) funlockfile(stdin);
  std::cout << "result 42\n";
  std::clog << "logged\n";
  fputs(argv[1], fopen("kept.txt", "w"));
  float* p;
  cudaMalloc(&p, 4);
  if (*argv[1] == 'r') refused<<<1, 1>>>(p);
  spins<<<1, 1>>>(p);
  cudaDeviceSynchronize();
})");
  for (const char* cause : {"refusal", "timeout"}) {
    const ToolResult result = run({"report", "ended.cu", "--timeout", "0.2", "--", cause});
    EXPECT_THAT(result.out, testing::StartsWith("result 42\n")) << cause;
    EXPECT_THAT(result.err, HasSubstr("logged\n")) << cause;
    EXPECT_EQ(read_file(path("kept.txt")), cause);
  }
}

TEST_F(WholeRun, FilesVouchForAValueOverALinkToo) {
  const ToolResult result = run({"sweep", std::string(kPrograms) + "partial_sums.cu", "--launcher", "env", "--cwd",
                                 path(""), "--constant", "THREADS=64,96", "--json", "r.json", "--", "0", "text"});
  EXPECT_THAT(read_file(path("r.json")),
              AllOf(HasSubstr("total128.txt and the exit status are the same"), HasSubstr("in total128.txt, ")))
      << result.err;
}

TEST_F(WholeRun, AProfileIsBlamedForItsOwnFaultsAndMayBeUtf16) {
  const std::string profile = read_file(WG_SOURCE_DIR "/assets/profiles/rtx3060.json");
  put("a.cu", "__global__ void k(int* p) { *p = 1; }\nint main() {}");
  put("kernel.cu", "__global__ void k(int* p) { *p = 1; }");
  put("odd.json", std::string(profile).replace(profile.find("8.6"), 3, "8.5"));
  for (const char* source : {"a.cu", "kernel.cu"}) {
    EXPECT_THAT(run({"report", source, "--gpu", "odd.json"}).err,
                AllOf(HasSubstr("profile has a \"compute_capability\""), HasSubstr("7.5, 8.0, 8.6"),
                      Not(HasSubstr("did not compile"))));
  }
  put("wide.json", encoded_like(std::string("\xFF\xFE{\0", 4), profile).value());
  EXPECT_THAT(run({"report", "kernel.cu", "--gpu", "wide.json"}).out, HasSubstr("RTX 3060"));
  put("quotes.json", "{“name”: 1}");
  const std::string refusal = run({"report", "a.cu", "--gpu", "quotes.json"}).err;
  EXPECT_THAT(refusal, HasSubstr("is not JSON"));
  EXPECT_EQ(as_utf8(refusal), refusal);
}

TEST_F(WholeRun, ALateRefusalKeepsTheLaunchesBeforeIt) {
  put("late.cu", R"(__global__ void first(float* p) { p[threadIdx.x] = 1; }
__global__ void refused(float* p) { asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(p)); }
int main(int argc, char** argv) {
  float* p;
  cudaMalloc(&p, 128);
  if (*argv[1] != '0') first<<<1, 32>>>(p);
  if (*argv[1] != '2') refused<<<1, 1>>>(p);
  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&array, &format, 64, 64, cudaArraySparse);
})");
  for (const char* which : {"1", "2"}) {
    std::filesystem::remove(path("r.wgr"));
    EXPECT_EQ(run({"record", "late.cu", "-o", "r.wgr", "--", which}).status.code, 2);
    const ToolResult result = run({"report", "r.wgr", "--json", "r.json"});
    EXPECT_EQ(result.status.code, 2);
    EXPECT_THAT(result.out, AllOf(HasSubstr("launch 1: first"), HasSubstr("4 sectors"), HasSubstr("was ended here")));
    EXPECT_THAT(result.err, HasSubstr("GPU engine"));
    EXPECT_EQ(report()["launches"].at(0)["counted"], true);
    EXPECT_EQ(report()["program"]["outcome"], "could_not_run");
  }
  put("r.wgr", "kept");
  EXPECT_EQ(run({"record", "late.cu", "-o", "r.wgr", "--", "0"}).status.code, 2);
  EXPECT_EQ(read_file(path("r.wgr")), "kept");
}

TEST_F(WholeRun, EveryCommandSaysThatALaunchWasGuessed) {
  const std::string source = std::string(kPrograms) + "doubtful_kernels.cu";
  const ToolResult result = run({"report", source, "--kernel", "border", "--json", "r.json"});
  EXPECT_EQ(result.status.code, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr("guessed this launch: block 256, grid 256"), HasSubstr("warning: ")));
  EXPECT_THAT(report()["launches"].at(0)["guess"].get<std::string>(), HasSubstr("n = 65536"));
  EXPECT_THAT(run({"record", source, "--kernel", "border", "-o", "r.wgr"}).err,
              AllOf(HasSubstr("guessed this launch"), HasSubstr("[out_of_bounds]")));
}

TEST_F(WholeRun, ATemporaryFolderThatRunsNoProgramsIsNamedAsTheCause) {
  const auto with_noexec = [&](std::vector<std::string> words) {
    const char* script = R"(mount -t tmpfs -o noexec none "$TMPDIR" && exec "$@")";
    words.insert(words.begin(), {"unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"});
    return run_to_end({.executable = "/usr/bin/env",
                       .arguments = std::move(words),
                       .environment = {{"TMPDIR", put("tmp/x", "").parent_path()}}});
  };
  WG_NEED_TOOL("a mount namespace from unshare", with_noexec({"true"}).succeeded());
  const ToolResult result = with_noexec({WG_PROGRAM, "report", put("a.cu", "int main() {}"), "--engine", "cpu"});
  EXPECT_EQ(result.status.code, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr(path("tmp").string()), HasSubstr("noexec"), HasSubstr("TMPDIR")));
}

}  // namespace
}  // namespace wg::test
