// The race detector on traces that are made by hand, for turns of events that no program would take reliably.
#include <gmock/gmock.h>

#include <bit>
#include <cstring>

#include "core/analysis/races/trace_hazards.h"
#include "core/trace/operands.h"

namespace wg::trace_races_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum Hazard::Kind;

constexpr LaneMask kWholeWarp = ~LaneMask{0};
constexpr std::uint64_t kFull = 8;
constexpr std::uint64_t kEmpty = 16;
constexpr std::uint64_t kTile = 1024;

template <class Operands>
std::vector<std::uint32_t> words_of(const Operands& operands) {
  std::vector<std::uint32_t> words(kWordsOf<Operands>);
  std::memcpy(words.data(), &operands, sizeof operands);
  return words;
}

class TraceRaces : public testing::Test {
 protected:
  /// Adds events to one warp. Those of lane 0 alone, unless it is given others.
  struct Warp {
    TraceRaces& test;
    WarpTrace& trace;
    LaneMask lanes = 1;

    /// Each lane's address is `step` past that of the lane before it.
    Warp& add(SiteKind kind, const char* opcode, std::uint64_t address = 0, std::vector<std::uint32_t> words = {0},
              Space space = Space::None, std::uint32_t step = 0) {
      test.sites.push_back({.kind = kind, .space = space, .opcode = opcode, .bytes = is_access(kind) ? 4U : 0U});
      trace.events.emplace_back(trace.events.size(), test.sites.size() - 1, lanes, 0, trace.addresses.size(),
                                trace.values.size(), words.size(), space);
      for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
        trace.addresses.push_back(address + step * std::countr_zero(rest));
        trace.values.insert(trace.values.end(), words.begin(), words.end());
      }
      return *this;
    }
    Warp& access(SiteKind kind, const char* opcode, std::uint64_t at, Space space) {
      return add(kind, opcode, at, {static_cast<std::uint32_t>(test.sites.size())}, space, 4);
    }

    Warp& with(LaneMask others) { return lanes = others, *this; }
    Warp& read(std::uint64_t at, Space space = Space::Shared) { return access(SiteKind::Load, "ld.u32", at, space); }
    Warp& write(std::uint64_t at, Space space = Space::Shared) { return access(SiteKind::Store, "st.u32", at, space); }
    Warp& copy(std::uint64_t at) { return access(SiteKind::Store, "cp.async.ca.shared.global", at, Space::Shared); }
    Warp& commit() { return add(SiteKind::Arrive, "cp.async.commit_group"); }
    Warp& await_groups(std::uint32_t left) { return add(SiteKind::Wait, "cp.async.wait_group", 0, {left}); }
    Warp& init(std::uint64_t at, std::uint32_t count) { return add(SiteKind::Upkeep, "mbarrier.init", at, {count}); }
    Warp& arrive(std::uint64_t at, std::uint32_t count = 1) {
      return add(SiteKind::Arrive, "mbarrier.arrive", at, {count});
    }
    Warp& expect(std::uint64_t at, std::uint32_t bytes) {
      return add(SiteKind::Arrive, "mbarrier.arrive.expect_tx", at, {bytes});
    }
    Warp& wait(std::uint64_t at, std::uint32_t parity) {
      return add(SiteKind::Wait, "mbarrier.try_wait.parity", at, {parity});
    }
    Warp& load(std::uint64_t at, const TracedCopy& copy) {
      return add(SiteKind::BulkCopy, "cp.async.bulk.shared::cluster.global", at, words_of(copy));
    }
    Warp& sync_cluster() {
      return add(SiteKind::Arrive, "barrier.cluster.arrive").add(SiteKind::Wait, "barrier.cluster.wait");
    }
    Warp& set_flag(std::uint64_t at) { return access(SiteKind::Store, "st.relaxed.gpu.u32", at, Space::Global); }
    Warp& see_flag(std::uint64_t at) { return access(SiteKind::Load, "ld.acquire.gpu.u32", at, Space::Global); }
    Warp& fence() { return add(SiteKind::Fence, "membar.gl"); }
  };

  void start(std::uint32_t blocks, std::uint32_t warps, std::uint32_t in_cluster = 1) {
    sites = {{.kind = SiteKind::Barrier, .opcode = "bar.sync"}, {.kind = SiteKind::Exit, .opcode = "ret"}};
    traces.assign(blocks, {});
    for (std::uint32_t block = 0; block < blocks; ++block) {
      traces[block].block = block;
      traces[block].warps.resize(warps);
    }
    grid_ = {blocks, 1, 1};
    block_ = {warps * kWarpSize, 1, 1};
    cluster_ = {in_cluster, 1, 1};
  }

  Warp warp(std::uint32_t number, std::uint32_t block = 0) { return {*this, traces[block].warps[number]}; }
  void sync_threads() { add_to_all(0); }

  /// Ends all threads. Reads of unwritten memory are left out.
  std::vector<Hazard::Kind> found() {
    add_to_all(1);
    result = find_hazards(SyncRules(sites), grid_, block_, cluster_, traces);
    std::vector<Hazard::Kind> kinds;
    for (const Hazard& hazard : result.hazards.list()) {
      if (hazard.kind != UnwrittenRead) kinds.push_back(hazard.kind);
    }
    return kinds;
  }

  std::vector<Site> sites;
  std::vector<BlockTrace> traces;
  TraceHazards result;

 private:
  void add_to_all(std::uint32_t site) {
    for (BlockTrace& block : traces) {
      for (WarpTrace& each : block.warps)
        each.events.emplace_back(each.events.size(), site, kWholeWarp, 0, 0, 0, 0, Space::None);
    }
  }

  Dim3 grid_;
  Dim3 block_;
  Dim3 cluster_;
};

