// Advice on the examples as a GPU recorded them, and on made-up launches for the rules that those do not reach.
#include <gmock/gmock.h>

#include "core/analysis/costs/occupancy.h"
#include "core/explain/findings.h"
#include "core/file/recording_reader.h"
#include "tests/viz/sample_trials.h"
#include "viz/model/navigation/navigator.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using namespace viz;

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Recording example(const std::string& name) {
  Recording recording;
  read_recording(WG_SOURCE_DIR "/tests/cpu/recordings/" + name + ".wgr",
                 [&](Event event) { recording.apply(std::move(event)); });
  return recording;
}

/// The kinds of each launch's findings, in order.
std::vector<std::string> kinds_of(const Recording& recording) {
  std::vector<std::string> all;
  for (const Launch& launch : recording.launches()) {
    std::string& kinds = all.emplace_back();
    for (const Finding& finding : findings_of(recording, launch))
      kinds += (kinds.empty() ? "" : " ") + finding.kind.name();
  }
  return all;
}

TEST(Advice, NamesWhatEachExampleTeachesAndLeavesTheGoodKernelsAlone) {
  constexpr const char* kSectors = "uncoalesced";
  constexpr const char* kBanks = "bank_conflict";
  EXPECT_THAT(kinds_of(example("transpose")), ElementsAre(kSectors, kBanks, ""));
  EXPECT_THAT(kinds_of(example("reduce")), ElementsAre("divergence", kBanks, "", ""));
  EXPECT_THAT(kinds_of(example("coalescing")),
              ElementsAre("", kSectors, kSectors, kSectors, kSectors, "", kSectors, ""));
  EXPECT_THAT(kinds_of(example("private_array")), ElementsAre("", "local_memory"));
  EXPECT_THAT(kinds_of(example("surprises")),
              ElementsAre(kBanks, "", "bank_conflict bank_conflict", kBanks, "partial_barrier", ""));
  EXPECT_THAT(kinds_of(example("histogram")), ElementsAre("atomic_contention", ""));
  for (const char* name : {"matmul", "convolve"}) EXPECT_THAT(kinds_of(example(name)), ElementsAre("", "")) << name;
}

TEST(Advice, GivesItsNumbersAPaddingThatWorksAndItsRequest) {
  const Recording recording = example("transpose");
  Navigator navigator(recording, false, built_in_views());
  navigator.apply(action::SelectLaunch{2});
  const Finding finding = navigator.findings().all().at(0);
  EXPECT_THAT(finding.lines, ElementsAre(20));
  EXPECT_THAT(finding.message,
              AllOf(HasSubstr("32 wavefronts a request where 1 would do"), HasSubstr("253,952 of 262,144"),
                    HasSubstr("With rows of 33 floats: 1 wavefront.")));
  navigator.apply(action::ShowFinding{0});
  EXPECT_EQ(navigator.view(), View::Block);
  EXPECT_EQ(navigator.event()->cost.cost, 32);

  // No padding of 16-wide rows suits both the stores and the loads, and the advice must not claim one.
  const Recording surprises = example("surprises");
  for (const Finding& each : findings_of(surprises, surprises.launches()[2]))
    EXPECT_TRUE(each.message.find("With ") == std::string::npos || each.message.ends_with("conflicts remain."))
        << each.message;
}

struct MadeUp {
  MadeUp(std::uint32_t blocks, std::uint32_t threads, std::uint32_t registers = 16) {
    launch.begin = sample::Transpose{.grid = {blocks, 1, 1}, .block = {threads, 1, 1}}.begin();
    launch.begin.occupancy = std::make_unique<Occupancy>(occupancy_on(sample::hopper(), {threads, registers}));
    launch.counts = {.complete = true};
    std::vector<Event> events = sample::preamble();
    events[2] = sample::hopper();
    std::get<Kernel>(events[3]).sites.push_back(sample::site(SiteKind::Branch, Space::None, 5));
    sample::apply_all(recording, std::move(events));
  }

  MadeUp& count(std::uint32_t site, Space space, Tally tally) {
    launch.counts->sites.push_back({.site = site, .space = space, .tally = tally});
    return *this;
  }
  [[nodiscard]] std::string text() const {
    std::string all;
    for (const Finding& finding : findings_of(recording, launch))
      all += finding.kind.name() + ": " + finding.message + "\n";
    return all;
  }

