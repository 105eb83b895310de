// Drags, sweeps and compares in the real frame code: real programs on the CPU engine, and made-up trials for times.
#include <fstream>

#include "core/system/temp_folder.h"
#include "tests/ui/driver.h"
#include "tests/viz/sample_trials.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Works in a folder of its own, since the window saves into the current one.
class SizingUi : public testing::Test {
 protected:
  SizingUi() { std::filesystem::current_path(folder.path()); }
  ~SizingUi() override { std::filesystem::current_path(before); }

  [[nodiscard]] SessionOptions example(const std::string& name) const {
    SessionOptions options{
        .inputs = {WG_SOURCE_DIR "/assets/examples/" + name}, .engine = EngineChoice::Cpu, .stdin_file = "/dev/null"};
    options.build.cache_folder = folder.path() / "cache";
    return options;
  }

  /// A place in the field of threads, as parts of its width and height.
  static Point in_field(const Driver& driver, float across, float down) {
    const Rect last_warp = driver.place_of("Last warp");
    const float top = driver.place_of("Follows").center().y + size::kControl / 2 + size::kTight + size::kHeading;
    const float right = driver.place_of("z", {0, top, 1920, 400}).x - 40;
    return {std::lerp(last_warp.x, right, across), std::lerp(top, last_warp.y - size::kGap - 4, down)};
  }

  std::filesystem::path before = std::filesystem::current_path();
  TempFolder folder;
};

TEST_F(SizingUi, DragsSweepsSavesAndOpensAPoint) {
  {
    Driver driver(example("saxpy.cu"), 1920, 1080);
    driver.wait_for("Stopped at launch 1 ");
    driver.click("Sizing");
    driver.look("sizing-own-calm");
    driver.show_details();
    driver.look("sizing-own");
    driver.drag(in_field(driver, 1, 8 / 36.0F), in_field(driver, 1, 3 / 36.0F));
    EXPECT_THAT(driver.screen(),
                AllOf(HasSubstr("96 threads in 3 warps"), HasSubstr("21 blocks, calculated"), HasSubstr("x 1,043")));
    driver.wait_for("own same ");
    driver.press(ImGuiKey_RightArrow, 1, ImGuiMod_Shift);
    EXPECT_THAT(driver.screen(), HasSubstr("31 idle lanes"));

    driver.click("Sweep");
    driver.wait_for("Outputs: 32 same. Likely best");
    driver.look("sizing-sweep-1d");
    driver.hide_details();
    driver.drag(in_field(driver, 1, 0.1F), in_field(driver, 1, 35 / 36.0F));
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("1,120 where 1,024 is the most: 96 too many"),
                                       HasSubstr("cannot span SMs"), HasSubstr("Costs of another shape")));
    driver.look("sizing-impossible");

    const Rect plot = driver.place_of("Sectors");
    driver.click_tooltip("128 threads: same", {plot.x + 40, plot.y + 70, 160, 1});
    driver.study_costs();
    driver.wait_for("room for 16 blocks each");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Trial with 128 threads: same"), HasSubstr("<<<782, 128>>>")));
    driver.look("sizing-trial-open");
    driver.press(ImGuiKey_RightBracket);
    driver.wait_for("reads x[135]");
    driver.click("Back to the program's launch");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("<<<391, 256>>>"), Not(HasSubstr("Trial with"))));

    driver.press(ImGuiKey_S);
    for (const auto& [button, file] :
         {std::pair{"CSV", "saxpy-sweep1.csv"}, {"CSV", "saxpy-sweep1-2.csv"}, {"JSON", "saxpy-sweep1.json"}}) {
      driver.click(button);
      driver.wait_for(std::string("Saved ") + file);
    }
    driver.click("More");
    driver.click("Save recording");
    driver.wait_for("Saved saxpy.wgr");
  }
  std::ifstream csv("saxpy-sweep1.csv");
  EXPECT_EQ(std::count(std::istreambuf_iterator<char>(csv), {}, '\n'), 33);

  Driver driver(SessionOptions{.inputs = {"saxpy.wgr"}}, 1280, 720);
  driver.press(ImGuiKey_S);
  while (!driver.workbench().end()) driver.frame();
  driver.show_details();
  // The sweep, and the 97 threads that were tried by hand.
  EXPECT_THAT(driver.screen(), HasSubstr("33 same"));
  driver.drag(in_field(driver, 1, 0.2F), in_field(driver, 0.75F, 12 / 36.0F));
  EXPECT_THAT(driver.screen(),
              AllOf(HasSubstr("384 threads"), HasSubstr("5 blocks, calculated"), HasSubstr("own same ")));
  driver.look("sizing-recording");
}

