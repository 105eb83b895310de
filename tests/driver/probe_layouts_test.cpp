// What the host and the probes agree on without the compiler's help.
#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "core/analysis/costs/request_cost.h"
#include "core/trace/events.h"
#include "cuda_backend/probes/control.h"
#include "cuda_backend/probes/differences.h"

namespace wg::test {
namespace {

TEST(ProbeLayouts, SpacesAndKindsHaveTheValuesOfTheEvents) {
#define WG_EXPECT_SAME(Probes, Events, name) \
  EXPECT_EQ(static_cast<int>(probes::Probes::name), static_cast<int>(Events::name))
  WG_EXPECT_SAME(Space, Space, None);
  WG_EXPECT_SAME(Space, Space, Global);
  WG_EXPECT_SAME(Space, Space, Shared);
  WG_EXPECT_SAME(Space, Space, Local);
  WG_EXPECT_SAME(Space, Space, Constant);
  WG_EXPECT_SAME(Space, Space, Generic);
  WG_EXPECT_SAME(Kind, SiteKind, Load);
  WG_EXPECT_SAME(Kind, SiteKind, Store);
  WG_EXPECT_SAME(Kind, SiteKind, Atomic);
  WG_EXPECT_SAME(Kind, SiteKind, Branch);
  WG_EXPECT_SAME(Kind, SiteKind, Barrier);
  WG_EXPECT_SAME(Kind, SiteKind, WarpSync);
  WG_EXPECT_SAME(Kind, SiteKind, Shuffle);
  WG_EXPECT_SAME(Kind, SiteKind, Fence);
  WG_EXPECT_SAME(Kind, SiteKind, Exit);
  WG_EXPECT_SAME(Kind, SiteKind, Trap);
#undef WG_EXPECT_SAME
}

TEST(ProbeLayouts, AFaultIsOneStoreAndHoldsTheLastThreadOfAVeryLargeGrid) {
  constexpr std::uint64_t kBlock = (std::uint64_t{1} << 47) - 1;
  const probes::Fault fault{~std::uint64_t{0}, probes::Problem::OutsideMask, probes::Space::Generic, 1023, kBlock};
  EXPECT_EQ(sizeof fault, 16U);
  EXPECT_TRUE(fault.problem == probes::Problem::OutsideMask && fault.space == probes::Space::Generic);
  EXPECT_TRUE(fault.thread == 1023 && fault.block == kBlock);
}

TEST(ProbeLayouts, BlockTimesAreReadAsTheScheduleProbesAssemblyStoresThem) {
  const std::array<std::uint64_t, 4> words{111, std::uint64_t{7} << 32 | 222, std::uint64_t{0xabcd} << 48 | 333, 0};
  const auto times = std::bit_cast<probes::BlockTimes>(words);
  EXPECT_THAT(
      (std::array<std::uint64_t, 5>{times.start_ns, times.start_cycles, times.sm, times.end_ns, times.end_cycles}),
      testing::ElementsAre(111, 222, 7, 333, 0xabcd));
}

TEST(ProbeLayouts, TheUsualIdealIsThatOfAWholeWarpOfNeighbours) {
  for (const Space space : {Space::Global, Space::Shared}) {
    for (const std::uint32_t bytes : {1, 2, 4, 8, 16}) {
      Request request{.space = space, .bytes = bytes, .mask = 0xffffffff};
      for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) request.addresses[lane] = lane * bytes;
      EXPECT_EQ(probes::usual_ideal(static_cast<probes::Space>(space), bytes), cost_of(request).ideal) << bytes;
    }
  }
}

TEST(ProbeLayouts, MarksTellWhichBytesOfAnElementWereWritten) {
  alignas(8) const std::array<unsigned char, 8> values{1, 2, 3, 4, 5, 6, 7, 8};
  const std::array<unsigned char, 2> marks{0b1100, 0b0001};
  const probes::MarkedValues whole{values.data(), marks.data()};
  EXPECT_EQ(whole.at(0, 8), (probes::Element{0x0807060504030201, 0b0001'1100}));
  EXPECT_EQ(whole.at(1, 4), (probes::Element{0x08070605, 0b0001}));
  EXPECT_EQ(whole.at(1, 2), (probes::Element{0x0403, 0b11}));
  EXPECT_EQ(whole.at(1, 1), (probes::Element{2, 0}));
  const probes::MarkedValues skewed{&values[3], marks.data(), 3};
  EXPECT_EQ(skewed.at(1, 1), (probes::Element{5, 1}));
  EXPECT_EQ(skewed.at(2, 1), (probes::Element{6, 0}));
}

TEST(ProbeLayouts, DifferencesOfPartsMergeIntoThoseOfTheWhole) {
  const probes::ElementLayout floats{.count = 8, .bytes = 4, .is_float = true};
  const auto written = [](float value) {
    return probes::Element{std::bit_cast<std::uint32_t>(value), probes::kWholeMark};
  };
  probes::DifferenceSums sums;
  sums.add(floats, 5, written(4), written(3));
  sums.add(floats, 6, {}, written(1));
  probes::DifferenceSums earlier;
  earlier.add(floats, 0, written(-2), written(-2));
  earlier.add(floats, 1, written(1), {});
  sums.merge(earlier);
  EXPECT_THAT((std::array{sums.changed, sums.missing, sums.extra, sums.written, ~sums.first_inverted}),
              testing::ElementsAre(1, 1, 1, 3, 1));
  EXPECT_THAT((std::array{sums.magnitudes, sums.worst_gap, sums.worst_share}), testing::ElementsAre(7, 1, 0.25));
  sums.add(floats, 7, written(1), written(std::numeric_limits<float>::quiet_NaN()));
  EXPECT_EQ(sums.worst_share, probes::DifferenceSums::kBoundless);
}

}  // namespace
}  // namespace wg::test
