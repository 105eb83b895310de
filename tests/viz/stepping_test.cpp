#include <gmock/gmock.h>

#include <map>
#include <random>

#include "core/trace/codec.h"
#include "tests/viz/sample_transpose.h"
#include "viz/model/arrays/array_grid.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/panels/launch_rows.h"
#include "viz/model/panels/removed_branches.h"
#include "viz/model/playback/launch_axis.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using namespace viz;

using testing::ElementsAre;
using testing::Pair;
using testing::VariantWith;

constexpr std::uint32_t kWarps = 4;
constexpr std::uint64_t kWords = 48;
constexpr std::size_t kTileArray = 2;

/// Warps that store to the tile at random, with ties in their clocks; and the tile after each event, kept by hand.
struct RandomBlock {
  BlockTrace trace{.launch = 1};
  std::vector<EventId> order;
  std::vector<std::map<std::int64_t, std::uint32_t>> tiles{{}};

  explicit RandomBlock(std::mt19937& random) {
    trace.warps.resize(kWarps);
    std::uint64_t clock = 0;
    for (int tick = 1; tick <= 60; ++tick, clock += 1 + random() % 40) {
      for (std::uint32_t index = 0; index < kWarps; ++index) {
        WarpTrace& warp = trace.warps[index];
        if (tick % 15 != 0 && random() % 2 == 0) continue;
        order.push_back({index, warp.events.size()});
        tiles.push_back(tiles.back());
        if (tick % 15 == 0) {
          warp.events.emplace_back(clock, sample::kBarrier, ~0U, 0, 0, 0, 0, Space::None);
          continue;
        }
        const std::uint64_t first = random() % kWords;
        const LaneMask mask = random() | 1U;
        sample::add_access(
            warp, clock, sample::kSharedStore, Space::Shared,
            [&](auto lane) { return sample::kTile + 4 * ((first + lane) % kWords); }, mask);
        for (std::size_t at = warp.events.back().first_value(); at < warp.values.size(); ++at) {
          tiles.back()[static_cast<std::int64_t>((warp.addresses[at] - sample::kTile) / 4)] = warp.values[at] =
              random();
        }
      }
    }
  }
};

TEST(TimeTravel, AnyMovesGiveTheStateOfPlayingStraightThere) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    const RandomBlock block(random);
    Recording recording;
    sample::apply_all(recording, sample::preamble());
    sample::apply_all(recording, sample::Transpose{.block = {kWarps * kWarpSize, 1, 1}}.events());
    recording.apply(block.trace);
    Navigator navigator(recording, false, built_in_views());
    navigator.apply(action::Show{View::Gpu});
    for (int move = 0; move < 400; ++move) {
      const auto stride = static_cast<Stride>(random() % 4);
      const auto warp = static_cast<std::uint32_t>(random() % kWarps);
      const std::array<Action, 9> moves{
          action::Step{stride},
          action::StepBack{stride},
          action::Step{},
          action::Seek{navigator.duration() * static_cast<double>(random() % 1001) / 1000},
          action::RunToLine{{0, warp + 1}},
          action::SelectThread{warp, 3},
          action::Show{navigator.views().all()[random() % navigator.views().all().size()].id},
          action::ToggleInterleaving{},
          action::TogglePlay{}};
      navigator.apply(moves[random() % moves.size()]);
      navigator.advance(static_cast<double>(random() % 4));

      const std::size_t begun = navigator.events_begun();
      const double clock = navigator.cursor().block_clock();
      const auto clock_of = [&](std::size_t rank) {
        return static_cast<double>(navigator.block()->event(block.order[rank]).clock());
      };
      ASSERT_TRUE((begun == 0 || clock_of(begun - 1) <= clock) &&
                  (begun == block.order.size() || clock < clock_of(begun) + 1));
      for (std::int64_t cell = 0; std::cmp_less(cell, kWords); ++cell) {
        const auto& tile = block.tiles[begun];
        ASSERT_EQ(navigator.block()->history(kTileArray).state_of(cell, begun).bits,
                  tile.contains(cell) ? std::optional<std::uint64_t>(tile.at(cell)) : std::nullopt)
            << "seed " << seed << ", move " << move;
      }
      Navigator fresh(recording, false, built_in_views());
      fresh.apply(action::SelectThread{navigator.selection().warp, navigator.selection().lane});
      // The Sizing view has no timeline and the Map has its own, so both keep the cursor of the GPU view.
      const bool has_own_clock = navigator.axis().clock() == TimeAxis::Clock::Own;
      fresh.apply(action::Show{has_own_clock || &navigator.axis() == &no_axis() ? View::Gpu : navigator.view()});
      fresh.apply(action::Seek{has_own_clock ? navigator.cursor().launch_time() : navigator.time()});
      ASSERT_NEAR(fresh.cursor().block_clock(), clock, 1e-6);
      ASSERT_NEAR(fresh.cursor().launch_time(), navigator.cursor().launch_time(), 1e-6);
      if (navigator.inside_block()) {
        ASSERT_EQ(fresh.event()->id, navigator.event()->id);
      }
      ASSERT_EQ(fresh.moment().finished, navigator.moment().finished);
    }
  }
}

