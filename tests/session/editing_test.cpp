// Constants in source text, the user's files under edits, and verdicts from a program's output.
#include <gmock/gmock.h>

#include "app/session/constants/idle_kernel.h"
#include "app/session/constants/run_verdict.h"
#include "app/session/edits/documents.h"
#include "core/file/output_file.h"
#include "core/source/constants.h"
#include "core/system/files.h"

namespace wg {
namespace {

using namespace app;

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::vector<SourceFile> kProgram = {{.name = "a.cu", .text = R"(
#define UNUSED 7
#define RADIUS (3)  // #define HIDDEN 1
#define SQUARE(x) 2
#define RATE 0.5
#define SIDE 16u
constexpr size_t kCount = 1 << 20, kHalf = kCount / 2;
enum { kBins = 1'000 };
template <int PAD> __global__ void blur(int n) { int i = RADIUS; }
int main() {
  int repeats = 5, threads = 128;
  dim3 block(SIDE, 8);
  for (int i = 0; i < repeats; ++i) other<<<i, threads>>>();
  blur<0><<<kHalf, block>>>(1);
  blur<1><<<dim3(4, 2), 64>>>(1);
})"}};

std::vector<std::string> constants_for(const char* kernel, const std::vector<std::string>& defines = {}) {
  std::vector<std::string> texts;
  for (const Constant& constant : find_constants(kProgram, kernel, defines))
    texts.push_back(constant.name + "=" + std::to_string(constant.value) + (constant.role == Role::Other ? "" : "!"));
  return texts;
}

TEST(Constants, ThoseThatFeedTheLaunchComeFirst) {
  EXPECT_THAT(constants_for("blur<0>"),
              ElementsAre("SIDE=16!", "block.y=8!", "PAD=0!", "kCount=1048576!", "RADIUS=3!", "UNUSED=7", "kBins=1000",
                          "threads=128", "PAD=1", "blur.grid.x=4", "blur.grid.y=2", "blur.block=64"));
  EXPECT_EQ(constants_for("other").front(), "threads=128!");
  EXPECT_EQ(constants_for("blur<1>").front(), "blur.block=64!");
  EXPECT_EQ(constants_for("blur<0>", {"SIDE=4"}).front(), "block.y=8!");
}

TEST(Constants, AValueIsReplacedWhereItStandsAndKeepsItsType) {
  const std::vector<Constant> constants = find_constants(kProgram, "blur<0>");
  EXPECT_THAT(with_value(kProgram[0].text, constants[0], 32), HasSubstr("#define SIDE 32u\n"));
  EXPECT_THAT(with_value(kProgram[0].text, constants[3], 64), HasSubstr("kCount = 64, kHalf"));
  EXPECT_THAT(values_to_try(constants[0], {16, 8, 1}), ElementsAre(4, 8, 16, 32));
  EXPECT_EQ(evaluate(words_of("2 + 3 * (10 - 4 - 2) << 1")), 28);
  for (const char* text : {"", "1 / 0", "1 << 63", "4611686018427387904 * 2", "1.5", "n", "(1", "1 < 2"})
    EXPECT_EQ(evaluate(words_of(text)), std::nullopt) << text;
}

TEST(Constants, AMacroThatComputesWithoutBracketsIsMarked) {
  const std::vector<SourceFile> files = {
      {.text = "#define A 2*3\n#define B (2*3)\n#define C (2)*(3)\n#define D -6\nconst int e = 2*3;"}};
  std::string marked;
  for (const Constant& constant : find_constants(files, "")) marked += constant.lacks_brackets ? constant.name : "";
  EXPECT_EQ(marked, "AC");
}

TEST(Constants, HalfTypedCodeIsReadWithoutHarm) {
  const std::string& whole = kProgram[0].text;
  for (std::size_t length = 0; length < whole.size(); ++length) {
    for (const std::string& text : {whole.substr(0, length), whole.substr(length)}) {
      const std::vector<SourceFile> files = {{.text = text}};
      for (const Constant& constant : find_constants(files, "blur<0>"))
        EXPECT_EQ(evaluate(words_of(text.substr(constant.offset, constant.bytes))), constant.value);
    }
  }
}

class Documents : public testing::Test {
 protected:
  Document open(const std::string& bytes) {
    write_file(path, bytes);
    return {path, "a.cu", bytes};
  }

  TempFolder folder;
  std::filesystem::path path = folder.path() / "a.cu";
};

TEST_F(Documents, SavingKeepsLineEndsBomAndEncoding) {
  const std::vector<std::pair<std::string, std::string>> files = {
      {"\xEF\xBB\xBF\xC3\xA9\r\nbb\r\n", "\xEF\xBB\xBF\xC3\xA9\r\nx\r\nbb\r\n"},
      {"\xE9\nbb", "\xE9\nx\nbb"},
      {"aa\r\nbb\ncc\r", "aa\r\nx\r\nbb\ncc\r"},
      {"\xFF\xFE\xE9\0\r\0\n\0"s, "\xFF\xFE\xE9\0\r\0\n\0x\0\r\0\n\0"s},
      {"\xFE\xFF\0\xE9\0\n"s, "\xFE\xFF\0\xE9\0\n\0x\0\n"s}};
  for (const auto& [before, after] : files) {
    Document document = open(before);
    std::string text = document.text();
    document.set_text(text.insert(text.find('\n') + 1, "x\n"));
    EXPECT_EQ(read_file(path), before);
    document.save();
    EXPECT_EQ(read_file(path), after);
    EXPECT_FALSE(document.is_unsaved());
  }
}

TEST_F(Documents, ASaveThatCannotBeMadeLeavesTheFileAndTheEdits) {
  Document document = open("// caf\xE9\n");
  document.set_text("// 5 €\n");
  EXPECT_THAT([&] { document.save(); }, testing::ThrowsMessage<SaveError>(HasSubstr("encoding")));
  EXPECT_EQ(read_file(path), "// caf\xE9\n");

  document.set_text("mine\n");
  write_file(path, "theirs\n");
  EXPECT_THAT([&] { document.save(); }, testing::ThrowsMessage<SaveError>(HasSubstr("changed on disk")));
  EXPECT_EQ(read_file(path), "theirs\n");
  EXPECT_EQ(document.text(), "mine\n");
  document.keep_edits();
  document.save();
  EXPECT_EQ(read_file(path), "mine\n");
}

ObservedRun printing(std::uint32_t threads, std::string output, int exit_code = 0) {
  ObservedRun run{.number = 1, .output = std::move(output), .value = threads};
  run.recording.apply(Device{.sm_count = 1});
  run.recording.apply(Kernel());
  LaunchBegin begin;
  begin.launch = 1;
  begin.grid = {4096 / threads, 1, 1};
  begin.block = {threads, 1, 1};
  run.recording.apply(std::move(begin));
  run.recording.apply(RunEnd{.exit_code = exit_code});
  return run;
}

/// `idle` is what the program prints if its launch does nothing.
Result judged(const char* own, const char* tried, int exit_code = 0, const char* idle = "sum 0\n") {
  const ObservedRun idle_run = printing(256, idle);
  return judge_run(printing(256, own), printing(128, tried, exit_code), {.idle = [&] { return &idle_run; }}).result;
}

/// For a program whose output is the same whether or not its launch does anything.
Result judged_blindly(const char* own, const char* tried) { return judged(own, tried, 0, own); }

TEST(OutputVerdict, TimingsAndLaunchSizesAreNoResults) {
  EXPECT_EQ(judged("16 blocks of 256\nsum 7\ntook 1.25 ms\n", "32 blocks of 128\nsum 7\ntook 11.5 ms\n"), Result::Same);
  EXPECT_EQ(judged("sum 1000.001\n", "sum 1000.002\n"), Result::Reordered);
  EXPECT_EQ(judged("sum 7\n", "sum 8\n"), Result::Differs);
  EXPECT_EQ(judged("sum 256\n", "sum 128\n"), Result::Differs);
  EXPECT_EQ(judged("ok\nsum 7 in 1.25 ms\n", "ok\nsum 8 in 2.5 ms\n"), Result::Differs);
  EXPECT_EQ(judged("sum 7\n", "sum 7\nMISMATCH\n"), Result::Differs);
  EXPECT_EQ(judged_blindly("took 1.25 ms\n", "took 1.25 ms\n"), Result::Differs);
  EXPECT_EQ(judged_blindly("16 blocks of 256\n", "32 blocks of 128\n"), Result::Differs);
  EXPECT_EQ(judged("sum 7\n", "sum 7\n", 1), Result::Failed);
}

TEST(OutputVerdict, OnlyAResultVouchesForAValue) {
  EXPECT_EQ(judged_blindly("Kernel 1: 0.52 ms\n", "Kernel 1: 0.11 ms\n"), Result::Differs);
  EXPECT_EQ(judged_blindly("Device 0: H100\n", "Device 0: H100\n"), Result::Differs);
  EXPECT_EQ(judged("ok\n0.5 ms elapsed, errors: 0\n", "ok\n0.5 ms elapsed, errors: 17\n"), Result::Differs);
  EXPECT_EQ(judged("Time (ms): 1.5\nTiled matmul: PASSED\n", "Time (ms): 2.5\nTiled matmul: PASSED\n"), Result::Same);
  EXPECT_EQ(judged("Warp shuffle sum = 523776\n", "Warp shuffle sum = 523776\n"), Result::Same);
  EXPECT_EQ(judged_blindly("first 83\nPASSED\n", "first 83\nPASSED\n"), Result::Differs);
  EXPECT_EQ(judged("took 2 ms\n", "took 2 ms\n", 0, "took 0.1 ms\n"), Result::Differs);
  EXPECT_EQ(judge_run(printing(256, "sum 7\n"), printing(128, "sum 7\n"), {.idle = [] { return nullptr; }}).result,
            Result::Differs);
}

TEST(IdleKernel, OnlyTheBodiesOfTheLaunchsKernelGetTheWayOut) {
  Kernel kernel;
  kernel.name = "course::sum<int>";
  LaunchBegin begin;
  begin.grid = {4, 1, 1};
  begin.block = {8, 2, 1};
  const std::string way_out =
      " if (gridDim.x == 4 && gridDim.y == 1 && gridDim.z == 1 && blockDim.x == 8 && blockDim.y == 2 && blockDim.z == "
      "1) return;";
  const auto text = [](const std::string& start) {
    return "__global__ void sum(P p = {}) {" + start + " a(); }\n__global__ void m() {}\n__global__ void sum() {" +
           start + "}";
  };
  EXPECT_EQ(with_idle_kernel(text(""), kernel, begin), text(way_out));
  EXPECT_EQ(with_idle_kernel("KERNEL(sum) {}", kernel, begin), std::nullopt);
}

}  // namespace
}  // namespace wg
