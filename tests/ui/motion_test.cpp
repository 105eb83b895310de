// The Map's pictures of data in motion, drawn from a real run of programs/motion.cu.
#include <fmt/format.h>

#include "tests/ui/map_window.h"
#include "viz/model/motion/tiles_layout.h"
#include "viz/model/motion/tree_layout.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

Recording run_of_motion() { return run_with_data("motion.cu"); }

class MotionWindow : public MapWindow {
 public:
  using MapWindow::MapWindow;

  /// As it is now, or part of the way through the current line.
  [[nodiscard]] TilesLayout tiles(float phase = 1) {
    const FollowedBlock block(*map().steps(), navigator().selection().block);
    const std::uint32_t thread = navigator().selection().thread();
    StepMoment moment = map().moment();
    moment.phase = phase;
    return TilesLayout::of({block, *navigator().launch(), moment}, thread, Accumulator::of(block.flow, thread),
                           kMapStage, canvas().metrics());
  }

  /// The numbers in the row of a tree that has this caption.
  [[nodiscard]] std::string row_beside(const std::string& text) const {
    const Rect caption = place_of(text, kMapStage);
    return screen({caption.right() + size::kTight, caption.y - size::kGap, kMapStage.w, caption.h + 2 * size::kPad});
  }
};

/// The cells of a panel that have a mark, as "row,column=label".
std::string marked(const TilesLayout& layout, const std::string& array, bool PanelCell::* mark) {
  std::string all;
  for (const CellPanel& panel : layout.panels) {
    for (const PanelCell& cell : panel.cells) {
      if (panel.name == array && cell.*mark) all += fmt::format("{},{}={} ", cell.spot.y, cell.spot.x, cell.label);
    }
  }
  return all;
}

/// The same for a part of an 8 x 8 array that the program fills with `i * step % range`, as if it began at `shown`.
std::string part_of(int step, int range, Spot first, Spot size, Spot shown) {
  std::string all;
  for (std::int64_t y = 0; y < size.y; ++y) {
    for (std::int64_t x = 0; x < size.x; ++x)
      all += fmt::format("{},{}={} ", shown.y + y, shown.x + x, ((first.y + y) * 8 + first.x + x) * step % range);
  }
  return all;
}

TEST(TilesPicture, FramesTheTilesOfAProductAndCountsTheirReuse) {
  const Recording run = run_of_motion();
  for (const auto& [width, height] : {std::pair{1366, 768}, {1920, 1080}}) {
    MotionWindow window(run, width, height);
    window.open("product", 1, 6);
    EXPECT_EQ(window.map().picture(), MapPicture::Tiles);
    EXPECT_THAT(window.stage(), AllOf(HasSubstr("The block fetches each value once, and 4 threads use it"),
                                      HasSubstr("one copy for block (1, 0)"), HasSubstr("sum, in a register")));
    window.look("tiles-end");
    int sum = 0;
    for (const std::int64_t turn : {0, 4}) {
      window.step_to("as[ty][tx] = a[");
      EXPECT_THAT(window.tiles(0.5F).travellers, SizeIs(16));
      window.step_to("bs[ty][tx] = b[");
      const TilesLayout layout = window.tiles();
      EXPECT_THAT(layout.ribbons, SizeIs(2));
      EXPECT_EQ(marked(layout, "a", &PanelCell::is_framed), part_of(3, 5, {turn, 0}, {4, 4}, {turn, 0}));
      EXPECT_EQ(marked(layout, "b", &PanelCell::is_framed), part_of(2, 7, {4, turn}, {4, 4}, {4, turn}));
      EXPECT_EQ(marked(layout, "as", &PanelCell::is_lit), part_of(3, 5, {turn, 0}, {4, 4}, {}));
      EXPECT_EQ(marked(layout, "bs", &PanelCell::is_lit), part_of(2, 7, {4, turn}, {4, 4}, {}));
      EXPECT_EQ(marked(layout, "a", &PanelCell::is_own), part_of(3, 5, {turn, 1}, {4, 1}, {turn, 1}));
      EXPECT_EQ(marked(layout, "bs", &PanelCell::is_own), part_of(2, 7, {6, turn}, {1, 4}, {2, 0}));
      EXPECT_EQ(marked(layout, "c", &PanelCell::is_own), "1,6= ") << "it is not written yet";
      for (std::int64_t k = turn; k < turn + 4; ++k) {
        window.step_to("sum += as[ty][k]");
        sum += static_cast<int>((8 + k) * 3 % 5 * ((k * 8 + 6) * 2 % 7));
        EXPECT_THAT(window.stage(), HasSubstr(fmt::format("× {} sum, in a register", sum)));
      }
      window.look("tiles-turn");
    }
    window.step_to("c[row * n + col] = sum");
    EXPECT_EQ(marked(window.tiles(), "c", &PanelCell::is_own), fmt::format("1,6={} ", sum));

    const Rect name = window.place_of("as", kMapStage);
    const Point first_cell{name.x + size::kPad, name.bottom() + size::kHeading / 2 + size::kGap};
    EXPECT_EQ(window.point_at(first_cell), "as[0][0] = 2\nCopied from a[0][4] by thread (0, 0)\nUsed by 4 threads");
    window.click(first_cell);
    EXPECT_EQ(window.navigator().selection().thread(), 0);
  }
}