class Sample : public testing::Test {
 protected:
  Sample() { sample::apply_all(recording, sample::preamble()); }

  Recording recording;
};

TEST_F(Sample, AListingOrCopyThatPointsNowhereIsRefused) {
  Kernel kernel = sample::kernel();
  kernel.id = 1;
  kernel.sites[sample::kSharedStore].copies = sample::kBarrier;
  EXPECT_THROW(recording.apply(kernel), MalformedData);
  kernel.sites[sample::kSharedStore].copies = sample::kGlobalLoad;
  for (const Listing& bad :
       {Listing{.text = "LDS", .origins = {{0, 1, -1, -1}}}, Listing{.text = "LDS\n", .origins = {{1, 1, -1, -1}}},
        Listing{.text = "LDS\n", .origins = {{0, 1, 0, -1}}}, Listing{.text = "LDS\n", .origins = {{0, 1, -1, 5}}}}) {
    kernel.sass = std::make_unique<Listing>(bad);
    EXPECT_THROW(recording.apply(kernel), MalformedData);
  }
  kernel.sass->origins = {{0, 1, -1, -1}};
  EXPECT_NO_THROW(recording.apply(kernel));
}

TEST_F(Sample, OneCursorDrivesTheGpuAndTheBlock) {
  sample::apply_all(recording, sample::Transpose{}.events());
  Navigator navigator(recording, false, built_in_views());
  navigator.apply(action::Show{View::Gpu});
  navigator.apply(action::Seek{0.55 * sample::kBlockNs});
  EXPECT_EQ(navigator.event()->site->kind, SiteKind::Barrier);
  navigator.apply(action::Show{View::Block});
  navigator.apply(action::Seek{navigator.duration()});
  navigator.apply(action::Show{View::Gpu});
  EXPECT_EQ(navigator.time(), sample::kBlockNs);
  navigator.apply(action::Step{Stride::Wave});
  EXPECT_EQ(navigator.moment().finished, 16);
  navigator.apply(action::StepBack{Stride::Wave});
  EXPECT_EQ(navigator.moment().finished, 8);
}

TEST_F(Sample, StepsByLineAndThroughAllWarpsInBothDirections) {
  sample::apply_all(recording, sample::Transpose{}.events());
  Navigator navigator(recording, false, built_in_views());
  navigator.apply(action::Show{View::Gpu});
  const auto after = [&](const Action& action) {
    navigator.apply(action);
    return navigator.event()->id;
  };
  EXPECT_EQ(after(action::Step{Stride::Line}), (EventId{0, sample::kBarrier}));
  EXPECT_EQ(after(action::Step{Stride::Line}), (EventId{0, sample::kSharedLoad}));
  navigator.apply(action::ToggleInterleaving{});
  EXPECT_EQ(after(action::Step{}), (EventId{1, sample::kSharedLoad}));
  EXPECT_EQ(after(action::StepBack{Stride::Barrier}), (EventId{31, sample::kBarrier}));
  EXPECT_EQ(after(action::StepBack{}), (EventId{30, sample::kBarrier}));
  EXPECT_EQ(after(action::RunToLine{{0, 1}}), (EventId{0, sample::kGlobalLoad}));
}

