// Steps through real programs on the CPU engine, in the real frame code.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <fstream>
#include <map>
#include <random>

#include "core/explain/wording.h"
#include "core/system/temp_folder.h"
#include "core/text/regex.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Stepping : public testing::Test {
 protected:
  [[nodiscard]] SessionOptions program(const std::string& path) const {
    SessionOptions options{
        .inputs = {WG_SOURCE_DIR "/" + path}, .engine = EngineChoice::Cpu, .stdin_file = "/dev/null"};
    options.build.cache_folder = folder.path() / "cache";
    return options;
  }

  /// As the examples fill their arrays.
  static std::vector<int> pattern(std::size_t count, unsigned modulus) {
    std::vector<int> values(count);
    unsigned state = 12345;
    for (int& value : values) value = static_cast<int>(((state = state * 1664525 + 1013904223) >> 16) % modulus);
    return values;
  }

  static void run_to_launch(Driver& driver, int launch) {
    driver.wait_for("Stopped at launch");
    if (driver.workbench().navigator().view() == View::Map) driver.study_costs();
    for (const char digit : std::to_string(launch)) driver.press(static_cast<ImGuiKey>(ImGuiKey_0 + (digit - '0')));
    driver.press(ImGuiKey_Enter);
    driver.wait_for(fmt::format("Stopped at launch {} ", launch));
  }

  TempFolder folder;
};

TEST_F(Stepping, AValueOfTheTileLeadsBackToItsThreadAndElement) {
  for (const auto& [width, height] : kSizes) {
    Driver driver(program("assets/examples/transpose.cu"), width, height);
    run_to_launch(driver, 2);
    EXPECT_THAT(driver.screen_with("Launches"),
                AllOf(HasSubstr("allocate in, out · copy in, out to GPU"), HasSubstr("copy out to host")));
    driver.click_tooltip("Block (3, 1) on SM",
                         Rect{driver.place_of("Grid").x, driver.place_of("Grid").y + 110, 120, 50});
    driver.wait_for("reads in[32][103]");
    driver.look("transpose-gpu");

    driver.press(ImGuiKey_B);
    driver.press(ImGuiKey_DownArrow, 5);
    driver.click(driver.place_of("20", {0, 0, 100, 1080}).center());
    driver.frame(3);
    EXPECT_THAT(driver.screen(),
                AllOf(HasSubstr("block (3, 1)  ›  warp 5  ›  lane 7"), HasSubstr("32 wavefronts 1 would do")));
    driver.press(ImGuiKey_Comma, 7);
    for (int lane = 0; lane < 32; ++lane) {
      EXPECT_THAT(driver.screen(),
                  HasSubstr(fmt::format("reads tile[{}][5] at byte {} ", lane, grouped(20 + 128 * lane))));
      driver.press(ImGuiKey_Period);
    }
    driver.press(ImGuiKey_Comma, 24);
    const int value = pattern(512 * 512, 1000)[39 * 512 + 101];
    EXPECT_THAT(driver.screen(),
                HasSubstr(fmt::format("value {} written by thread (5, 7), line 16 copied from in[39][101]", value)));
    driver.look("transpose-block");

    driver.press(ImGuiKey_I);
    EXPECT_THAT(driver.screen(),
                AllOf(HasSubstr("ld.global.f32"), HasSubstr("LDG.E"), HasSubstr("ld.shared.f32 becomes LDS.")));
    driver.look("transpose-code");

    driver.press(ImGuiKey_B);
    driver.click("tile[7][5]");
    EXPECT_THAT(driver.screen(),
                AllOf(HasSubstr(fmt::format("line 16 writes {} thread (5, 7) copy of in[39][101]", value)),
                      HasSubstr(fmt::format("line 20 reads {} thread (7, 5) now", value))));
    driver.look("transpose-history");
    driver.click(fmt::format("writes {}", value));
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("warp 7  ›  lane 5"), HasSubstr("now line 20 reads")));
    driver.press(ImGuiKey_LeftArrow);
    EXPECT_THAT(driver.screen(), HasSubstr("tile[7][5] unwritten"));
    driver.click("in[39][101]");
    driver.click("Zoom in");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("global float[512 × 512], as it is indexed"),
                                       HasSubstr(fmt::format("in[39][101] {} History", value))));
    driver.look("transpose-zoom");
    driver.click("×2");
    EXPECT_THAT(driver.screen(), HasSubstr("in[19][613]"));
    driver.click("÷2");
    driver.click(driver.place_of("Block", {900, 150, 540, 150}).center());
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("block (3, 1)"), HasSubstr("Only traced blocks are known")));
    driver.look("transpose-owners");
  }
}