TEST(TilesPicture, SaysWhatOtherKernelsUseSharedMemoryFor) {
  MotionWindow window(run_of_motion());
  for (const auto& [kernel, headline] :
       {std::pair{"smooth", "The block fetches each value once, and up to 5 threads use it"},
        {"turned", "Values enter the tile by rows, and leave it by columns"},
        {"tally", "This block makes 16 atomic updates in shared memory, 4 in global"},
        {"gaps", "s[4] is read, but nothing has written it"}}) {
    window.open(kernel);
    EXPECT_EQ(window.map().picture(), MapPicture::Tiles) << kernel;
    EXPECT_THAT(window.stage(), HasSubstr(headline));
    window.look(kernel);
  }
  window.open("smooth");
  EXPECT_EQ(marked(window.tiles(), "tile", &PanelCell::is_filler), "0,0=0 0,1=0 ");
  EXPECT_EQ(marked(window.tiles(), "in", &PanelCell::is_halo), "0,8=4 0,9=1 ");
  window.open("tally");
  EXPECT_THAT(marked(window.tiles(), "in", &PanelCell::is_framed), IsEmpty()) << "its values only choose a bin";
  window.open("halves");
  EXPECT_EQ(marked(window.tiles(), "in", &PanelCell::is_framed), part_of(5, 9, {}, {8, 1}, {}))
      << "the frame stays when the tile's values are added up";
  window.open("dot");
  EXPECT_THAT(marked(window.tiles(), "s", &PanelCell::is_filler), IsEmpty());
}