TEST_F(Sample, FoldsACycleOfKernelsButNotALaunchThatWentWrong) {
  Kernel other = sample::kernel();
  other.id = 1;
  recording.apply(other);
  for (std::uint32_t launch = 1; launch <= 10; ++launch) {
    LaunchBegin begin = sample::Transpose{.launch = launch}.begin();
    begin.kernel = launch % 2;
    recording.apply(begin);
    if (launch < 4) recording.apply(HostCall{.kind = HostCallKind::Fill, .bytes = 4});
  }
  recording.apply(Finding{.launch = 8, .severity = Severity::Error});
  const std::vector<ListRow> rows = list_rows(recording);
  const auto row = [](LaunchRow launches) { return VariantWith<LaunchRow>(launches); };
  ASSERT_THAT(rows, ElementsAre(row({1, 4, 2}), row({2, 3, 2}), VariantWith<HostRow>(testing::_), row({8}), row({9}),
                                row({10})));
  EXPECT_EQ(host_row_text(recording, std::get<HostRow>(rows[2]), true), "among them: 3 fills");
}

TEST_F(Sample, TellsTheHostsCallsInTheirOrder) {
  recording.apply(HostCall{.kind = HostCallKind::CopyToHost, .name = "d"});
  recording.apply(HostCall{.kind = HostCallKind::CopyToDevice, .name = "d"});
  EXPECT_EQ(host_row_text(recording, std::get<HostRow>(list_rows(recording).at(0)), true),
            "copy d to host · copy d to GPU");
}

TEST_F(Sample, ALaterTurnOfALoopCanBeTheCostliestAndCellsFarApartKeepTheirOrder) {
  sample::apply_all(recording, sample::Transpose{.grid = {128, 1, 1}, .block = {32, 1, 1}}.events());
  BlockTrace trace{.launch = 1};
  WarpTrace& warp = trace.warps.emplace_back();
  // The fourth turn straddles sectors, and the last comes back to the first's elements.
  for (const std::uint64_t first : {9'000'000, 64, 4096, 65, 9'000'000}) {
    sample::add_access(warp, warp.events.size(), sample::kGlobalLoad, Space::Global,
                       [&](auto lane) { return sample::kIn + 4 * (first + lane); });
  }
  const Kernel kernel = sample::kernel();
  const TracedBlock block(kernel, recording.launches()[0], trace);
  EXPECT_EQ(block.costliest(), (EventId{0, 3}));
  EXPECT_THAT(block.cells_of_thread(1, 2), ElementsAre(66, 67, 4098, 9'000'002));
  const ArrayHistory& history = block.history(1);
  EXPECT_EQ(history.cells().size(), 97);
  EXPECT_TRUE(std::ranges::is_sorted(history.cells()));
  EXPECT_EQ(history.state_of(9'000'002, 4).accesses, 1);
  EXPECT_EQ(history.state_of(9'000'002, 5).accesses, 2);
  EXPECT_FALSE(history.state_of(100, 5).covered);
}

TEST_F(Sample, ASuppressedLaneReachesNoCellOfAnotherArray) {
  sample::apply_all(recording, sample::Transpose{.block = {32, 1, 1}}.events());
  BlockTrace trace{.launch = 1};
  WarpTrace& warp = trace.warps.emplace_back();
  // The first lane has strayed from `in` into `out`.
  warp.events.emplace_back(0, sample::kGlobalLoad, 0b11, 0b01, 0, 0, 1, Space::Global);
  warp.addresses = {sample::kOut, sample::kIn + 4};
  warp.values = {0, 0};
  const Kernel kernel = sample::kernel();
  const TracedBlock block(kernel, recording.launches()[0], trace);
  EXPECT_TRUE(block.cells_reached(0, {0, 0}, ~0U).empty());
  EXPECT_TRUE(block.cells_of_thread(0, 0).empty());
  EXPECT_TRUE(block.touches(0, 0).empty());
  EXPECT_THAT(block.cells_reached(1, {0, 0}, ~0U), ElementsAre(1));
  EXPECT_THAT(block.touched_arrays(), ElementsAre(1));
  EXPECT_EQ(block.detail({0, 0}).array, 1U);
}

