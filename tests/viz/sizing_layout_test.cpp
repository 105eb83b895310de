// The layouts and hit tests of the Sizing view's pictures.
#include "tests/viz/layout_fixture.h"
#include "tests/viz/sample_trials.h"
#include "viz/model/sizing/limits_layout.h"
#include "viz/model/sizing/shape_layout.h"
#include "viz/model/sizing/sweep_layout.h"

namespace wg::layouts {
namespace {

/// A live run that has stopped at a launch with this block.
struct StoppedRun {
  explicit StoppedRun(Dim3 block) {
    sample::apply_all(recording, sample::stopped_run({64, block.y, 1}, block));
    sizing.emplace(recording, recording.launches().front(), true);
  }

  [[nodiscard]] ShapeLayout shape() const {
    return ShapeLayout::of(*sizing, *recording.device(), ShapeScale::fitting(*sizing), kArea, screen());
  }

  Recording recording;
  std::optional<Sizing> sizing;
};

TEST(ShapeLayout, EachPartDragsItsOwnSize) {
  const StoppedRun run({16, 8, 1});
  const ShapeLayout layout = run.shape();
  EXPECT_EQ(layout.threads.size(), 128);
  const auto dragged = [&](Rect from, Point to) { return asked<action::Resize>(respond(layout, drag(from, to))); };
  const Rect corner = layout.cells(31, 5);
  EXPECT_EQ(dragged(layout.field, {corner.x, corner.y}).block, (Dim3{32, 5, 1})) << "large sizes snap to fours";
  EXPECT_EQ(dragged(layout.stack, layout.stack.center()).block, (Dim3{16, 8, 6}));
  EXPECT_EQ(dragged(layout.shared.middle, layout.shared.middle.center()).shared_bytes, 64 << 10);
  EXPECT_THAT(respond(layout, hover(layout.stack)).tooltip, testing::HasSubstr("along z"));
  EXPECT_TRUE(is_silent(respond(layout, hover(layout.field))));
}

TEST(ShapeLayout, ThreadsPastTheLimitAreAFewStretches) {
  StoppedRun run({100, 1, 1});
  EXPECT_EQ(run.shape().idle_lanes, run.shape().cells(4, 3, 28));
  run.sizing->apply(action::Resize{.block = Dim3{4000, 1, 1}});
  const ShapeLayout layout = run.shape();
  EXPECT_EQ(layout.threads.size(), 1024);
  EXPECT_THAT(layout.too_many, testing::ElementsAre(layout.cells(0, 32, 32, 93)));

  const LimitsLayout limits = LimitsLayout::of(run.sizing->preview().broken, kArea, screen());
  EXPECT_EQ(limits.limits.at(0).sentence, "4,000 where 1,024 is the most: 2,976 too many.");
  EXPECT_FLOAT_EQ(limits.limits[0].split, 0.256F);
  EXPECT_TRUE(limits.overhang);
}

TEST(WavesLayout, DrawsOnlyTheLastWaves) {
  const WavesLayout layout = WavesLayout::of(1000000, kArea);
  EXPECT_THAT(respond(layout, {5000, 1, 1}, hover(layout.bars.area)).tooltip,
              testing::EndsWith("the last 48 waves of the grid's 5,000 blocks."));
}

TEST(SweepLayout, APointOfACurveOpensItsTrialOrTakesItsShape) {
  StoppedRun run({256, 1, 1});
  sample::apply_all(run.recording,
                    sample::answer({.trial = kFirstTrial, .grid = {256, 1, 1}, .block = {64, 1, 1}}, 50));
  const SweepPoints sweep = shape_points(run.recording, *run.sizing, false);
  const SweepCurveLayout layout = SweepCurveLayout::of(sweep, SweepMetric::Occupancy, kArea);
  const auto pressed = [&](std::size_t i) {
    return respond(layout, sweep, *run.sizing, true, press(layout.column(i)));
  };
  EXPECT_EQ(asked<action::SelectTrial>(pressed(1)).trial, kFirstTrial);
  EXPECT_EQ(asked<action::Resize>(pressed(2)).block, (Dim3{96, 1, 1}));
  EXPECT_THAT(pressed(2).tooltip, testing::StartsWith("96 threads: not tried"));
  EXPECT_TRUE(pressed(7).actions.empty()) << "it is the present shape";
}

TEST(SweepLayout, EachCellOfATableTakesItsShape) {
  const StoppedRun run({16, 8, 1});
  const SweepPoints sweep = shape_points(run.recording, *run.sizing, false);
  const SweepTableLayout layout = SweepTableLayout::of(sweep, kArea, screen());
  ASSERT_GT(layout.ys.size(), 1);
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    const Dim3 block = sweep.points[i].block;
    if (block == run.sizing->shape().block) continue;
    EXPECT_EQ(asked<action::Resize>(respond(layout, sweep, *run.sizing, true, press(layout.cells[i].inside))).block,
              block);
  }
  EXPECT_TRUE(is_silent(respond(layout, sweep, *run.sizing, true, press(layout.x_labels))));
}

}  // namespace
}  // namespace wg::layouts