TEST_F(TraceRaces, EachLaneWaitsForItsOwnGroups) {
  for (const std::uint64_t lane : {3, 20}) {
    start(1, 2);
    warp(0).with(kWholeWarp).copy(kTile).commit().with(0xffff).await_groups(0).read(kTile);
    sync_threads();
    warp(1).read(kTile + 4 * lane);
    EXPECT_EQ(found().size(), lane < 16 ? 0 : 1);
  }
}

TEST_F(TraceRaces, AWaitLeavesJustTheLatestGroups) {
  for (const std::uint64_t group : {0, 1, 2}) {
    start(1, 1);
    warp(0).copy(kTile).commit().copy(kTile + 4).commit().copy(kTile + 8).commit().await_groups(2);
    warp(0).read(kTile + 4 * group);
    ASSERT_EQ(found().size(), group == 0 ? 0 : 1);
    for (const Hazard& hazard : result.hazards.list()) EXPECT_EQ(static_cast<Lapse>(hazard.detail), Lapse::GroupsLeft);
  }
}

TEST_F(TraceRaces, ABarrierCoversTheCopiesThatWereStartedBeforeItWasTold) {
  for (const std::uint64_t second : {0, 1}) {
    start(1, 2);
    warp(1).init(kFull, 1);
    sync_threads();
    warp(1).copy(kTile).add(SiteKind::Arrive, "cp.async.mbarrier.arrive.noinc", kFull, {1}).copy(kTile + 4);
    warp(0).wait(kFull, 0).read(kTile + 4 * second);
    EXPECT_EQ(found().size(), second);
  }
}

TEST_F(TraceRaces, APhaseEndsWithItsCountAndLaterOnesDoWithoutThoseWhoDrop) {
  for (const bool waits_again : {true, false}) {
    start(1, 3);
    warp(0).init(kFull, 4);
    sync_threads();
    warp(2).write(kTile).add(SiteKind::Arrive, "mbarrier.arrive_drop", kFull, {1});
    warp(1).arrive(kFull, 2).wait(kFull, 0).write(kTile + 4).arrive(kFull, 2);
    warp(0).arrive(kFull).add(SiteKind::Wait, "mbarrier.test_wait", kFull).read(kTile).arrive(kFull);
    if (waits_again) warp(0).add(SiteKind::Wait, "mbarrier.test_wait", kFull);
    warp(0).read(kTile + 4);
    EXPECT_EQ(found().size(), waits_again ? 0 : 1);
  }
}

TEST_F(TraceRaces, AParityThatWasNotFlippedOrdersOnlyTheEarlierPhase) {
  start(1, 2);
  warp(0).init(kFull, 1);
  sync_threads();
  const TracedCopy copy{.other = 1 << 20, .barrier = kFull, .bytes = 16};
  warp(0).expect(kFull, 16).load(kTile, copy);
  warp(1).wait(kFull, 0).read(kTile);
  sync_threads();
  warp(0).expect(kFull, 16).load(kTile, copy);
  warp(1).wait(kFull, 0).read(kTile);
  ASSERT_THAT(found(), ElementsAre(Unawaited));
  EXPECT_EQ(static_cast<Lapse>(result.hazards.list()[0].detail), Lapse::OldPhase);
  EXPECT_THAT(result.cut_blocks, IsEmpty());
}