  Recording recording;
  Launch launch;
};

TEST(Advice, OnOccupancyAndTailsComesOnlyWhereTheyBite) {
  EXPECT_THAT(MadeUp(100000, 32).text(),
              AllOf(HasSubstr("low_occupancy"), HasSubstr("fill 50%"), HasSubstr("Larger blocks")));
  EXPECT_THAT(MadeUp(100000, 256, 128).text(), AllOf(HasSubstr("fill 25%"), HasSubstr("limit is registers")));
  EXPECT_EQ(MadeUp(100000, 256, 64).text(), "");
  EXPECT_EQ(MadeUp(1000, 32).text(), "");
  EXPECT_THAT(MadeUp(265, 1024).text(), AllOf(HasSubstr("tail"), HasSubstr("the last has only 1"), HasSubstr("50%")));
  EXPECT_EQ(MadeUp(264, 1024).text(), "");
  EXPECT_EQ(MadeUp(2641, 1024).text(), "");
  EXPECT_EQ(MadeUp(1, 1).count(sample::kGlobalLoad, Space::Global, {10, 10, 10, 10}).text(), "");
  EXPECT_THAT(MadeUp(1, 1).count(sample::kGlobalLoad, Space::Global, {5000, 5000, 5000, 5000}).text(),
              HasSubstr("131 of the 132 SMs have nothing to do"));
}

TEST(Advice, OnTheWholeLaunchOpensTheViewThatShowsIt) {
  Recording recording;
  // Each SM has room for two of these blocks, which fill an eighth of it.
  sample::apply_all(recording, sample::stopped_run({265, 1, 1}, {128, 1, 1}));
  Navigator navigator(recording, false, built_in_views());
  const auto open = [&](const FindingKind& kind) {
    const std::vector<Finding>& all = navigator.findings().all();
    navigator.apply(action::ShowFinding{std::ranges::find(all, kind, &Finding::kind) - all.begin()});
    return navigator.view();
  };
  EXPECT_EQ(open(FindingKind::LowOccupancy), View::Calculator);
  EXPECT_EQ(open(FindingKind::Tail), View::Gpu);
  EXPECT_GT(navigator.time(), navigator.duration() / 2);
}

TEST(Advice, HalfAWarpThatSkipsIsNoDivergenceButTwoBusyHalvesAre) {
  constexpr std::uint32_t kBranch = sample::kGlobalStore + 1;
  const auto text = [&](std::uint32_t second_site, LaneMask second_lanes) {
    MadeUp made(1, 32);
    WarpTrace& warp = made.launch.traces[0].warps.emplace_back();
    warp.events.emplace_back(0, kBranch, ~0U, 0xFFFF, 0, 0, 0, Space::None);
    sample::add_access(warp, 1, sample::kGlobalLoad, Space::Global, [](auto) { return sample::kIn; }, 0xFFFF);
    warp.events.emplace_back(2, second_site, second_lanes, 0, 0, 0, 0, Space::None);
    return made.count(kBranch, Space::None, {1, 32, 1, 0}).text();
  };
  EXPECT_EQ(text(sample::kBarrier, ~0U), "");
  EXPECT_EQ(text(kBranch, ~0U), "");
  EXPECT_THAT(text(kBranch, 0xFFFF0000), HasSubstr("divergence"));
}

TEST(Advice, FollowsErrorsAndWarningsAndIsRankedByWaste) {
  MadeUp launch(1, 32);
  launch.count(sample::kGlobalLoad, Space::Global, {10, 320, 80, 40})
      .count(sample::kSharedLoad, Space::Shared, {10, 320, 320, 10})
      .count(sample::kGlobalStore + 1, Space::None, {100, 1200, 31, 0});
  launch.launch.findings = {{.kind = test::kind_named("first"), .severity = Severity::Warning},
                            {.kind = test::kind_named("second"), .severity = Severity::Error}};
  std::vector<std::string> kinds;
  for (const Finding& finding : findings_of(launch.recording, launch.launch)) kinds.push_back(finding.kind.name());
  EXPECT_THAT(kinds, ElementsAre("second", "first", "bank_conflict", "uncoalesced", "divergence"));
  launch.launch.counts->complete = false;
  EXPECT_EQ(findings_of(launch.recording, launch.launch).size(), 2);
}

}  // namespace
}  // namespace wg