TEST(TreePicture, HasARowForEachBarrierAndArrowsFromWhatWasRead) {
  MotionWindow window(run_of_motion());
  window.open("halves");
  EXPECT_EQ(window.map().picture(), MapPicture::Tree);
  EXPECT_THAT(window.stage(), HasSubstr("8 values become 1 in 3 steps"));
  EXPECT_EQ(window.row_beside("8 of 8 threads"), "0 5 1 6 2 7 3 8 ");
  EXPECT_EQ(window.row_beside("4 of 8 threads"), "2 12 4 14 2 7 3 8 ");
  EXPECT_EQ(window.row_beside("2 of 8 threads"), "6 26 4 14 2 7 3 8 ");
  EXPECT_EQ(window.row_beside("1 of 8 threads"), "32 26 4 14 2 7 3 8 ");
  EXPECT_EQ(window.point_at(window.place_of("32", kMapStage).center()),
            "s[0] = 32\nWritten by thread 0\nfrom s[1] = 26\nfrom s[0] = 6");
  window.point_at({});
  window.look("tree");

  const BlockFlow flow(*window.map().steps(), 0);
  const ValueTree tree = ValueTree::of(flow).value();
  const TreeLayout layout =
      TreeLayout::of(tree, flow, window.map().moment(), 0, {}, kMapStage, window.canvas().metrics());
  const auto column_at = [&](float x) {
    return static_cast<int>((x - layout.rows[0].band.x) / layout.rows[0].cells[0].rect.w);
  };
  std::string arrows;
  for (const TreeArrow& arrow : layout.arrows)
    arrows += fmt::format("{}>{} ", column_at(arrow.from.x), column_at(arrow.to.x));
  EXPECT_EQ(arrows, "4>0 0>0 5>1 1>1 6>2 2>2 7>3 3>3 2>0 0>0 3>1 1>1 1>0 0>0 ");

  window.step_to("s[t] += s[t + stride]");
  EXPECT_THAT(window.stage(), AllOf(HasSubstr("4 of 8 threads"), Not(HasSubstr("2 of 8 threads"))));

  window.open("scan");
  EXPECT_EQ(window.map().picture(), MapPicture::Tree);
  EXPECT_THAT(window.stage(), HasSubstr("A scan of 8 values in 3 steps"));
  EXPECT_EQ(window.row_beside("7 of 8 threads"), "0 5 6 7 8 9 10 11 ");
  EXPECT_EQ(window.row_beside("4 of 8 threads"), "0 5 6 12 14 21 24 32 ");
  window.look("scan");

  window.open("shuffled");
  EXPECT_THAT(window.stage(), AllOf(HasSubstr("64 values become 1 in 6 steps"), HasSubstr("= 63")));
  window.click("Show numbers");
  EXPECT_THAT(window.row_beside("64 of 64 threads"), testing::StartsWith("0 1 2 0 1 2 "));

  window.open("no_barrier");
  EXPECT_THAT(std::vector(window.map().pictures().begin(), window.map().pictures().end()),
              Not(Contains(MapPicture::Tree)));
}

TEST(BlocksPicture, ShowsDifferentBytesAtOneAddress) {
  MotionWindow window(run_of_motion());
  window.open("product", 0, 1);
  window.click("Two blocks");
  window.click("›");
  // Each holds its second tile of a, so as[0][1] is a[0][5] in one and a[4][5] in the other.
  EXPECT_THAT(window.stage(), AllOf(HasSubstr("The same address holds 0 in block (0, 0) and 1 in block (0, 1)"),
                                    HasSubstr("00 00 00 00 as[0][1] = 0"), HasSubstr("00 00 80 3F as[0][1] = 1")));
  window.look("blocks");
  window.open("scan");
  EXPECT_THAT(window.screen(), Not(HasSubstr("Two blocks")));
}

TEST(RacePicture, ShowsBothOrdersAndTheirResults) {
  MotionWindow window(run_of_motion());
  const auto card = [&](float side) { return window.screen(kMapStage.column(side, 2)); };
  window.open("lost");
  EXPECT_EQ(window.map().picture(), MapPicture::Race);
  EXPECT_THAT(window.screen(),
              AllOf(HasSubstr("A race: two threads leave 2 or 1 in count[0]"), HasSubstr("the whole launch left 1")));
  EXPECT_THAT(card(0), AllOf(HasSubstr("Worked out One after the other"), HasSubstr("reads 1"),
                             HasSubstr("writes 2 count[0] = 2"), Not(HasSubstr("lost"))));
  EXPECT_THAT(card(1), AllOf(HasSubstr("Recorded Both read first"), HasSubstr("lost writes 1"),
                             HasSubstr("writes 1 count[0] = 1"), Not(HasSubstr("reads 1"))));
  window.look("lost-update");

  window.open("too_early");
  EXPECT_THAT(window.stage(), HasSubstr("A race: word is read as 8 or 3, depending on the order"));
  EXPECT_THAT(card(0), AllOf(HasSubstr("The write comes first"), HasSubstr("Thread 0 reads 8")));
  EXPECT_THAT(card(1), AllOf(HasSubstr("The read comes first"), HasSubstr("Thread 0 reads 3")));
  window.open("last_word");
  EXPECT_THAT(card(0), AllOf(HasSubstr("Block 0 writes first"), HasSubstr("flag[0] = 11")));
  EXPECT_THAT(card(1), AllOf(HasSubstr("Block 1 writes first"), HasSubstr("flag[0] = 10")));
  window.look("two-writes");
}

}  // namespace
}  // namespace wg
