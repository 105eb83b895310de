// The layouts and hit tests of the pictures inside a block: the Block, Warps and Arrays views, and their timeline.
#include "tests/viz/layout_fixture.h"
#include "viz/model/arrays/array_layout.h"
#include "viz/model/arrays/block_map_layout.h"
#include "viz/model/arrays/other_arrays_layout.h"
#include "viz/model/block/atomic_layout.h"
#include "viz/model/block/bank_layout.h"
#include "viz/model/block/control_layout.h"
#include "viz/model/block/lane_rows.h"
#include "viz/model/block/sector_layout.h"
#include "viz/model/block/share_layout.h"
#include "viz/model/panels/thread_map_layout.h"
#include "viz/model/panels/timeline_layout.h"
#include "viz/model/warps/warps_layout.h"

namespace wg::layouts {
namespace {

constexpr Dim3 kSquareBlock{32, 32, 1};
constexpr std::size_t kTileIndex = 2;

TEST(LaneRows, AClickSelectsAWarpOrALaneThatHasAThread) {
  Rect area = kArea;
  const WarpStripLayout strip = WarpStripLayout::of(3, area);
  EXPECT_EQ(area.y, strip.warps.area.bottom());
  EXPECT_EQ(asked_thread(respond(strip, 7, press(strip.warps.cell(2)))), 71);
  EXPECT_TRUE(is_silent(respond(strip, 7, hover(strip.warps.cell(2)))));
  EXPECT_TRUE(is_silent(respond(strip, 7, press(strip.warps.cell(3)))));

  const Transposed run;
  const auto lanes_at = [&](std::size_t event) {
    return LanesLayout::of(run.block().detail({2, event}), {70, 1, 1}, area);
  };
  EXPECT_EQ(lanes_at(sample::kGlobalLoad).picture, EventPicture::Sectors);
  EXPECT_EQ(lanes_at(sample::kSharedLoad).picture, EventPicture::Banks);
  EXPECT_EQ(lanes_at(sample::kBarrier).picture, EventPicture::Barrier);
  const LanesLayout layout = lanes_at(sample::kGlobalLoad);
  EXPECT_EQ(asked_thread(respond(layout, 2, press(layout.lanes.cell(5)))), 69);
  EXPECT_TRUE(is_silent(respond(layout, 2, press(layout.lanes.cell(6)))));
}

TEST(SectorLayout, NamesAsManySectorsAsItHasRoomFor) {
  const Transposed run;
  const EventDetail event = run.block().detail({0, sample::kGlobalLoad});
  const SectorLayout layout = SectorLayout::of(event, run.block(), kArea, screen());
  ASSERT_EQ(layout.boxes.size(), 4);
  EXPECT_TRUE(layout.is_lying && !layout.has_skips);
  EXPECT_TRUE(lies_in(layout.cell(3, 28), layout.boxes[3].rect));
  EXPECT_EQ(layout.cell(3, 28), layout.cell(3, 31));
  EXPECT_EQ(respond(layout, hover(layout.boxes[1].rect)).tooltip, "The sector that starts at in[32][104]");
  EXPECT_FALSE(layout.boxes[1].label.empty());
  EXPECT_TRUE(SectorLayout::of(event, run.block(), {0, 0, 300, 600}, screen()).boxes[1].label.empty());
}

TEST(BankLayout, AColumnOfATileLiesInOneBank) {
  const Transposed run;
  const BankLayout layout =
      BankLayout::of(run.block().detail({5, sample::kSharedLoad}), &run.launch().arrays[kTileIndex], kArea, screen());
  ASSERT_EQ(layout.cells.size(), 32 * kBanks);
  EXPECT_EQ(layout.wavefronts.count, 32);
  for (std::size_t i = 0; i < layout.cells.size(); ++i) EXPECT_EQ(layout.cells[i].use.has_value(), i % kBanks == 5);
  EXPECT_EQ(respond(layout, run.block(), hover(layout.cells[7 * kBanks + 5].rect)).tooltip, "tile[7][5] in bank 5");
  EXPECT_TRUE(is_silent(respond(layout, run.block(), hover(layout.caption))));
}

TEST(AtomicLayout, LanesQueueAboveTheirAddress) {
  const Transposed run;
  EventDetail event = run.block().detail({0, sample::kGlobalStore});
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane)
    event.request.addresses[lane] = sample::kOut + (lane < 3 ? 0 : 4);
  const AtomicLayout layout = AtomicLayout::of(event, kArea);
  ASSERT_EQ(layout.queues.size(), 2);
  EXPECT_EQ(layout.turns, 29);
  const AtomicLayout::Queue& queue = layout.queues[1];
  EXPECT_TRUE(lies_in(layout.place(queue, 28), queue.waiting));
  EXPECT_LT(layout.place(queue, 28).y, layout.place(queue, 0).y);
  EXPECT_EQ(respond(layout, run.block(), hover(queue.target)).tooltip, "out[0][1]: 29 lanes");
}

TEST(ControlLayout, ABranchThatSplitsWastesItsSecondWay) {
  const Transposed run;
  const Site site = sample::site(SiteKind::Branch, Space::None, 1);
  const TraceEvent branch(0, 0, 0xFF, 0x07, 0, 0, 0, Space::None);
  const DestinationLayout layout =
      DestinationLayout::of({.event = &branch, .site = &site, .story = {.tone = Tone::Waste}}, run.block(), kArea);
  ASSERT_EQ(layout.destinations.size(), 2);
  const DestinationLayout::Destination& jump = layout.destinations[1];
  EXPECT_EQ(jump.role, DestinationLayout::Role::Waste);
  EXPECT_FLOAT_EQ(jump.port(1).x, jump.box.center().x);
  EXPECT_EQ(respond(layout, hover(jump.box)).tooltip, "The other way: 3 lanes");
}

TEST(ControlLayout, WarpsWaitAtABarrierUntilTheLastHasCome) {
  const Transposed run;
  const auto at = [&](double clock) { return BarrierLayout::of({0, sample::kBarrier}, run.block(), clock, kArea); };
  EXPECT_THAT(at(202.5).waiting.warps, testing::ElementsAre(0, 1, 2));
  EXPECT_EQ(at(202.5).coming.warps.size(), 29);
  EXPECT_FALSE(at(202.5).is_open);
  EXPECT_EQ(at(250).through.warps.size(), 32);
  EXPECT_TRUE(at(250).waiting.warps.empty());
}

TEST(ControlLayout, AShuffleKnowsEachLanesSource) {
  WarpTrace warp;
  sample::add_access(warp, 0, 0, Space::None, [](auto lane) { return lane ^ 1U; });
  const CellRow before{{100, 0, 900, 30}, kWarpSize, 3};
  const ShuffleLayout layout = ShuffleLayout::of({.warp = &warp, .event = warp.events.data()}, before, kArea);
  EXPECT_EQ(layout.sources[6], 7);
  EXPECT_EQ(layout.after.cell(6).x, before.cell(6).x);
}

TEST(ShareLayout, MarksTheBlocksTileInTheMatrix) {
  const Transposed run;
  const ArrayShare& in = *std::ranges::find(run.block().shares(), 1U, &ArrayShare::array);
  const ShareLayout layout = ShareLayout::of(run.navigator, in, kArea, screen());
  EXPECT_EQ(layout.cells.columns(), 4);
  EXPECT_EQ(respond(layout, hover(kArea)).tooltip, "Rows of 128 elements, as the kernel indexes it");
  ShareSummary summary;
  summary.update(run.navigator, in, layout);
  EXPECT_EQ(summary.marks().size(), 32);
  for (const Rect& mark : summary.marks()) EXPECT_TRUE(lies_in(mark, layout.whole.column(3, 4).row(1, 4).inset(-1)));
}

TEST(WarpsLayout, AClickGoesToAStageOrAnEvent) {
  const Transposed run;
  const EventOrder& order = run.block().order();
  Rect area = kArea;
  const StagesLayout stages = StagesLayout::of(order, kSquareBlock, 350, area);
  ASSERT_EQ(stages.rows.size(), 2);
  EXPECT_EQ(stages.current, 1);
  EXPECT_EQ(asked<action::Seek>(respond(stages, order, 4, press(stages.rows[0].label))).time,
            order.barrier_releases()[0]);
  const Response on_warp = respond(stages, order, 4, press(stages.rows[1].warps.cell(9)));
  ASSERT_EQ(on_warp.actions.size(), 2);
  EXPECT_EQ(std::get<action::Seek>(on_warp.actions[0]).time, order.duration());
  EXPECT_EQ(std::get<action::SelectThread>(on_warp.actions[1]).warp, 9);

  const EventDetail current = run.block().detail({2, sample::kGlobalStore});
  const LaneFlowLayout flow = LaneFlowLayout::of(run.block(), {70, 1, 1}, &current, {0, 0, 900, 140});
  ASSERT_EQ(flow.rows.size(), 3);
  const auto on_lane = asked<action::GoToEvent>(respond(flow, 1, press(flow.rows[0].lanes.cell(5))));
  EXPECT_EQ(on_lane.id, (EventId{2, sample::kBarrier}));
  EXPECT_EQ(on_lane.lane, 5);
  EXPECT_EQ(asked<action::GoToEvent>(respond(flow, 1, press(flow.rows[0].lanes.cell(6)))).lane, 1) << "it is idle";
  const EventDetail first = run.block().detail({0, sample::kGlobalStore});
  EXPECT_EQ(LaneFlowLayout::of(run.block(), {12, 1, 1}, &first, kArea).rows.at(0).lanes.count, 12);
}

TEST(WarpTimelineLayout, NamesEventsAndSelectsWarps) {
  const Transposed run;
  const auto layout = WarpTimelineLayout::of(run.navigator, {.first = 0, .count = 4}, kArea, screen());
  EXPECT_GT(layout.rows.at(0).track.h, layout.rows.at(1).track.h);
  EXPECT_EQ(layout.barriers.size(), 1);
  const WarpTimelineLayout::Row& row = layout.rows.at(3);
  EXPECT_EQ(respond(layout, run.navigator, hover(row.bars.at(sample::kSharedLoad).rect)).tooltip,
            "Warp 3: shared load, line 4");
  EXPECT_EQ(asked_thread(respond(layout, run.navigator, press(row.label))), 96 + run.navigator.selection().lane);
}

TEST(ThreadMapLayout, ADragSelectsThreads) {
  const Transposed run;
  const ThreadMapLayout layout = ThreadMapLayout::of(run.block(), kSquareBlock, kArea, screen());
  EXPECT_FALSE(layout.extra_work);
  const Response response = respond(layout, run.block(), 0, drag(layout.cell(0), layout.cell(70).center()));
  EXPECT_EQ(response.tooltip, "Thread (6, 2): 4 accesses");
  EXPECT_EQ(asked_thread(response), 70);
  EXPECT_TRUE(respond(layout, run.block(), 0, drag(layout.title, layout.cell(70).center())).actions.empty());
}

TEST(ArrayLayout, EveryCellIsFoundWhereItLiesAndASecondClickLetsGo) {
  Transposed run;
  const ArrayGrid grid = ArrayGrid::of(run.block().history(kTileIndex), 32);
  const ShownArray tile{kTileIndex, grid, ArrayShape::Matrix};
  GridShift shift;
  const ArrayMargins margins = ArrayMargins::of(run.block().history(kTileIndex), tile, kArea, screen());
  const ArrayLayout layout = ArrayLayout::of(run.navigator, tile, margins, false, shift, screen());
  ASSERT_EQ(layout.cells.size(), 1024);
  EXPECT_FALSE(layout.is_cropped);
  for (const ArrayLayout::Cell& cell : layout.cells) ASSERT_EQ(layout.cell_at(cell.rect.center()), &cell);
  EXPECT_EQ(layout.cell_at({layout.cells[0].rect.right() + layout.gap / 2, layout.bounds.y}), nullptr);

  const Mouse mouse = press(layout.rect_of(7, 5));
  const Response response = respond(layout, run.navigator, mouse);
  EXPECT_THAT(response.tooltip, testing::StartsWith("tile[7][5] = "));
  EXPECT_EQ(asked<action::SelectElement>(response).element, (Element{kTileIndex, 7 * 32 + 5}));
  run.navigator.apply(response.actions[0]);
  EXPECT_EQ(asked<action::SelectElement>(respond(layout, run.navigator, mouse)).element, std::nullopt);
}

TEST(ArrayLayout, HasOnlyTheCellsInSightAndScrollsWithinTheArray) {
  const Transposed run;
  const ArrayGrid grid = ArrayGrid::of(run.block().history(kTileIndex), 32);
  const ShownArray tile{kTileIndex, grid, ArrayShape::Matrix};
  const ArrayMargins margins = ArrayMargins::of(run.block().history(kTileIndex), tile, kArea, screen());
  Mouse mouse = hover(margins.cells);
  mouse.wheel = -100;
  EXPECT_EQ(margins.scrolled({}, mouse, true).columns, 300);
  GridShift shift = margins.scrolled({}, mouse, false);
  const ArrayLayout layout = ArrayLayout::of(run.navigator, tile, margins, true, shift, screen());
  EXPECT_TRUE(layout.is_cropped);
  EXPECT_EQ(layout.in_sight.rows.back(), 31);
  EXPECT_EQ(shift.rows, layout.in_sight.rows.front());
  EXPECT_EQ(layout.find(0), nullptr);
  EXPECT_EQ(ArrayLayout::small(run.navigator, tile, {0, 0, 30, 15}, screen()).cells.size(), 50);
}

TEST(BlockMapLayout, OnlyABinWithABlockAnswers) {
  const BlockMap map{.columns = 2, .blocks = {std::nullopt, 4, 7}};
  const BlockMapLayout layout = BlockMapLayout::of(map, kArea);
  const Response response = respond(layout, map, {4, 4, 1}, press(layout.bin(2)));
  EXPECT_EQ(response.tooltip, "Block (3, 1)");
  EXPECT_EQ(asked<action::SelectBlock>(response).block, 7);
  for (const std::uint32_t bin : {0, 3})
    EXPECT_TRUE(is_silent(respond(layout, map, {4, 4, 1}, press(layout.bin(bin)))));
}

TEST(OtherArraysLayout, LeavesOutTheLargeOne) {
  const OtherArraysLayout layout = OtherArraysLayout::of({5, 6, 7, 8, 9}, 6, kArea);
  ASSERT_EQ(layout.boxes.size(), 3);
  EXPECT_EQ(layout.array_at(layout.boxes[1].title.center()), 7);
  EXPECT_EQ(layout.array_at({0, 0}), std::nullopt);
}

}  // namespace
}  // namespace wg::layouts