TEST_F(Stepping, ReductionsDifferInTheirLanesAndShowRightSumsAtEachBarrier) {
  const std::vector<int> input = pattern(65536, 7);
  for (const auto& [width, height] : kSizes) {
    Driver driver(program("assets/examples/reduce.cu"), width, height);
    for (const bool divergent : {true, false}) {
      const std::string name = divergent ? "reduce-divergent" : "reduce-sequential";
      run_to_launch(driver, divergent ? 1 : 3);
      driver.press(ImGuiKey_A);
      driver.press(ImGuiKey_Home);
      ASSERT_THAT(driver.screen(), HasSubstr("block 128 "));
      std::vector<int> sums(input.begin() + 128 * 256, input.begin() + 129 * 256);
      std::string levels;
      for (int level = 0; level <= 8; ++level) {
        const int lanes = 256 >> level;
        for (int i = 0; level > 0 && i < lanes; ++i) {
          if (divergent) {
            sums[i << level] += sums[(i << level) + (1 << (level - 1))];
          } else {
            sums[i] += sums[i + lanes];
          }
        }
        const std::string warps = counted(divergent ? std::min(8, lanes) : (lanes + 31) / 32, "warp");
        levels += fmt::format("{} {} in {} ", level == 0 ? "at the start" : fmt::format("after barrier {}", level),
                              counted(lanes, "lane"), warps);
        driver.press(ImGuiKey_RightArrow, 1, ImGuiMod_Ctrl);
        EXPECT_THAT(driver.screen(), AllOf(HasSubstr(fmt::format(" {} ", fmt::join(sums, " "))),
                                           HasSubstr(fmt::format("{} at work in {}", lanes, warps))))
            << name << " at barrier " << level + 1;
        if (level == 2) driver.look(name + "-sums");
      }
      driver.press(ImGuiKey_LeftArrow, 8, ImGuiMod_Ctrl);
      driver.press(ImGuiKey_W);
      driver.press(ImGuiKey_RightArrow, 2, ImGuiMod_Shift);
      EXPECT_THAT(driver.screen(), HasSubstr(levels));
      EXPECT_EQ(driver.screen().find("16 true, 16 false") != std::string::npos, divergent);
      EXPECT_EQ(driver.screen().find("rejoin") != std::string::npos, divergent);
      driver.look(name + "-lanes");
    }
    driver.press(ImGuiKey_B);
    driver.press(ImGuiKey_RightArrow, 1, ImGuiMod_Shift);
    EXPECT_THAT(driver.screen(), HasSubstr("Barrier 2 is shut"));
    driver.look("reduce-barrier");
    driver.press(ImGuiKey_RightArrow, 1, ImGuiMod_Ctrl);
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Barrier 2 is open"), HasSubstr("Through 8 of 8 warps")));
  }
}

