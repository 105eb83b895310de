// The layouts and hit tests of the pictures of a whole launch: the GPU and Memory views, and the SMs' timeline.
#include "tests/viz/layout_fixture.h"
#include "viz/model/gpu/chip_layout.h"
#include "viz/model/gpu/fold_layout.h"
#include "viz/model/gpu/grid_layout.h"
#include "viz/model/memory/memory_layout.h"
#include "viz/model/panels/timeline_layout.h"

namespace wg::layouts {
namespace {

TEST(Mouse, IsSeenOnlyWithinItsClipButADragMayLeave) {
  Mouse mouse = press(kArea);
  mouse.wheel = 2;
  EXPECT_TRUE(mouse.over(kArea).clicked);
  EXPECT_EQ(mouse.over(kArea).wheel, 2);
  EXPECT_EQ(mouse.over({0, 0, 10, 10}).wheel, 0);
  mouse.clip = {0, 0, 200, 200};
  EXPECT_FALSE(mouse.point());
  EXPECT_FALSE(mouse.over(kArea).hovered);
  EXPECT_FALSE(mouse.over(kArea).dragging);
  EXPECT_TRUE(drag(kArea, {0, 0}).over(kArea).dragging);
  EXPECT_FALSE(drag(kArea, {0, 0}).over(kArea).hovered);
}

TEST(Cells, AGapBelongsToNoCell) {
  const CellRow row{{0, 0, 110, 20}, 2, 10, 4};
  EXPECT_EQ(row.cell(1), (Rect{30, 0, 20, 20}));
  EXPECT_EQ(row.cell_at({31, 5}), 1);
  EXPECT_EQ(row.cell_at({25, 5}), std::nullopt);
  EXPECT_EQ(row.cell_at({65, 5}), std::nullopt);
  const Tiling tiling{4, 2};
  EXPECT_EQ(tiling.tile_at({0, 0, 110, 50}, {65, 35}, 10), 6);
  EXPECT_EQ(tiling.tile_at({0, 0, 110, 50}, {65, 25}, 10), std::nullopt);
}

TEST(ChipLayout, ASlotLeadsToItsBlockAndTheRimToItsSm) {
  const Transposed run;
  const ChipLayout layout = ChipLayout::of(run.navigator, kArea, screen());
  ASSERT_EQ(layout.sms.size(), sample::kSms);
  EXPECT_EQ(layout.shared_mark, SharedMark::InEachBlock);
  for (std::uint32_t block = 0; block < sample::kSms * sample::kSlots; ++block) {
    const ChipLayout::Sm& sm = layout.sms[block % sample::kSms];
    const Rect slot = sm.slot(block / sample::kSms);
    EXPECT_TRUE(lies_in(slot, sm.box) && lies_in(sm.box, kArea));
    EXPECT_EQ(asked<action::SelectBlock>(respond(layout, run.navigator, press(slot))).block, block);
  }
  const Response hovered = respond(layout, run.navigator, hover(layout.sms[2].slot(1)));
  EXPECT_EQ(hovered.tooltip, "Block (2, 1) on SM 2");
  EXPECT_TRUE(hovered.actions.empty());
  const Response rim = respond(layout, run.navigator, press(Rect{layout.sms[1].box}.cut_top(1)));
  EXPECT_EQ(rim.tooltip, "SM 1: 2 blocks");
  EXPECT_TRUE(rim.actions.empty());
  EXPECT_TRUE(is_silent(respond(layout, run.navigator, press(layout.title))));

  ASSERT_EQ(layout.arrays.size(), 2);
  EXPECT_EQ(run.launch().arrays[layout.arrays[0].traffic.array].name, "in") << "what is only loaded comes first";
  EXPECT_THAT(respond(layout, run.navigator, hover(layout.arrays[1].bar)).tooltip, testing::StartsWith("The array"));
}

TEST(GridLayout, EachCellLeadsToItsBlockAndKnowsItsTimes) {
  const Transposed run;
  const GridLayout layout = GridLayout::of(run.navigator, kArea, screen());
  EXPECT_TRUE(layout.is_numbered);
  EXPECT_TRUE(layout.traced_dots.empty()) << "the one traced block is selected";
  CellTimes times;
  times.update(run.navigator, layout.cells);
  for (std::uint32_t block = 0; block < 16; ++block) {
    const Response response = respond(layout, run.navigator, press(layout.cells.cell_rect(block)));
    EXPECT_EQ(asked<action::SelectBlock>(response).block, block);
    EXPECT_EQ(times.of(block)->start, block / 8 * sample::kBlockNs);
  }
  EXPECT_THAT(respond(layout, run.navigator, hover(layout.cells.cell_rect(9))).tooltip,
              testing::StartsWith("Block (1, 2) on SM 1, "));
  EXPECT_TRUE(is_silent(respond(layout, run.navigator, press(layout.footnote))));
}

TEST(GridLayout, BlocksShareCellsRatherThanOutgrowTheAreaAndATracedOneSpeaksForItsCell) {
  const Transposed run({.grid = {128, 128, 1}});
  const Rect area{0, 0, 100, 130};
  const GridLayout layout = GridLayout::of(run.navigator, area, screen());
  EXPECT_LE(layout.cells.cell_count(), area.w * area.h / 9);
  EXPECT_EQ(layout.block_at(layout.cells.cell_rect(0).center(), run.launch()), 128 + 3);
}

TEST(FoldLayout, ADragSelectsThreadsButNoIdleLane) {
  const FoldLayout line = FoldLayout::of({70, 1, 1}, kArea, screen());
  EXPECT_FALSE(line.last_warp);
  EXPECT_EQ(line.warp_label(2).y, line.cells.cell_rect(64).y);
  const Response response = respond(line, drag(line.cells.cell_rect(0), line.cells.cell_rect(69).center()));
  EXPECT_EQ(response.tooltip, "Thread 69: warp 2, lane 5");
  EXPECT_EQ(asked_thread(response), 69);
  EXPECT_TRUE(is_silent(respond(line, press(line.cells.cell_rect(70)))));

  const FoldLayout cube = FoldLayout::of({5, 3, 3}, kArea, screen());
  EXPECT_TRUE(cube.last_warp);
  EXPECT_TRUE(cube.cells.bounds().clipped_to(cube.touches).empty());
  EXPECT_EQ(respond(cube, hover(cube.cells.cell_rect(44))).tooltip, "Thread (4, 2, 2): warp 1, lane 12");
}

TEST(MemoryLayout, PipesLeadToWhereTheBytesLiveAndSlotsNeedRoom) {
  const Transposed run;
  const MemoryModel model = memory_model_of(*run.navigator.recording().device(), run.navigator.kernel(), run.launch());
  const MemoryLayout layout = MemoryLayout::of(run.navigator, model, {0, 0, 1300, 800});
  const MemoryColumn& shared = layout.columns[2];
  const MemoryColumn& global = layout.columns[4];
  EXPECT_FLOAT_EQ(shared.pipe.bottom(), shared.sm_box.y);
  EXPECT_FLOAT_EQ(global.pipe.bottom(), global.dram_box.y);
  EXPECT_FALSE(global.card.alive_bar);
  EXPECT_THAT(respond(layout, hover(shared.card.alive_bar.value())).tooltip, testing::HasSubstr("alive"));
  EXPECT_FALSE(layout.slots.empty());
  EXPECT_TRUE(MemoryLayout::of(run.navigator, model, {0, 0, 1300, 600}).slots.empty());

  const SlotsLayout slots = SlotsLayout::of(run.navigator, layout.slots, screen());
  EXPECT_EQ(slots.sm, 3);
  const Response response = respond(slots, run.launch().begin.grid, press(slots.slots.at(0).box));
  EXPECT_EQ(response.tooltip, "Block (3, 0) now, and 1 more after it");
  EXPECT_EQ(asked<action::SelectBlock>(response).block, 3);
}

TEST(RowWindow, FollowsANewSelectionAndOtherwiseTheWheel) {
  RowWindow window;
  window.update(20, 5, 32, 0);
  EXPECT_EQ(window.first, 18);
  window.update(20, 5, 32, 10);
  EXPECT_EQ(window.first, 8);
  window.update(20, 5, 32, -100);
  EXPECT_EQ(window.first, 27);
}

TEST(SmTimelineLayout, ADragSeeksAndADoubleClickSelects) {
  const Transposed run;
  EXPECT_EQ(SmTimelineLayout::rows_in(run.navigator, kArea), sample::kSms);
  const SmTimelineLayout layout = SmTimelineLayout::of(run.navigator, {.first = 1, .count = 2}, kArea, screen());
  std::vector<std::uint32_t> blocks;
  for (const SmTimelineLayout::Bar& bar : layout.rows.at(1).bars) blocks.push_back(bar.block);
  ASSERT_THAT(blocks, testing::ElementsAre(2, 10, 6, 14));
  Mouse mouse = hover(layout.rows[1].bars[3].rect);
  EXPECT_THAT(respond(layout, run.navigator, mouse).tooltip, testing::StartsWith("Block (2, 3), "));
  mouse.double_clicked = true;
  EXPECT_EQ(asked<action::SelectBlock>(respond(layout, run.navigator, mouse)).block, 14);
  const Rect axis = layout.page.area();
  EXPECT_NEAR(asked<action::Seek>(respond(layout, run.navigator, drag(axis, {axis.x + axis.w / 4, 0}))).time, 500, 1);
}

}  // namespace
}  // namespace wg::layouts
