// Work that only the GPU engine can run side by side, and the schedule by a coarse timer.
#include <sstream>

#include "core/speed/timeline/run_timeline.h"
#include "cuda_backend/engine/sm_clock.h"
#include "tests/backend/residency.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace engine;

using testing::HasSubstr;

class Overlap : public OnEngine {
 protected:
  void run_case(const char* how, const char* notice) {
    options.program_arguments = {how};
    run_cleanly(program("gpu_waits.cu"));
    EXPECT_EQ(printed(), "7 cudaSuccess\n");
    EXPECT_THAT(notices(1), HasSubstr(notice));
    EXPECT_EQ(totals(2).global_store.requests, 1);
  }
};

TEST_F(Overlap, AKernelWaitsForAParallelBranch) { run_case("graph", "waiting for a parallel branch"); }
TEST_F(Overlap, AKernelWaitsForAStreamToWriteAValue) { run_case("write", "polls memory on line 10"); }
TEST_F(Overlap, AStreamWaitsForALaterKernel) { run_case("wait", "Earlier work was still running"); }

TEST_F(Overlap, OfAPipelineIsMeasuredWithinItsRange) {
  options.program_arguments = {"8388608", "3000"};
  options.measures_times = true;
  run_cleanly(program("pipeline.cu"));
  const RunTimeline timeline = timeline_of(recording);
  ASSERT_TRUE(timeline.is_measured);
  EXPECT_GT(timeline.overlap_ns(), 0);
  const auto is_range = [](HostCallKind kind) {
    return [=](const TimedCall& timed) { return timed.call->kind == kind; };
  };
  EXPECT_LE(std::ranges::find_if(timeline.calls, is_range(HostCallKind::BeginRange))->host.start, timeline.total.start);
  EXPECT_GE(timeline.calls.back().host.start, timeline.total.start + timeline.copy_ns / 2);
}

using CoarseTimer = OnEngine;

TEST_F(CoarseTimer, TheProbesReadTheSmsOwnClock) {
  options.program_arguments = {"3000"};
  run_cleanly(program("block_times.cu"));
  const Schedule& schedule = launch(2).schedule.value();
  std::set<std::uint64_t> remainders;
  for (std::size_t i = 0; i < schedule.sm.size(); ++i)
    remainders.insert((schedule.end_ns[i] - schedule.start_ns[i]) % 32);
  EXPECT_GT(remainders.size(), 24) << "no GPU's timer is that fine";
  EXPECT_LE(most_resident(schedule), launch(2).begin.occupancy->blocks_per_sm);
}

TEST_F(CoarseTimer, GivesTheDurationsThatTheRealOneDoes) {
  constexpr std::uint64_t kTickNs = 1024;
  for (const char* blocks : {"4", "3000"}) {
    options.program_arguments = {blocks};
    run_cleanly(program("block_times.cu"));
    std::istringstream text(printed());
    probes::ClockPace pace{.tick_ns = kTickNs};
    text >> pace.ns >> pace.cycles;
    std::vector<std::uint64_t> lasted_ns;
    std::vector<probes::BlockTimes> coarse;
    std::uint64_t end_ns = 0;
    std::uint32_t end_cycles = 0;
    for (probes::BlockTimes block{};
         text >> block.start_ns >> block.start_cycles >> block.sm >> end_ns >> end_cycles;) {
      lasted_ns.push_back(end_ns - block.start_ns);
      block.start_ns -= block.start_ns % kTickNs;
      block.end_ns = end_ns - end_ns % kTickNs;
      block.end_cycles = end_cycles;
      coarse.push_back(block);
    }
    if (std::ranges::all_of(lasted_ns, [](std::uint64_t ns) { return ns % kTickNs == 0; }))
      GTEST_SKIP() << "this GPU's timer is coarse itself";

    const Schedule schedule = refined_schedule(coarse, pace);
    ASSERT_EQ(schedule.sm.size(), std::stoul(blocks));
    double most_error_ns = 0;
    for (std::size_t i = 0; i < coarse.size(); ++i) {
      most_error_ns = std::max(most_error_ns, std::abs(static_cast<double>(schedule.end_ns[i] - schedule.start_ns[i]) -
                                                       static_cast<double>(lasted_ns[i])));
    }
    EXPECT_LT(most_error_ns, kTickNs / 8) << blocks;
    EXPECT_LE(most_resident(schedule), launch(2).begin.occupancy->blocks_per_sm);
  }
}

}  // namespace
}  // namespace wg::test