TEST_F(Stepping, TheMemoryViewCountsSharedInstancesAndPicksOutTheHalo) {
  for (const auto& [width, height] : kSizes) {
    Driver driver(program("assets/examples/convolve.cu"), width, height);
    run_to_launch(driver, 2);
    driver.press(ImGuiKey_M);
    driver.press(ImGuiKey_Home);
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Simulated H100"), HasSubstr("520 B a block 520 B window"),
                                       HasSubstr("8,000 instances at most 2,112 at once 2,112 alive now")));
    EXPECT_THAT(driver.screen_with("Launches"), HasSubstr("copy weights, in, out to GPU"));
    driver.hide_details();
    driver.press(ImGuiKey_PageDown, 1);
    driver.look("convolve-memory");
    driver.press(ImGuiKey_PageDown, 2);
    EXPECT_THAT(driver.screen(), Not(HasSubstr(" then ")));
    driver.press(ImGuiKey_PageDown);
    EXPECT_THAT(driver.screen(), HasSubstr("at most 2,112 at once 0 alive now"));
    driver.press(ImGuiKey_PageUp, 3);

    for (const int thread : {0, 1}) {
      driver.click("Threads 0, 1 do more, on line 19");
      driver.press(ImGuiKey_A);
      driver.click(driver.place_of("19", {0, 0, 100, 1080}).center());
      driver.press(ImGuiKey_RightArrow, 2);
      EXPECT_THAT(driver.screen_with("Costs"),
                  HasSubstr(fmt::format("threadIdx {} writes window[{}]", thread, 128 + thread)));
      driver.look("convolve-halo");
      driver.press(ImGuiKey_M);
    }
  }
}

TEST_F(Stepping, APrivateArrayLivesInRegistersOrInDeviceMemory) {
  for (const auto& [width, height] : kSizes) {
    Driver driver(program("assets/examples/private_array.cu"), width, height);
    run_to_launch(driver, 1);
    driver.hide_details();
    driver.press(ImGuiKey_M);
    EXPECT_THAT(driver.screen(),
                HasSubstr("Local only its thread sees it none Everything fits in registers. no traffic"));
    EXPECT_EQ(driver.pixels_of(Theme().local, {620, 60, 1300, 740}), 0);
    driver.look("private-registers");
    run_to_launch(driver, 2);
    // Each of the 256 warps stores 64 times, and loads once.
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("256 B a thread 256 B counts"),
                                       HasSubstr("cached device memory. 16,640 requests 8,192 instances"),
                                       HasSubstr("Shared its block's threads see it none")));
    EXPECT_GT(driver.pixels_of(Theme().local, {620, 740, 1300, 60}), 2000) << "its box in device memory";
    driver.look("private-local");
    driver.press(ImGuiKey_A);
    driver.press(ImGuiKey_End);
    EXPECT_THAT(driver.screen(), HasSubstr("counts local int[64] in each thread"));
    driver.look("private-array");
  }
}

TEST_F(Stepping, AnyWayToAnEventShowsWhatPlayingStraightThereDoes) {
  Driver driver(program("assets/examples/reduce.cu"), 1280, 720);
  run_to_launch(driver, 1);
  for (const ImGuiKey key : {ImGuiKey_A, ImGuiKey_F, ImGuiKey_Home, ImGuiKey_Space}) driver.press(key);
  driver.show_details("Time");
  const Regex counter("event ([0-9]+) of ([0-9]+)");
  std::size_t total = 0;
  const auto event = [&] {
    const std::string text = driver.screen({0, 1000, 1920, 80});
    const Regex::Groups match = counter.find(text).value();
    total = std::stoul(match[2]);
    return std::stoul(match[1]);
  };
  const Rect views{540, 0, 900, 1000};
  std::map<std::size_t, std::string> straight;
  while (straight.emplace(event(), driver.screen(views)).second || straight.size() < 2) driver.frame(1);
  ASSERT_GE(straight.size(), total);

  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::set<std::size_t> visited;
  for (int move = 0; move < 300; ++move) {
    const ImGuiKey arrow = random() % 2 == 0 ? ImGuiKey_LeftArrow : ImGuiKey_RightArrow;
    const unsigned kind = random() % 6;
    if (kind < 3) driver.press(arrow, 1, std::array{ImGuiMod_None, ImGuiMod_Shift, ImGuiMod_Ctrl}[kind]);
    if (kind == 3) driver.click(Point{1560 + static_cast<float>(random() % 330), 620});
    if (kind == 4) driver.click(driver.place_of(std::to_string(8 + random() % 3), {0, 100, 100, 880}).center());
    if (kind == 5) {
      for (const ImGuiKey key : {ImGuiKey_G, arrow, ImGuiKey_A}) driver.press(key);
    }
    visited.insert(event());
    ASSERT_EQ(driver.screen(views), straight.at(event())) << "after move " << move << " of kind " << kind;
  }
  EXPECT_GT(visited.size(), 50);
}

