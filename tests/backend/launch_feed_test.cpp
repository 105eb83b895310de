#include "cuda_backend/engine/link/launch_reporter.h"

#include <gmock/gmock.h>

#include "cuda_backend/engine/findings/hazard_findings.h"

namespace wg::test {
namespace {

using namespace engine;

class NoViewer final : public Client {
 public:
  void send(const Event& /*event*/) override {}
  Command next_command() override { return Cancel{}; }
  [[nodiscard]] bool has_cancelled() const override { return false; }
};

TEST(TrialTime, FollowsTheOwnCountUpToTheTimeout) {
  NoViewer viewer;
  Configure settings;
  settings.timeout_seconds = 30;
  DetailBudget budget;
  LaunchReporter trial = LaunchReporter(viewer, settings, budget, 1).for_trial(kFirstTrial, false);
  EXPECT_EQ(trial.timeout_seconds(), 2);
  trial.limit_trial(100);
  EXPECT_EQ(trial.timeout_seconds(), 6);
  trial.limit_trial(1000);
  EXPECT_EQ(trial.timeout_seconds(), 30);
}

TEST(FindingLimit, IsToldOnceAndOnlyWhenAFindingWasDropped) {
  KernelPlan plan;
  plan.kernel = std::make_unique<Kernel>();
  HazardFindings findings(plan, {1, 1, 1}, {64, 1, 1});
  Hazards races;
  const auto race_on_a_new_line = [&] {
    const auto site = static_cast<std::uint32_t>(plan.kernel->sites.size());
    Site& store = plan.kernel->sites.emplace_back();
    store.kind = SiteKind::Store;
    store.file = 0;
    store.line = site + 1;
    races.add(
        Hazard{.first = Moment(0, 0, 0, site, -1, Space::Shared), .second = Moment(0, 0, 32, site, -1, Space::Shared)});
    return findings.add(races, {}).size();
  };
  for (int line = 1; line <= 12; ++line) EXPECT_EQ(race_on_a_new_line(), 1U);
  EXPECT_TRUE(findings.add(races, {}).empty());
  EXPECT_EQ(findings.take_limit_notice(), std::nullopt);
  EXPECT_EQ(race_on_a_new_line(), 0U);
  EXPECT_THAT(findings.take_limit_notice(), testing::Optional(testing::HasSubstr("first 12 findings")));
  EXPECT_EQ(race_on_a_new_line(), 0U);
  EXPECT_EQ(findings.take_limit_notice(), std::nullopt);
}

}  // namespace
}  // namespace wg::test
