// The model of traffic and time, on real runs and against figures that follow from their source.
#include <gmock/gmock.h>

#include "core/explain/findings.h"
#include "core/explain/speed_words.h"
#include "core/speed/line_cache.h"
#include "tests/ui/real_run.h"
#include "viz/model/speed/cache_film.h"
#include "viz/model/speed/roofline.h"
#include "viz/model/speed/scheduler_run.h"

namespace wg {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

class SpeedOfKernels : public testing::Test {
 protected:
  [[nodiscard]] const Launch& launch_of(const std::string& kernel, std::ptrdiff_t nth = 0) const {
    const auto is_it = [&](const Launch& launch) { return run.kernel_of(launch).name == kernel; };
    return std::ranges::find_if(run.launches(), is_it)[nth];
  }
  [[nodiscard]] Speed speed_of(const std::string& kernel, std::ptrdiff_t nth = 0) {
    return *speeds.of(launch_of(kernel, nth));
  }
  [[nodiscard]] std::string advice_on(const std::string& kernel, std::ptrdiff_t nth = 0) {
    std::string text;
    for (const Finding& finding : findings_of(speeds, launch_of(kernel, nth)))
      text += finding.kind.name() + ": " + finding.message + "\n";
    return text;
  }

  static constexpr double kThreads = 1 << 18;
  Recording run = run_on_cpu("ui/programs/speeds.cu");
  SpeedModel speeds{run};
};

TEST_F(SpeedOfKernels, TrafficFollowsTheAddresses) {
  const Flow strided = speed_of("strided").traffic.total;
  EXPECT_EQ(strided.l2_read_sectors, kThreads);
  EXPECT_EQ(strided.dram_read_bytes, 64 * kThreads) << "DRAM moves two sectors at a time";
  EXPECT_EQ(strided.l2_write_sectors, kThreads / 8);

  const Traffic stencil = speed_of("stencil").traffic;
  EXPECT_GT(stencil.total.l1_hit_share(), 0.8);
  EXPECT_THAT(stencil.total.dram_read_bytes, DoubleNear(4 * 514 * 514, 64));
  EXPECT_EQ(stencil.arrays.at(0).l2_read_sectors, stencil.total.l2_read_sectors);
  EXPECT_EQ(stencil.arrays.at(1).dram_write_bytes, 4 * kThreads);

  const Traffic table = speed_of("look_up").traffic;
  EXPECT_THAT(table.arrays.at(0).l2_read_sectors, DoubleNear(132 * 128, 200)) << "each SM fetches the table once";
  EXPECT_EQ(table.arrays.at(0).dram_read_bytes, 4096);

  const Flow tiny = speeds.of(run.launches().back())->traffic.total;
  EXPECT_EQ(tiny.dram_read_bytes, 64);
  EXPECT_EQ(tiny.dram_write_bytes, 64) << "ten floats lie in two sectors";
}

TEST_F(SpeedOfKernels, ArithmeticIsCountedThroughLoopsAndBranches) {
  EXPECT_EQ(speed_of("horner").work.fp32_flops, 2 * 1001 * kThreads);
  EXPECT_EQ(speed_of("horner").work.fp64_flops, 0);
  EXPECT_EQ(speed_of("some_lanes").work.fp32_flops, 2 * 10 * kThreads / 4);
  EXPECT_LT(speed_of("some_lanes").active_lanes, 24);
  EXPECT_EQ(speed_of("horner").active_lanes, 32);
}

TEST_F(SpeedOfKernels, EachIsBoundByWhatItStrains) {
  EXPECT_EQ(speed_of("horner").bound_by(), Limit::Fp32);
  EXPECT_EQ(speed_of("horner", 1).bound_by(), Limit::Latency);
  EXPECT_EQ(speed_of("horner", 2).bound_by(), Limit::Launch);
  EXPECT_EQ(speed_of("horner", 3).bound_by(), Limit::Tail);
  EXPECT_EQ(speed_of("tally").bound_by(), Limit::Atomics);
  EXPECT_EQ(speed_of("number").bound_by(), Limit::Blocks);
  EXPECT_EQ(estimate_label(speed_of("tally")), "estimate (calibrated)");
}

TEST_F(SpeedOfKernels, AdviceComesWhereItWouldSaveTime) {
  EXPECT_EQ(advice_on("stencil"), "");
  EXPECT_THAT(advice_on("tally"), testing::ContainsRegex("^atomic_contention: .*could save about 9"));
  EXPECT_EQ(advice_on("tally", 1), "") << "its atomics are spread out";
  EXPECT_THAT(advice_on("number"), testing::StartsWith("idle_lanes: A block has 1 thread"));
  EXPECT_EQ(advice_on("number", 1), "") << "a blackboard example";
  EXPECT_THAT(advice_on("literals"), testing::StartsWith("double_precision: "));
  EXPECT_THAT(advice_on("flip"), HasSubstr("walk down a column"));
  EXPECT_THAT(advice_on("rows"), HasSubstr("With rows of 65 floats: 1 wavefront."));
}

TEST_F(SpeedOfKernels, TheCacheThatIsWatchedHitsAndEvicts) {
  const Launch& launch = launch_of("stencil");
  const viz::CacheFilm film(*run.device(), run.kernel_of(launch), launch, *sampled_traces(launch).front());
  EXPECT_EQ(film.visits().back().fetched_sectors, film.visits().back().distinct_sectors);
  EXPECT_GT(film.visits().back().hit_count, film.visits().size() / 2);

  LineCache cache(2);
  EXPECT_EQ(cache.visit(1, 0b01, 0).missed, 0b01);
  EXPECT_EQ(cache.visit(2, 0b01, 0).evicted, std::nullopt);
  EXPECT_EQ(cache.visit(1, 0b11, 1).missed, 0b10);
  EXPECT_EQ(cache.visit(3, 0b01, 2).evicted, 2);

  const viz::Roofline roofline(speeds, launch_of("horner"));
  EXPECT_THAT(roofline.points.front().label, testing::EndsWith(": horner")) << "its other launches are points too";
  EXPECT_EQ(roofline.points.front().flops_per_byte, 2 * 1001 / 8.0);
  for (const viz::RoofPoint& point : roofline.points)
    EXPECT_LE(point.flops_per_ns, roofline.peak_flops_per_ns) << point.label;
}

TEST(Scheduler, IsBusyOnceEnoughWarpsCoverAWait) {
  const SchedulerLoad load{.instructions = 10, .waiting_cycles = 30};
  const auto starts = [&](std::uint32_t warps) {
    std::vector<double> all;
    for (const auto& turn : viz::SchedulerRun(load, warps, 8).turns) all.push_back(turn.start);
    all.resize(5);
    return all;
  };
  EXPECT_THAT(starts(2), ElementsAre(0, 10, 40, 50, 80));
  EXPECT_THAT(starts(4), ElementsAre(0, 10, 20, 30, 40));
  EXPECT_EQ(viz::SchedulerRun(load, 2, 8).busy_share, 0.5);
  EXPECT_EQ(viz::SchedulerRun(load, 2, 8).warps_needed, 4);
}

}  // namespace
}  // namespace wg
