#include <gmock/gmock.h>

#include <vector>

#include "core/analysis/costs/shapes.h"
#include "core/explain/comparison.h"
#include "tests/viz/sample_trials.h"
#include "viz/model/sizing/sweep_points.h"

namespace wg {
namespace {

TEST(Judgement, IsWhatASweepCounts) {
  Recording recording;
  sample::apply_all(recording, sample::stopped_run({400, 1, 1}, {256, 1, 1}));
  viz::SweepPoints sweep;
  std::vector<Judgement> judgements;
  std::uint32_t number = kFirstTrial;
  for (const Result result : {Result::Same, Result::Reordered, Result::Differs, Result::Differs, Result::Failed}) {
    sample::apply_all(recording,
                      sample::answer({.trial = number, .grid = {800, 1, 1}, .block = {128, 1, 1}}, 5, result));
    sweep.points.push_back({.trial = &recording.trials().at(number++)});
    judgements.push_back(judgement_of(*sweep.points.back().trial));
  }
  using enum Judgement;
  EXPECT_THAT(judgements, testing::ElementsAre(Same, Same, Differs, Differs, Failed));
  EXPECT_EQ(judgement_of(recording.launches().front()), NotJudged);
  EXPECT_THAT(sweep.summary(), testing::StartsWith("2 same, 2 differ, 1 failed."));
}

}  // namespace
}  // namespace wg