TEST_F(SizingUi, MarksWrongShapesAndComparesAlsoOnceALaunchIsOver) {
  for (const auto& [width, height] : kSizes) {
    Driver driver(example("transpose.cu"), width, height);
    driver.wait_for("Stopped at launch 1 ");
    driver.study_costs();
    driver.press(ImGuiKey_D);
    EXPECT_THAT(driver.screen(), HasSubstr("Nothing to compare with yet"));
    driver.press(ImGuiKey_N);
    driver.wait_for("Stopped at launch 2 ");
    driver.frame(3);
    EXPECT_THAT(driver.screen(),
                AllOf(HasSubstr("Global stores: naive needs 8× the sectors of tiled<0>, 32 a request against 4."),
                      HasSubstr("Shared loads: only tiled<0> has them, at 32 wavefronts a request."),
                      HasSubstr("Global stores, sectors 262,144 32,768")));
    driver.look("compare-launches");
    driver.click("Requests");
    driver.press(ImGuiKey_C);
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("No shared load to match"), HasSubstr("32 wavefronts 1 would do")));
    driver.press(ImGuiKey_RightArrow);
    driver.frame(10);
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("32 sectors 4 would do"), HasSubstr("4 sectors the fewest possible")));
    driver.look("compare-requests");
    driver.press(ImGuiKey_V);

    driver.press(ImGuiKey_P);
    driver.press(ImGuiKey_S);
    driver.drag(in_field(driver, 0.5F, 0.9F), in_field(driver, 16 / 66.0F, 16 / 36.0F));
    driver.wait_for("own failed ");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("16 × 16 threads"), HasSubstr("out of bounds")));
    driver.look("sizing-failed");
    driver.press(ImGuiKey_LeftArrow, 1, ImGuiMod_Ctrl);
    driver.press(ImGuiKey_UpArrow, 1, ImGuiMod_Ctrl);
    driver.wait_for("own differs ");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("not written 196,608 elements"), HasSubstr("out[0][16] unwritten")));
    driver.look("sizing-differs");
    driver.press(ImGuiKey_D);
    driver.frame();
    EXPECT_THAT(driver.screen(), HasSubstr("Shape 16 × 16 is wrong"));
    driver.look("compare-trial");
    driver.hide_details();
    driver.click("Arrays");
    driver.wait_for("not written");
    EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Shape 16 × 16 is wrong"), HasSubstr("not written")));
    driver.look("compare-arrays");
    driver.show_details();
    driver.press(ImGuiKey_B);
    driver.press(ImGuiKey_RightBracket);
    driver.wait_for("reads in[0][39]");
  }
}

TEST_F(SizingUi, PlotsTimesAndCalculatesOccupancy) {
  for (const auto& [width, height] : kSizes) {
    for (const std::uint32_t rows : {1U, 16U}) {
      Driver driver(true, width, height);
      driver.study_costs();
      driver.feed(sample::stopped_run({40, rows, 1}, {256 / rows, rows, 1}, 40));
      driver.press(ImGuiKey_X);
      while (!driver.script.commands.empty()) {
        const TryShape shape = std::get<TryShape>(std::exchange(driver.script.commands, {}).front());
        const bool is_wrong = shape.block.volume() == 32;
        const double time_us =
            50 + 20 * std::abs(std::log2(shape.block.volume() / 128.0)) + 4 * std::log2(shape.block.y);
        driver.feed(sample::answer(shape, is_wrong ? 1 : time_us, is_wrong ? Result::Differs : Result::Same));
      }
      EXPECT_THAT(driver.screen(),
                  AllOf(HasSubstr("Fastest correct: 128 threads, 50.0 µs"), HasSubstr("CUDA suggests 1,024")));
      driver.press(ImGuiKey_LeftArrow);
      EXPECT_THAT(driver.screen(), HasSubstr("as fast as the program's own"));
      driver.look(rows == 1 ? "sizing-timed-1d" : "sizing-timed-2d");
      if (rows != 1) continue;

      driver.press(ImGuiKey_LeftArrow, 6);
      EXPECT_THAT(driver.screen(),
                  AllOf(HasSubstr("own differs"), Not(HasSubstr("Kernel time")), Not(HasSubstr("as fast"))));
      EXPECT_TRUE(driver.script.commands.empty()) << "the sweep has brought its details";
      driver.press(ImGuiKey_RightArrow, 1, ImGuiMod_Shift);
      EXPECT_THAT(driver.screen(), AllOf(HasSubstr("trying…"), HasSubstr("Costs of another shape")));
      driver.look("sizing-waiting");
      for (const std::uint32_t value : {8, 16, 32}) {
        driver.feed(sample::answer(
            {.trial = kFirstTrial + (1U << 30) + value, .grid = {9, 1, 1}, .block = {value * value, 1, 1}},
            800.0 / value, Result::Same, {.of_launch = 1, .constant = "TILE", .value = value}));
      }
      const Rect plot = driver.place_of("Time");
      driver.click_tooltip("TILE = 16: same", {plot.x + 200, plot.y + 100, 120, 1});
      EXPECT_THAT(driver.screen(), AllOf(HasSubstr("Fastest correct: TILE = 32"), HasSubstr("TILE = 16 in 8 warps")));
      driver.look("sizing-constant");

      driver.press(ImGuiKey_Escape);
      driver.click("Occupancy calculator");
      EXPECT_THAT(driver.screen(), HasSubstr("75% theoretical occupancy: one SM holds 6 blocks, limited by registers"));
      driver.look("occupancy");
      driver.press(ImGuiKey_DownArrow, 3);
      EXPECT_THAT(driver.screen(), HasSubstr("50% theoretical occupancy"));
      driver.click("T4");
      EXPECT_THAT(driver.screen(), HasSubstr("100% theoretical occupancy: one SM holds 4 blocks"));
      const Rect shared = driver.place_of("Shared memory a block");
      driver.drag({shared.x + 100, shared.y + 150}, {shared.x + 300, shared.y + 150});
      EXPECT_THAT(driver.screen(), HasSubstr("one SM holds 1 block, limited by shared memory"));
      driver.look("occupancy-t4");
    }
  }
}

}  // namespace
}  // namespace wg
