// What the host puts in the probes' buffers, and what it makes of their contents.
#include <cstdint>
#include <vector>

#include "tests/driver/on_fake_driver.h"

namespace wg::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Key;

class Passes : public OnFakeDriver {
 protected:
  [[nodiscard]] std::vector<Tally> tallies() const {
    std::vector<Tally> found;
    for (const SiteCount& count : launch(1).counts.value().sites) found.push_back(count.tally);
    return found;
  }

  [[nodiscard]] std::vector<SiteKind> site_kinds() const {
    std::vector<SiteKind> kinds;
    for (const Site& site : recording.kernel_of(launch(1)).sites) kinds.push_back(site.kind);
    return kinds;
  }
};

TEST_F(Passes, ATalliedCountIsReadFromItsRowsAndGivesTheTraffic) {
  run_scenario("once", 128);
  ASSERT_THAT(site_kinds(), ElementsAre(SiteKind::Branch, SiteKind::Load, SiteKind::Store, SiteKind::Exit));
  // Three whole warps of four sectors, and four lanes in one.
  const Tally access{4, 100, 13, 13};
  EXPECT_THAT(tallies(), ElementsAre(Tally{4, 128, 1, 0}, access, access, Tally{4, 128, 0, 0}));
  const Counts& counts = *launch(1).counts;
  EXPECT_TRUE(counts.complete);
  EXPECT_EQ(counts.blocks_started, 2U);
  EXPECT_EQ(counts.blocks_finished, 2U);
  EXPECT_THAT(counts.traffic, ElementsAre(ArrayTraffic{.array = 0, .load_sectors = 13, .store_sectors = 13}));
  // Each bit stands for two ints.
  const Footprint& footprint = launch(1).footprints.value().arrays.at(0);
  EXPECT_THAT(footprint.loads, ElementsAre(0xffffffff, 0x3ffffULL << 32));
  EXPECT_EQ(footprint.stores, footprint.loads);
}

TEST_F(Passes, GeneralCountsAreSummedOverShardsAndKeptApartByArray) {
  run_scenario("strided", 4);
  ASSERT_THAT(site_kinds(), ElementsAre(SiteKind::Load, SiteKind::Store, SiteKind::Exit));
  EXPECT_THAT(tallies(), ElementsAre(Tally{4, 128, 64, 16}, Tally{4, 128, 16, 16}, Tally{4, 128, 0, 0}));
  EXPECT_THAT(launch(1).arrays, ElementsAre(Field(&Array::name, "in"), Field(&Array::name, "out")));
  EXPECT_THAT(launch(1).counts->traffic,
              ElementsAre(ArrayTraffic{.array = 0, .load_sectors = 64}, ArrayTraffic{.array = 1, .store_sectors = 16}));
  const std::vector<Footprint>& footprints = launch(1).footprints.value().arrays;
  EXPECT_THAT(footprints.at(0).stores, ElementsAre(0, 0));
  EXPECT_THAT(footprints.at(1).stores, ElementsAre(0xffffffff, 0xffffffffULL << 32));
}

TEST_F(Passes, ATraceHasEachLanesAddressAndValue) {
  run_scenario("strided", 4);
  ASSERT_THAT(launch(1).traces, ElementsAre(Key(0), Key(1)));
  const WarpTrace& warp = launch(1).traces.at(1).warps.at(1);
  std::vector<std::uint64_t> addresses(64);
  std::vector<std::uint32_t> values(64);
  for (std::uint32_t lane = 0; lane < 32; ++lane) {
    const std::uint32_t thread = 96 + lane;
    addresses[lane] = launch(1).arrays.at(0).base + thread * 16;
    addresses[32 + lane] = launch(1).arrays.at(1).base + thread * 4;
    values[lane] = values[32 + lane] = thread * 4;
  }
  EXPECT_EQ(warp.addresses, addresses);
  EXPECT_EQ(warp.values, values);
  EXPECT_FALSE(warp.capped);
}

TEST_F(Passes, TheLanesOfADivergedWarpAreJoinedIntoEventsAgain) {
  run_scenario("once", 128);
  const WarpTrace& warp = launch(1).traces.at(1).warps.at(1);
  std::vector<std::vector<std::uint64_t>> seen;
  seen.reserve(warp.events.size());
  for (const TraceEvent& event : warp.events)
    seen.push_back({event.clock(), event.site(), event.mask(), event.detail()});
  // The clock counts from the block's first event, and the warp before has four.
  EXPECT_THAT(seen, ElementsAre(ElementsAre(40, 0, 0xffffffff, 0xfffffff0), ElementsAre(50, 1, 0xf, 0),
                                ElementsAre(60, 2, 0xf, 0), ElementsAre(70, 3, 0xffffffff, 0)));
  EXPECT_THAT(warp.values, ElementsAre(1, 1, 1, 1, 12, 12, 12, 12));
}