TEST_F(Stepping, FoldsRepeatsBreaksAtAKernelAndTracesAFinishedLaunchInAnotherRun) {
  SessionOptions options = program("tests/ui/programs/repeats.cu");
  options.stdin_file = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(options.stdin_file.c_str(), 0600), 0);
  Driver driver(options, 1920, 1080);
  std::ofstream(options.stdin_file) << "3\n";
  driver.wait_for("Stopped at launch 1 ");
  driver.press(ImGuiKey_G);
  const Rect kernel_line = driver.place_of("13", {0, 0, 100, 1080});
  driver.click(Point{kernel_line.x - 20, kernel_line.center().y});
  driver.click("Run to breakpoint");
  driver.wait_for("Stopped at launch 21 ");
  EXPECT_THAT(driver.screen_with("Launches"),
              AllOf(HasSubstr("scale  ×20"), HasSubstr("among them: 19 copies to host"), HasSubstr("fill bins")));

  driver.press(ImGuiKey_I);
  driver.click(driver.place_of("18", {0, 0, 100, 1080}).center());
  EXPECT_THAT(driver.screen(), HasSubstr("fused 4 accesses of the PTX into one LDS.128"));
  driver.look("fused-code");
  driver.press(ImGuiKey_B);
  driver.press(ImGuiKey_RightArrow, 1, ImGuiMod_Shift);
  driver.show_details();
  EXPECT_THAT(driver.screen(), HasSubstr("takes from lane 3"));
  driver.look("shuffle");
  driver.press(ImGuiKey_RightArrow, 1, ImGuiMod_Shift);
  driver.frame(0.7);
  EXPECT_THAT(driver.screen(), HasSubstr("Turn 4 of 7"));
  driver.look("atomics");

  driver.press(ImGuiKey_R);
  driver.wait_for("The program has finished");
  EXPECT_THAT(driver.screen_with("Launches"), HasSubstr("1,000 copies to host · 1 free"));
  driver.press(ImGuiKey_P, 3);
  driver.click("Trace it");
  driver.wait_for("reads data[7]");
  driver.press(ImGuiKey_RightBracket);
  driver.press(ImGuiKey_Comma);
  driver.wait_for("reads data[70] at byte 280 value 51 ");
  EXPECT_THAT(driver.screen_with("Output"),
              AllOf(HasSubstr("18: scale<<<"), HasSubstr("exit status 0 Simulated"), HasSubstr("factor 3")));
  driver.look("rerun");
}

TEST_F(Stepping, RefusesTheTraceOfARunWithOtherInputsAndOffersDebug) {
  SessionOptions options = program("tests/ui/programs/repeats.cu");
  options.stdin_file = folder.path() / "input";
  options.program_arguments = {"varying"};
  std::ofstream(options.stdin_file) << "3\n";
  Driver driver(options, 1280, 720);
  run_to_launch(driver, 2);
  for (const ImGuiKey key : {ImGuiKey_P, ImGuiKey_B, ImGuiKey_RightBracket}) driver.press(key);
  driver.wait_for("the program gave this launch other inputs");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Go to traced block 36"), HasSubstr("Use --debug Optimised away")));
  driver.look("other-inputs");

  driver.press(ImGuiKey_N);
  driver.click("Use --debug");
  driver.wait_for("Divergent: 144 of 144 branches");
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Stopped at launch 2 "), Not(HasSubstr("The optimiser removed"))));
  driver.press(ImGuiKey_I);
  driver.look("debug-code");
}

}  // namespace
}  // namespace wg
