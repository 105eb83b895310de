// The Map's Grid and Cube, drawn from real runs of programs/map.cu.
#include <fmt/format.h>
#include <chrono>
#include <thread>

#include <set>

#include "tests/ui/map_window.h"
#include "viz/model/map/map_now.h"
#include "viz/model/map/map_subject.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::array<std::pair<int, int>, 2> kHalls{{{1366, 768}, {1920, 1080}}};

/// The home array's cells that hold a value at the cursor, and that are not zero.
int cells_with_a_value(MapWindow& window) {
  const MapNow now(window.navigator(), nullptr);
  const Patch& patch = now.home()->patches.front();
  int count = 0;
  for (std::uint64_t index = 0; index < patch.cells.window.count(); ++index) {
    const CellLook look = now.look(*now.home(), patch.spot_of(index));
    count += look.fill == CellLook::Fill::Value && std::ranges::max(look.bytes) > 0 ? 1 : 0;
  }
  return count;
}

TEST(MapGrid, ShowsEveryThreadIndexGuardAndValueAtBlackboardSizes) {
  const Recording run = run_with_data("map.cu", {"blackboard"});
  for (const auto& [width, height] : kHalls) {
    MapWindow window(run, width, height);
    EXPECT_THAT(window.stage(), HasSubstr("12 threads cover 10 elements, so 2 stop at the if"));
    EXPECT_EQ(window.row_of("blockIdx.x"), "blockIdx.x 0 1 2 ");
    EXPECT_EQ(window.row_of("threadIdx.x"), "threadIdx.x 0 1 2 3 0 1 2 3 0 1 2 3 ");
    EXPECT_EQ(window.row_of("i"), "i 0 1 2 3 4 5 6 7 8 9 10 11 ");
    EXPECT_EQ(window.row_of("i < count"), "i < count true true true true true true true true true true false false ");
    EXPECT_EQ(window.row_of("from"), "from 20 21 22 23 24 25 26 27 28 29 read ");
    EXPECT_EQ(window.row_of("to"), "to 60 63 66 69 72 75 78 81 84 87 no data written ");
    window.look("map-vector");

    window.open("label");
    EXPECT_THAT(window.stage(),
                AllOf(HasSubstr("4 blocks cover 5 × 7 elements; 29 threads fall outside"), HasSubstr("board 5 × 7")));
    for (int y = 0; y < 5; ++y) {
      EXPECT_EQ(window.row_of(fmt::format("1{}0", y)),
                fmt::format("{0} 1{0}0 1{0}1 1{0}2 1{0}3 1{0}4 1{0}5 1{0}6 7 < 7 ", y));
    }
    EXPECT_EQ(window.row_of("6 < 5"), "6 < 5 6 < 5 6 < 5 6 < 5 6 < 5 6 < 5 6 < 5 7 < 7 ");
    EXPECT_THAT(window.point_at(window.place_of("6 < 5", kMapStage).center()),
                HasSubstr("It stops at line 15: y < down is 6 < 5, which is false."));
    window.point_at({});
    window.look("map-matrix");

    window.open("stack");
    EXPECT_THAT(window.stage(), AllOf(HasSubstr("8 blocks cover 4 × 4 × 4 elements, one for each thread"),
                                      HasSubstr("box[0]"), HasSubstr("box[3]")));
    EXPECT_EQ(window.row_of("310"), "310 311 312 313 410 411 412 413 ");
    window.look("map-slices");

    window.open("stride");
    EXPECT_THAT(window.stage(), HasSubstr("4 threads cover 10 elements in 3 turns"));
    EXPECT_EQ(window.row_of("k"), "k 0 1 2 3 4 5 6 7 8 9 10 11 ");
    EXPECT_EQ(window.row_of("blockIdx.x"), "blockIdx.x 0 1 0 1 0 1 ");
    window.look("map-turns");
  }
}

TEST(MapGrid, AClickLeadsToTheWriter) {
  MapWindow window(run_with_data("map.cu", {"blackboard"}));
  window.open("label");
  const Point cell = window.place_of("145", kMapStage).center();
  EXPECT_THAT(window.point_at(cell),
              HasSubstr("board[4][5] = 145\nWritten by thread (1, 0) of block (1, 1), in warp 0"));
  window.click(cell);
  EXPECT_EQ(window.navigator().selection().thread_id(), (ThreadId{3, 1}));
  EXPECT_THAT(window.source(), HasSubstr("board[4 * 7 + 5] is element 33"));
}

TEST(MapGrid, AClickOnAnInputLeadsToItsWriterInAnEarlierLaunch) {
  MapWindow plate(run_with_data("map.cu", {"plate"}));
  plate.act(action::SelectLaunch{7});
  const MapNow now(plate.navigator(), nullptr);
  const Response response = now.respond(now.subject().arrays.front(), {35, 18}, true);
  EXPECT_THAT(response.tooltip, HasSubstr("Written in launch 6 by thread (3, 2) of block (2, 1)"));
  for (const Action& action : response.actions) plate.act(action);
  EXPECT_EQ(plate.navigator().selection().launch, 6);
  EXPECT_EQ(plate.navigator().selection().thread_id(), (ThreadId{5, 35}));
}