TEST_F(Passes, ATraceIsCappedOnlyOnceItsBufferOverflows) {
  // Each turn has two events, and the exit is one more.
  run_scenario("repeated", 511);
  ASSERT_THAT(site_kinds(), ElementsAre(SiteKind::Store, SiteKind::Branch, SiteKind::Exit));
  EXPECT_EQ(launch(1).traces.at(0).warps.at(0).events.size(), 1023U);
  EXPECT_FALSE(launch(1).traces.at(0).warps.at(0).capped);

  for (const std::uint64_t turns : {512, 700}) {
    run_scenario("repeated", static_cast<int>(turns));
    const WarpTrace& warp = launch(1).traces.at(0).warps.at(0);
    EXPECT_EQ(warp.events.size(), 1024U);
    EXPECT_TRUE(warp.capped);
    EXPECT_EQ(warp.values.back(), 511U);
    EXPECT_THAT(notices(1), HasSubstr("first 1024 events"));
    EXPECT_EQ(tallies().front().requests, turns);
  }
}

TEST_F(Passes, MoreBlocksThanOnePassHoldsAreTracedInSeveral) {
  for (std::uint32_t block = 0; block < 10; ++block) options.engine_settings.trace_blocks.push_back({block, 0, 0});
  run_scenario("numbered", 10);
  ASSERT_EQ(launch(1).traces.size(), 10U);
  for (const auto& [block, trace] : launch(1).traces)
    EXPECT_EQ(trace.warps.at(0).addresses.at(0), launch(1).arrays.at(0).base + block * 256);
}

TEST_F(Passes, ABlockWhoseBarriersAreUnusualIsTracedUnasked) {
  for (const int block : {2, 5}) {
    run_scenario("barrier_in", block);
    ASSERT_THAT(site_kinds(),
                ElementsAre(SiteKind::Branch, SiteKind::Barrier, SiteKind::Load, SiteKind::Store, SiteKind::Exit));
    EXPECT_THAT(launch(1).traces, testing::UnorderedElementsAre(Key(0), Key(1), Key(4), Key(7), Key(block)));
  }
}

TEST_F(Passes, AScheduleIsFinerThanTheTimerAndKeepsTheKernelsResidency) {
  run_scenario("numbered", 6);
  const Schedule& schedule = launch(1).schedule.value();
  EXPECT_THAT(schedule.sm, ElementsAre(0, 1, 2, 3, 0, 1));
  EXPECT_THAT(schedule.start_ns, ElementsAre(0, 0, 0, 0, fake::kWaveNs, fake::kWaveNs));
  for (std::size_t block = 0; block < 6; ++block)
    EXPECT_EQ(schedule.end_ns.at(block) - schedule.start_ns.at(block), fake::kBlockNs);
  EXPECT_EQ(launch(1).begin.occupancy->blocks_per_sm, 16U);
  EXPECT_THAT(driver.runs, Each(Field(&KernelRun::resident_blocks, 16)));
}

TEST_F(Passes, TheTimeIsThatOfTheKernelWithoutProbes) {
  run_scenario("once", 128);
  EXPECT_DOUBLE_EQ(launch(1).timing.value().median_us, fake::kPlainRunNs / 1e3);
  EXPECT_DOUBLE_EQ(launch(1).counts.value().elapsed_ms, fake::kProbedRunNs / 1e6);
}

TEST_F(Passes, MarksTellWhichBytesNothingHasWritten) {
  run_scenario("half_written");
  EXPECT_THAT(
      launch(1).findings,
      ElementsAre(Field(&Finding::message, HasSubstr("Thread 0 of block 1 reads in[64], which nothing has written"))));
}

TEST_F(Passes, ALargeGridHasACappedScheduleAndFootprintsThatBlocksShare) {
  // A trial's schedule holds 65,536 blocks, which is not a whole number of these rows.
  commands = {TryShape{.launch = 1, .trial = kFirstTrial, .grid = {257, 256, 1}, .block = {1, 1, 1}, .detailed = true}};
  run_scenario("once", 128);
  const Launch& trial = recording.trials().at(kFirstTrial);
  EXPECT_EQ(trial.counts.value().blocks_finished, 257U * 256);
  EXPECT_EQ(trial.footprints.value().blocks_per_entry, 8U);
  EXPECT_EQ(trial.footprints->arrays.at(0).stores.at(1), 0xf0U);
  ASSERT_EQ(trial.schedule.value().start_ns.size(), 65536U);
  EXPECT_EQ(trial.schedule->start_ns.back(), 65535U / fake::kSmCount * fake::kWaveNs);
  EXPECT_THAT(trial.notices, testing::Contains(Field(&Notice::text, HasSubstr("first 65536 blocks"))));
}

}  // namespace
}  // namespace wg::test