TEST_F(TraceRaces, ABoxCoversJustThePiecesThatItsSwizzleGivesIt) {
  // Each row has one piece, which lies as many pieces into its line as the row's number says.
  const TensorMap map{.base = 1 << 20,
                      .axes = 2,
                      .extents = {16, 8, 1, 1, 1},
                      .box = {16, 8, 1, 1, 1},
                      .strides = {16},
                      .swizzle_bytes = 128};
  for (const std::uint64_t piece : {0, 3}) {
    start(1, 1);
    warp(0).init(kFull, 1).expect(kFull, 128).load(kTile, {.barrier = kFull, .axes = 2, .map = map.words()});
    warp(0).read(kTile + 3 * 128 + 16 * piece);
    EXPECT_EQ(found().size(), piece == 3 ? 1 : 0);
  }
}

TEST_F(TraceRaces, ABulkCopyRacesInGlobalMemoryToo) {
  for (const std::uint64_t offset : {252, 256}) {
    start(2, 1);
    warp(0)
        .init(kFull, 1)
        .expect(kFull, 256)
        .load(kTile, {.other = 4096, .barrier = kFull, .bytes = 256})
        .wait(kFull, 0);
    warp(0, 1).write(4096 + offset, Space::Global);
    EXPECT_EQ(found().size(), offset < 256 ? 1 : 0);
  }
}

TEST_F(TraceRaces, OneWarpsWaitEndsAProductForItsWholeWarpgroup) {
  const std::uint64_t tile = kTile / 16 | 8 << 16 | std::uint64_t{16} << 32;
  for (const std::uint32_t left : {0, 1}) {
    start(1, 5);
    warp(4).init(kEmpty, 1);
    sync_threads();
    for (std::uint32_t each = 0; each < 4; ++each) {
      warp(each)
          .with(kWholeWarp)
          .add(SiteKind::Matrix, "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16", 0,
               words_of(TracedProduct{.a = tile, .b = tile, .a_is_shared = 1}))
          .add(SiteKind::Arrive, "wgmma.commit_group.sync.aligned")
          .add(SiteKind::Wait, "wgmma.wait_group.sync.aligned", 0, {left});
    }
    warp(0).arrive(kEmpty);
    // These are the last warp's rows.
    warp(4).wait(kEmpty, 0).write(kTile + 2044);
    EXPECT_EQ(found().size(), left);
  }
}

TEST_F(TraceRaces, ABlockThatHasEndedCountsAsArrivedAtTheClustersNextPhaseOnly) {
  for (const bool syncs_again : {true, false}) {
    start(2, 1, 2);
    warp(0, 0).with(kWholeWarp).sync_cluster().with(1).write(kTile, Space::Global);
    warp(0, 1).with(kWholeWarp).sync_cluster();
    if (syncs_again) warp(0, 1).with(kWholeWarp).sync_cluster();
    warp(0, 1).read(kTile, Space::Global);
    EXPECT_EQ(found().size(), syncs_again ? 0 : 1);
  }
}

TEST_F(TraceRaces, AClusterWithABlockThatHasNoTraceIsCheckedNoFurtherThanItsFirstBarrier) {
  start(2, 2, 2);
  warp(0).with(kWholeWarp).write(kTile).sync_cluster();
  warp(1).with(kWholeWarp).sync_cluster().read(kTile);
  traces.pop_back();
  EXPECT_THAT(found(), IsEmpty());
  EXPECT_THAT(result.cut_blocks, ElementsAre(0));
}

TEST_F(TraceRaces, AFlagLeadsToAnotherThroughABlockThatPassesItOnOrHasNoTrace) {
  enum Middle { kPassesOn, kIgnoresIt, kHasNoTrace };
  for (const Middle middle : {kPassesOn, kIgnoresIt, kHasNoTrace}) {
    start(3, 1);
    warp(0, 0).see_flag(4).read(kTile, Space::Global);
    warp(0, 1).write(kTile, Space::Global).fence().set_flag(0);
    warp(0, 2).see_flag(middle == kPassesOn ? 0 : 8).set_flag(4);
    if (middle == kHasNoTrace) traces.pop_back();
    EXPECT_EQ(found().size(), middle == kIgnoresIt ? 1 : 0) << middle;
  }
}

TEST_F(TraceRaces, TooManyFlagsOrderTooMuchAndNeverTooLittle) {
  start(2, 2);
  warp(0, 1).write(kTile, Space::Global).fence().set_flag(4096);
  for (std::uint64_t flag = 0; flag < 600; ++flag) warp(0, 1).set_flag(8192 + 4 * flag);
  for (Warp reader : {warp(0, 0), warp(1, 1)}) {
    reader.see_flag(4096);
    for (std::uint64_t flag = 0; flag < 600; ++flag) reader.see_flag(16384 + 4 * flag).read(kTile, Space::Global);
  }
  EXPECT_THAT(found(), IsEmpty());
}

}  // namespace
}  // namespace wg::trace_races_test