TEST(MapGrid, TheCubeTurnsWhenItIsDragged) {
  MapWindow window(run_with_data("map.cu", {"blackboard"}));
  window.open("stack");
  window.click("Cube");
  const Point middle = Point{1310, 540};
  const std::string before = window.point_at(middle);
  EXPECT_THAT(before, testing::StartsWith("box["));
  window.drag(middle, {middle.x + 400, middle.y});
  EXPECT_THAT(window.point_at(middle), AllOf(testing::StartsWith("box["), testing::Ne(before)));
}

TEST(MapGrid, MarksWhatIsNotWrittenWrittenTwiceOrNeverRead) {
  MapWindow window(run_with_data("map.cu", {"marks"}));
  const auto marks = [&](const std::string& kernel, const std::string& key) {
    window.open(kernel);
    window.act(action::ChoosePicture{MapPicture::Grid});
    EXPECT_THAT(window.stage(), HasSubstr(key));
    window.look("map-marks-" + kernel);
    const MapNow now(window.navigator(), nullptr);
    std::string letters;
    for (std::int64_t x = 0; x < 8; ++x) letters += ".ktusc"[static_cast<int>(now.look(*now.home(), {x}).mark)];
    return letters;
  };
  EXPECT_EQ(marks("evens", "not written"), ".s.s.s.s");
  EXPECT_EQ(marks("twice", "written again"), "tt......");
  EXPECT_EQ(marks("pairs", "several writers"), "cccccccc");
  EXPECT_EQ(marks("spare", "never read"), ".....uuu");
}

TEST(MapGrid, ColoursByValueBlockWarpSmAndReads) {
  MapWindow window(run_with_data("map.cu", {"plate"}));
  const Theme& theme = window.canvas().theme();
  const auto blocks_seen = [&] {
    int seen = 0;
    for (const std::uint64_t block : {0, 1, 2}) seen += window.pixels_of(theme.owner(block), kMapStage) > 5000 ? 1 : 0;
    return seen;
  };
  EXPECT_EQ(blocks_seen(), 0);
  window.click(window.place_of("Block", {630, 900, 1290, 100}).center());
  EXPECT_EQ(blocks_seen(), 3);
  window.press(ImGuiKey_H);
  EXPECT_EQ(window.map().coloring(), MapColoring::Warp);
  window.press(ImGuiKey_H);
  EXPECT_THAT(window.stage(), AllOf(HasSubstr("SM 0"), HasSubstr("SM 8")));
  window.press(ImGuiKey_H);
  window.act(action::ZoomMap{.level = 3});
  EXPECT_THAT(window.stage(), HasSubstr("5×")) << "each inner cell is read by its own thread and by four neighbours";
}

TEST(MapZooming, GoesFromTheGridToAThreadsBytesByKeys) {
  MapWindow window(run_with_data("map.cu", {"plate"}));
  window.open("diffuse", 4, 2 * 16 + 9);
  const auto zoom = [&](ImGuiKey key) {
    window.press(key);
    for (int i = 0; i < 3; ++i) window.frame(1);
    window.look("map-zoom");
    return window.stage();
  };
  EXPECT_THAT(zoom(ImGuiKey_Equal), HasSubstr("Block (1, 1) has 256 threads, in 8 warps"));
  EXPECT_THAT(zoom(ImGuiKey_Equal), HasSubstr("Warp 1 of block (1, 1) is threads (0, 2) to (15, 3)"));
  EXPECT_THAT(zoom(ImGuiKey_Equal),
              AllOf(HasSubstr("Thread (9, 2) reads 5 elements and writes next[18][25]"), HasSubstr("80")));
  EXPECT_THAT(zoom(ImGuiKey_Equal), HasSubstr("00 00 a0 42")) << "the bytes of 80.0f";
  for (int level = 0; level < 4; ++level) zoom(ImGuiKey_Minus);
  EXPECT_THAT(window.stage(), HasSubstr("9 blocks cover 48 × 48 elements; 188 stay unchanged"));

  window.press(ImGuiKey_Equal, 3);
  EXPECT_THAT(zoom(ImGuiKey_Minus), HasSubstr("Warp 1 of block (1, 1)")) << "each key counts while the camera moves";
}

TEST(MapZooming, TheWheelAndAPinchKeepWhatIsUnderThePointer) {
  const Recording run = run_with_data("map.cu", {"plate"});
  for (const auto& [notches, pinch] : {std::pair{12.0F, 1.0F}, {0.0F, 12.0F}}) {
    MapWindow window(run);
    const Point at{1700, 500};
    const std::string tip = window.point_at(at);
    const std::string name = tip.substr(0, tip.find(' '));
    ASSERT_THAT(name, testing::StartsWith("next["));
    window.point_at({});
    // A cell's caption: its thread's place in the block.
    const auto has_captions = testing::ContainsRegex("[0-9]+, ?[0-9]+");
    EXPECT_THAT(window.stage(), Not(has_captions));
    window.zoom_at(at, notches, pinch);
    EXPECT_THAT(window.stage(), has_captions);
    EXPECT_THAT(window.point_at(at), testing::StartsWith(name));
  }
}