TEST(ThreadTouches, StayInTheirOrderWhenSomeDoNotFit) {
  std::vector<ThreadTouch> all;
  for (const Space space : {Space::Global, Space::Shared, Space::Shared, Space::Constant, Space::Global})
    all.push_back({.space = space, .first_address = all.size()});
  const auto kept = [&](std::size_t room) {
    std::string places;
    for (const ThreadTouch& touch : at_most(room, all)) places += std::to_string(touch.first_address);
    return places;
  };
  EXPECT_EQ(kept(9), "01234");
  EXPECT_EQ(kept(4), "0124");
  EXPECT_EQ(kept(2), "04");
  EXPECT_EQ(kept(1), "0");
}

TEST(BlockMap, HasAllOfAWideAccessAndNoneOfOneThatWasSuppressed) {
  Kernel kernel;
  kernel.sites = {sample::site(SiteKind::Load, Space::Global, 1, 16)};
  Launch launch;
  BlockTrace& trace = launch.traces[5];
  WarpTrace& warp = trace.warps.emplace_back();
  // The second lane has overrun some other array.
  warp.events.emplace_back(0, 0, 0b11, 0b10, 0, 0, 0, Space::Global);
  warp.addresses = {sample::kIn, sample::kIn + 16};
  Array array = sample::floats("in", Space::Global, sample::kIn, 8);
  const auto map = [&] {
    return BlockMap::of(kernel, launch, array,
                        ArrayHistory(kernel, array, {32, 1, 1}, trace, EventOrder(kernel, trace)), 0);
  };
  std::vector<std::optional<std::uint64_t>> expected(4, std::uint64_t{5});
  expected.resize(8);
  EXPECT_EQ(map().blocks, expected);
  EXPECT_FALSE(map().has_components);
  array.type = "float4";
  array.element_bytes = 16;
  EXPECT_EQ(map().blocks, expected);
  EXPECT_TRUE(map().has_components);
}

/// The tile's first word after one warp has made some atomics on it.
std::optional<std::uint64_t> after_atomics(const char* opcode, Space space,
                                           const std::vector<std::uint32_t>& operands_and_olds) {
  Kernel kernel;
  kernel.sites = {sample::site(SiteKind::Atomic, space, 1)};
  kernel.sites[0].opcode = opcode;
  BlockTrace trace;
  WarpTrace& warp = trace.warps.emplace_back();
  const std::size_t lanes = operands_and_olds.size() / 2;
  warp.events.emplace_back(0, 0, (1U << lanes) - 1, 0, 0, 0, 2, space);
  warp.addresses.assign(lanes, 64);
  warp.values = operands_and_olds;
  const Array array{.type = "int", .element_bytes = 4, .space = space, .base = 64, .bytes = 4, .origin = 64};
  return ArrayHistory(kernel, array, {32, 1, 1}, trace, EventOrder(kernel, trace)).state_of(0, 1).bits;
}

TEST(ArrayHistory, KnowsWhatCollidingAtomicsLeaveOnlyWhereTheTraceTells) {
  EXPECT_EQ(after_atomics("atom.global.add.u32", Space::Global, {1, 16, 2, 10, 4, 12}), 17);
  EXPECT_EQ(after_atomics("atom.shared.add.u32", Space::Shared, {1, 16, 2, 10, 4, 12}), 17);
  EXPECT_EQ(after_atomics("atom.global.max.u32", Space::Global, {9, 3}), 9);
  EXPECT_EQ(after_atomics("red.global.add.u32", Space::Global, {1, 0}), std::nullopt);
  EXPECT_EQ(after_atomics("atom.global.cas.b32", Space::Global, {1, 0}), std::nullopt);
}

TEST(RemovedBranches, AreThoseOfTheKernelWithNoBranchOnAnyLineOfTheirCondition) {
  Kernel kernel = sample::kernel();
  kernel.sites = {sample::site(SiteKind::Branch, Space::None, 4)};
  const std::vector<CodeLine> lines = highlight(
      "void f() {\n if (a) x();\n if (b &&\n c) y();  // for\n if constexpr (d) z();\n for (k = 0; k < 3; ++k) "
      "w();\n}\nif (e);");
  EXPECT_THAT(removed_branches(kernel, lines), ElementsAre(Pair(2, Removed::Branch), Pair(6, Removed::Loop)));
}

}  // namespace
}  // namespace wg
