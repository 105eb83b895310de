#include "core/analysis/costs/request_cost.h"

#include <gmock/gmock.h>

#include "tests/truth/requests.h"

namespace wg::test {
namespace {

void expect_measured_costs(const char* table, std::size_t row_count) {
  const std::vector<MeasuredRequest> rows = measured_requests(table);
  ASSERT_EQ(rows.size(), row_count);
  for (std::size_t i = 0; i < rows.size(); ++i)
    EXPECT_EQ(cost_of(rows[i].request).cost, rows[i].cost) << "row " << i + 1;
}

Request strided(Space space, std::uint32_t bytes, std::uint64_t stride) {
  Request request{.space = space, .bytes = bytes, .mask = ~0U};
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) request.addresses[lane] = lane * stride;
  return request;
}

TEST(RequestCost, IsWhatTheHardwareMeasured) { expect_measured_costs("requests.tsv", 1413); }

TEST(RequestCost, OfSharedAtomicsIsWhatTheHardwareMeasured) { expect_measured_costs("shared_atomics.tsv", 140); }

TEST(RequestCost, OfMatrixRowsAndCopiesIsWhatTheHardwareMeasured) {
  const std::vector<MeasuredCopy> rows = measured_copies();
  ASSERT_EQ(rows.size(), 669);
  std::size_t missed = 0;
  for (const MeasuredCopy& row : rows) {
    SCOPED_TRACE(&row - rows.data());
    const Tally shared = row.shared_cost();
    EXPECT_TRUE(row.sectors < 0 || std::cmp_equal(load_cost(row.copy).cost, row.sectors));
    if (row.wavefronts < 0) continue;
    EXPECT_EQ(shared.ideal, row.ideal);
    if (std::cmp_equal(shared.cost, row.wavefronts)) continue;
    // The rule for copies that skip L1 is not exact where they shuffle the pieces of a line. The manual says so.
    ++missed;
    EXPECT_EQ(row.op, "cg");
    EXPECT_NEAR(shared.cost, row.wavefronts, row.wavefronts / 6.0);
  }
  EXPECT_EQ(missed, 11);
}

TEST(RequestCost, WavefrontsServeEveryActiveLaneOnce) {
  for (const auto& [request, cost] : measured_requests("requests.tsv")) {
    if (request.space != Space::Shared) continue;
    LaneMask served = 0;
    for (const LaneMask lanes : wavefronts_of(request)) {
      ASSERT_NE(lanes, 0);
      ASSERT_EQ(served & lanes, 0);
      served |= lanes;
    }
    ASSERT_EQ(served, request.mask);
  }
}

TEST(RequestCost, IdealIsOneWavefrontAGroupAndTheSectorsThatTheBytesNeed) {
  EXPECT_EQ(cost_of(strided(Space::Shared, 8, 8)), (Tally{1, 32, 2, 2}));
  EXPECT_EQ(cost_of(strided(Space::Shared, 8, 256)), (Tally{1, 32, 32, 2}));
  EXPECT_EQ(cost_of(strided(Space::Global, 4, 12)), (Tally{1, 32, 12, 4}));
  EXPECT_EQ(cost_of(strided(Space::Global, 4, 0)), (Tally{1, 32, 1, 1}));
}

TEST(RequestCost, LocalMemoryInterleavesTheLanes) {
  EXPECT_EQ(cost_of(strided(Space::Local, 4, 0)), (Tally{1, 32, 4, 4}));
  EXPECT_EQ(cost_of(strided(Space::Local, 16, 0)), (Tally{1, 32, 16, 16}));
  EXPECT_EQ(cost_of(strided(Space::Local, 4, 4)), (Tally{1, 32, 32, 4}));
}

TEST(RequestCost, SectorsKnowTheirUsedBytes) {
  const std::vector<Sector> sectors = sectors_of(strided(Space::Global, 4, 16));
  ASSERT_EQ(sectors.size(), 16);
  EXPECT_EQ(sectors[1].address, 32);
  EXPECT_EQ(sectors[1].used_bytes, 0x000f000f);
  EXPECT_EQ(sectors[1].lanes, 0b1100);
}

TEST(MachineRequest, FollowsFusion) {
  WarpTrace warp;
  warp.addresses = {4, 16};
  const TraceEvent event(0, 0, 0b101, 0, 0, 0, 0, Space::Shared);
  Site site{.bytes = 4, .machine_bytes = 16};
  EXPECT_EQ(machine_request(site, warp, event).bytes, 16);
  EXPECT_THAT(std::span(machine_request(site, warp, event).addresses.data(), 3), testing::ElementsAre(0, 0, 16));
  site.fused_across_turns = true;
  EXPECT_EQ(machine_request(site, warp, event).mask, 0b100);
  site.machine_bytes = 0;
  EXPECT_EQ(cost_of(machine_request(site, warp, event)), Tally{});
}

}  // namespace
}  // namespace wg::test
