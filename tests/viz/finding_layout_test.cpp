#include "viz/model/findings/finding_layout.h"

#include "tests/viz/layout_fixture.h"
#include "viz/model/findings/finding_array_layout.h"

namespace wg::layouts {
namespace {

std::vector<std::optional<std::int64_t>> shown_around(std::int64_t index) {
  std::vector<std::optional<std::int64_t>> indices;
  for (const auto& cell : CloseUpLayout::of({.end = 100, .index = index}, 0, kArea).cells)
    indices.push_back(cell.index);
  return indices;
}

TEST(FindingLayout, EachPartysCardLeadsToItsMoment) {
  Finding finding;
  finding.moments.resize(1);
  EXPECT_EQ(FindingLayout::of(sample::kernel(), finding, kArea).cards.size(), 1);
  finding.moments.resize(2);
  const FindingLayout layout = FindingLayout::of(sample::kernel(), finding, kArea);
  EXPECT_TRUE(layout.reaches_memory);
  const auto shown = asked<action::ShowFinding>(respond(layout, 3, press(layout.cards.at(1))));
  EXPECT_EQ(shown.index, 3);
  EXPECT_EQ(shown.moment, 1);
  EXPECT_EQ(layout.card_at(hover(layout.cards[0])), 0);
  EXPECT_TRUE(is_silent(respond(layout, 3, press(layout.between))));

  const FindingThreadsLayout threads = FindingThreadsLayout::of(layout.cards, {1024, 1, 1}, layout.rest);
  EXPECT_EQ(threads.bars.at(1).x, layout.cards[1].x);
  EXPECT_TRUE(lies_in(threads.cell(31, 31), kArea));
  EXPECT_GE(threads.label_step * threads.cells.h / 32, font::kSmall.size);
}

TEST(CloseUpLayout, ShowsTheArraysEndAndAGapBeforeAFarElement) {
  using testing::ElementsAre;
  EXPECT_THAT(shown_around(1), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(shown_around(101), ElementsAre(96, 97, 98, 99, 100, 101, 102, 103, 104));
  EXPECT_THAT(shown_around(500), ElementsAre(95, 96, 97, 98, 99, 100, 101, std::nullopt, 500));
  EXPECT_THAT(shown_around(-50), ElementsAre(-50, std::nullopt, -2, -1, 0, 1, 2, 3, 4));
  const CloseUpLayout layout = CloseUpLayout::of({.end = 100, .index = 101}, 0, kArea);
  for (const CloseUpLayout::Cell& cell : layout.cells) EXPECT_EQ(cell.wall_after.has_value(), cell.index == 99);
  EXPECT_GT(layout.spot.x, layout.whole.right());
}

TEST(CloseUpLayout, AMatrixIsWrittenUpToTheLastRowAndColumn) {
  const CloseUpLayout layout = CloseUpLayout::of({.end = 100, .index = 47, .is_tail = true}, 10, kArea);
  EXPECT_NEAR(layout.written.w, 0.8 * layout.whole.w, 0.01);
  EXPECT_NEAR(layout.written.h, 0.5 * layout.whole.h, 0.01);
}

TEST(FindingArrayLayouts, PlaceAMisalignedAccessAndListTheArraysOfAStrayOnesSpace) {
  const MisalignedLayout misaligned = MisalignedLayout::of(0x102, 4, kArea);
  EXPECT_FLOAT_EQ(misaligned.access.center().x, kArea.center().x);
  const Transposed run;
  const StrayLayout stray = StrayLayout::of(run.launch(), Space::Shared, kArea);
  ASSERT_EQ(stray.arrays.size(), 1);
  EXPECT_EQ(stray.arrays[0]->name, "tile");
}

}  // namespace
}  // namespace wg::layouts