TEST(MapPlaying, RunsAcrossLaunchesWithOneScaleAndFollowsSwappedBuffers) {
  MapWindow window(run_with_data("map.cu", {"plate"}));
  const std::string titles = window.row_of("now");
  EXPECT_THAT(titles, AllOf(testing::StartsWith("now 48 × 48"), HasSubstr("0 80 next 48 × 48")));
  // Each launch warms the cells next to those of an 8 x 8 square that are warm already.
  window.press(ImGuiKey_Space);
  for (std::uint32_t launch = 1; launch <= 10; ++launch) {
    ASSERT_EQ(window.navigator().selection().launch, launch);
    EXPECT_EQ(cells_with_a_value(window), 64 + 32 * launch + 2 * launch * (launch - 1));
    window.frame(0.13);
  }
  for (int frame = 0; frame < 29; ++frame) window.frame(0.13);
  EXPECT_THAT(window.screen(), HasSubstr("after launch 40 of 40"));
  EXPECT_EQ(window.row_of("now"), titles);
  window.look("map-plate");
}

TEST(MapPlaying, AnImageHasItsOwnColoursAndFillsInAsBlocksFinish) {
  MapWindow window(run_with_data("map.cu", {"picture"}));
  const auto painted = [&] {
    return std::pair{window.pixels_of({200, 10, 90}, kMapStage), window.pixels_of({20, 220, 30}, kMapStage)};
  };
  const auto [left, right] = painted();
  EXPECT_GT(left, 50'000);
  EXPECT_NEAR(right, left, left / 20.0);
  EXPECT_THAT(window.screen(), HasSubstr("sampled: 1 element in 9"));
  window.look("map-image");
  std::set<std::ptrdiff_t> seen;
  for (const double share : {0.0, 0.5, 0.8, 1.0}) {
    window.act(action::Seek{share});
    const std::ptrdiff_t now = painted().first;
    EXPECT_TRUE(seen.empty() ? now == 0 : now > *seen.rbegin()) << share;
    seen.insert(now);
  }
}

TEST(MapLive, FetchesDetailOfALargeArrayWhileTheProgramLives) {
  MapWindow window("map.cu", {"wide"});
  window.wait_for("sampled: 1 element in");
  const auto zoom_to = [&](Dim3 block) {
    window.act(action::SelectBlock{Dim3{96, 64, 1}.index_of(block)});
    window.act(action::SelectThread{0, 1});
    window.act(action::ZoomMap{.level = 3});
  };
  // The cell above the thread is another block's, so no trace has it.
  zoom_to({10, 20, 0});
  window.wait_for("3190161");
  window.press(ImGuiKey_R);
  window.wait_for("The program has finished");
  zoom_to({80, 50, 0});
  window.wait_for("Fetch detail");
  EXPECT_THAT(window.stage(), Not(HasSubstr("7991281")));
  window.click("Fetch detail");
  window.wait_for("7991281");
}

TEST(MapLive, ATrialOnALargeArraySharpensWithoutAZoom) {
  MapWindow window("map.cu", {"wide"});
  window.wait_for("sampled");
  window.act(action::DropBlockCorner{{8, 8, 1}});
  window.wait_for("24,576 blocks cover");
  const auto finest = [&] { return window.map().subject()->home()->patches.back().cells_per_sample(); };
  for (int attempt = 0; attempt < 6000 && finest() > 8 * 4; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    window.frame();
  }
  EXPECT_EQ(finest(), 8 * 4) << "the steps that leave at most 256 samples each way";
  EXPECT_GT(window.map().subject()->home()->patches.front().cells_per_sample(), 100);
}

TEST(MapLive, DraggingABlocksCornerCutsTheDataAnewAndRunsThat) {
  MapWindow window("map.cu", {"blackboard"});
  window.press(ImGuiKey_N);
  window.wait_for("4 blocks cover 5 × 7 elements");
  window.wait_for("146");
  window.click(window.place_of("100", kMapStage).center());
  const auto corner_after = [&](const std::string& value, const std::string& next) {
    const Point own = window.place_of(value, kMapStage).center();
    const Point beyond = window.place_of(next, kMapStage).center();
    return Point{(own.x + beyond.x) / 2, (own.y + beyond.y) / 2 - size::kGap};
  };
  EXPECT_THAT(window.point_at(corner_after("133", "144")), HasSubstr("Drag to run the launch with another block size"));
  window.drag(corner_after("133", "144"), corner_after("112", "123"));
  window.wait_for("9 blocks cover 5 × 7 elements; 19 threads fall outside");
  EXPECT_EQ(window.navigator().launch()->begin.block, (Dim3{3, 2, 1}));
  EXPECT_THAT(window.screen(), HasSubstr(" 2: label<<<(3, 3), (3, 2)>>>"));
  window.look("map-trial");
}

}  // namespace
}  // namespace wg
