// What the schedule, trace and time passes record.
#include <bit>

#include "core/analysis/costs/request_cost.h"
#include "tests/backend/residency.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using namespace app;

using testing::ElementsAre;
using testing::Field;

using Passes = OnEngine;

TEST_F(Passes, TraceABlockOnRequestDownToEachLanesValue) {
  constexpr std::uint64_t kBlock = 16 + 3;
  options.engine_settings.stop_at_launches = true;
  run_cleanly(example("transpose.cu"), [&](const Event& event, Session& session) {
    const auto* stopped = std::get_if<Stopped>(&event);
    if (stopped == nullptr) return;
    const bool has_block = launch(stopped->launch).traces.contains(kBlock);
    session.send(has_block ? Command(Resume{}) : Command(TraceBlock{.launch = stopped->launch, .block = kBlock}));
  });
  EXPECT_EQ(printed(), "naive d9a53c9729383c76\ntiled d9a53c9729383c76\npadded d9a53c9729383c76\n");

  const Launch& tiled = launch(2);
  ASSERT_THAT(tiled.arrays,
              ElementsAre(Field(&Array::name, "out"), Field(&Array::name, "in"), Field(&Array::name, "tile")));
  EXPECT_EQ(tiled.arrays[1].bytes, 512 * 512 * 4);
  const BlockTrace& block = tiled.traces.at(kBlock);
  const WarpTrace& reader = block.warps[5];
  const TraceEvent load = events(2, reader, SiteKind::Load, Space::Shared).at(0);
  EXPECT_EQ(addresses_of(reader, load)[0] - tiled.arrays[2].base, 20);
  EXPECT_EQ(addresses_of(reader, load)[1] - tiled.arrays[2].base, 148);
  EXPECT_EQ(cost_of(machine_request(recording.kernel_of(tiled).sites[load.site()], reader, load)).cost, 32);

  // Lane 7 reads what thread (5, 7) loaded from in[39][101], which the program filled from its generator.
  const WarpTrace& writer = block.warps[7];
  const TraceEvent fetch = events(2, writer, SiteKind::Load, Space::Global).at(0);
  constexpr std::uint32_t kElement = 39 * 512 + 101;
  EXPECT_EQ(addresses_of(writer, fetch)[5] - tiled.arrays[1].base, kElement * 4);
  std::uint32_t state = 12345;
  for (std::uint32_t i = 0; i <= kElement; ++i) state = state * 1664525 + 1013904223;
  EXPECT_EQ(std::bit_cast<float>(value_of(reader, load, 7)[0]), (state >> 16) % 1000);
  EXPECT_GT(load.clock(), events(2, writer, SiteKind::Barrier).at(0).clock());

  // The block reads rows 32 to 63 and writes rows 96 to 127, and a footprint's bit is 8 rows.
  EXPECT_EQ(tiled.footprints->arrays.at(1).loads[kBlock], 0xf0);
  EXPECT_EQ(tiled.footprints->arrays.at(0).stores[kBlock], 0xf000);
  EXPECT_EQ(tiled.counts->traffic.at(0).store_sectors, 32768);
}

TEST_F(Passes, TraceShufflesAtomicsAndBranches) {
  run_cleanly(example("reduce.cu"));
  const WarpTrace& warp = launch(4).traces.at(0).warps[0];
  const std::vector<TraceEvent> shuffles = events(4, warp, SiteKind::Shuffle);
  ASSERT_EQ(shuffles.size(), 5);
  EXPECT_EQ(addresses_of(warp, shuffles[0])[3], 19);
  EXPECT_EQ(addresses_of(warp, shuffles[0])[20], 20);
  EXPECT_EQ(value_of(warp, shuffles[0], 3)[1], value_of(warp, shuffles[0], 19)[0]);
  EXPECT_EQ(events(4, warp, SiteKind::Branch).at(0).detail(), 0xfffffffe);

  std::uint32_t sum = 0;
  const TraceEvent load = events(4, warp, SiteKind::Load, Space::Global).at(0);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) sum += value_of(warp, load, lane)[0];
  const TraceEvent atomic = events(4, warp, SiteKind::Atomic, Space::Global).at(0);
  EXPECT_EQ(atomic.mask(), 1);
  EXPECT_EQ(value_of(warp, atomic, 0)[0], sum);
}

TEST_F(Passes, TraceTheSourceOfAShuffleEvenIfItTakesNoPart) {
  run_cleanly(program("short_warp.cu"));
  const WarpTrace& warp = launch(1).traces.at(0).warps[0];
  std::vector<std::uint64_t> sources;
  for (const TraceEvent& shuffle : events(1, warp, SiteKind::Shuffle))
    sources.push_back(addresses_of(warp, shuffle)[17]);
  EXPECT_THAT(sources, ElementsAre(21, 17, 15, 25, 22));
}

TEST_F(Passes, CapTracesButNotCounts) {
  options.program_arguments = {"512"};
  run_cleanly(example("matmul.cu"));
  const WarpTrace& warp = launch(1).traces.at(0).warps[0];
  EXPECT_TRUE(warp.capped);
  EXPECT_EQ(warp.events.size(), 1024);
  EXPECT_THAT(notices(1), testing::HasSubstr("first 1024 events"));
  EXPECT_EQ(totals(1).global_load.requests, 2 * 512 * 512 * 512 / 32);
}

TEST_F(Passes, ListTheLocalArraysOfALaunchThatIsNotTraced) {
  run_cleanly(program("late_locals.cu"));
  EXPECT_TRUE(launch(17).traces.empty());
  ASSERT_THAT(launch(17).arrays, ElementsAre(Field(&Array::name, "out"), Field(&Array::name, "mine")));
  EXPECT_EQ(launch(17).arrays, launch(1).arrays);
}

TEST_F(Passes, ScheduleEveryBlockWithinTheResidency) {
  run_cleanly(example("convolve.cu"));
  const Schedule& schedule = launch(2).schedule.value();
  ASSERT_EQ(schedule.sm.size(), 8000);
  EXPECT_EQ(std::set(schedule.sm.begin(), schedule.sm.end()).size(), recording.device()->sm_count);
  const int most = most_resident(schedule);
  EXPECT_GT(most, 1);
  EXPECT_LE(most, launch(2).begin.occupancy->blocks_per_sm);
  EXPECT_THAT(launch(2).begin.occupancy->limited_by, testing::Contains(Resource::Warps));
}

TEST_F(Passes, FollowAThreeDimensionalLaunch) {
  run_cleanly(program("volume.cu"));
  EXPECT_EQ(totals(1).global_store.lanes, 94 * 94 * 94);
  const BlockTrace& middle = launch(1).traces.at(launch(1).begin.grid.index_of({4, 12, 16}));
  ASSERT_EQ(middle.warps.size(), 5);
  EXPECT_EQ(events(1, middle.warps[4], SiteKind::Store, Space::Global).at(0).mask(), 0xffff);
}

}  // namespace
}  // namespace wg::test
