// The race detector on its own, where programs would need to be huge or their threads to take certain turns.
#include <gmock/gmock.h>

#include "core/analysis/races/block_checks.h"

namespace wg {
namespace {

enum : std::uint32_t { kLoad, kStore, kByteStore, kAtomic, kFence, kBlockFence };

std::vector<Site> sites() {
  const auto site = [](SiteKind kind, const char* opcode, std::uint32_t bytes) {
    return Site{.kind = kind, .opcode = opcode, .bytes = bytes};
  };
  return {site(SiteKind::Load, "ld.u32", 4),     site(SiteKind::Store, "st.u32", 4),
          site(SiteKind::Store, "st.u8", 1),     site(SiteKind::Atomic, "atom.add.u32", 4),
          site(SiteKind::Fence, "membar.gl", 0), site(SiteKind::Fence, "membar.cta", 0)};
}

class Races : public testing::Test {
 protected:
  static constexpr std::uint64_t kLimitBytes = 1 << 16;

  Races() { start(0); }

  void start(std::uint64_t number) { block.start(number, {256, 1, 1}, 0); }

  void access(Space space, std::uint32_t site, std::uint32_t thread, std::uint64_t address) {
    const std::array<std::int64_t, kWarpSize> offsets{};
    std::array<std::uint32_t, kWarpSize> values{};
    values.fill(++latest_value_);
    const WarpAccess one{1U << thread % kWarpSize, address, offsets.data(), std::as_bytes(std::span(values)).data(), 4};
    space == Space::Shared ? block.access_shared(site, thread / kWarpSize, one, {address, address + rules[site].bytes})
                           : block.access_global(site, thread / kWarpSize, one);
    history.take(block.log(), block.hazards);
  }
  void shared(std::uint32_t site, std::uint32_t thread, std::uint64_t at) { access(Space::Shared, site, thread, at); }
  void global(std::uint32_t site, std::uint32_t thread, std::uint64_t at) { access(Space::Global, site, thread, at); }

  /// Since the last call.
  std::size_t races() {
    return std::ranges::count(std::exchange(block.hazards, {}).list(), Hazard::Kind::Race, &Hazard::kind);
  }

  SyncRules rules{sites()};
  GlobalHistory history{rules, GridOrder::Blocks::InOrder, {{1 << 20, 1, 1}, {}}, kLimitBytes};
  BlockChecks block{rules, history.order()};

 private:
  std::uint32_t latest_value_ = 0;
};

TEST_F(Races, AreBetweenBytesAndNotWords) {
  shared(kByteStore, 0, 4);
  shared(kByteStore, 40, 5);
  EXPECT_EQ(races(), 0);
  shared(kLoad, 80, 4);
  EXPECT_EQ(races(), 1);
}

TEST_F(Races, PartsOfAWarpOrderTheirLanesThroughEachOther) {
  shared(kStore, 0, 0);
  block.meet(0, 0b0011, ~0U);
  block.meet(0, 0b0110, ~0U);
  shared(kLoad, 2, 0);
  EXPECT_EQ(races(), 0);
  shared(kStore, 2, 8);
  block.meet(0, 0b0011, ~0U);
  block.meet(0, 0b0110, ~0U);
  shared(kLoad, 0, 8);
  EXPECT_EQ(races(), 1) << "the meetings come in the wrong order for this";
}

TEST_F(Races, AReadIsRememberedHoweverManyFollowIt) {
  shared(kLoad, 200, 64);
  for (int i = 0; i < 10'000; ++i) shared(kLoad, 0, 64);
  shared(kStore, 0, 64);
  EXPECT_EQ(races(), 1);
}

TEST_F(Races, AFenceOrdersOnlyWithinItsScopeAndForThoseWhoLookAfterwards) {
  for (const auto& [fence, looks_first, expected] :
       {std::tuple{kFence, false, 0}, {kBlockFence, false, 1}, {kFence, true, 1}}) {
    const std::uint64_t data = 1024 * (2 * fence + (looks_first ? 1 : 0));
    BlockChecks reader(rules, history.order());
    reader.start(data + 1, {1, 1, 1}, 0);
    const std::array<std::int64_t, kWarpSize> offsets{};
    const WarpAccess flag{1, 0, offsets.data()};
    if (looks_first) reader.access_global(kAtomic, 0, flag, false);
    start(data);
    global(kStore, 0, data);
    block.fence(fence, 0);
    global(kAtomic, 0, 0);
    if (!looks_first) reader.access_global(kAtomic, 0, flag, false);
    const WarpAccess load{1, data, offsets.data()};
    reader.access_global(kLoad, 0, load);
    history.take(reader.log(), block.hazards);
    EXPECT_EQ(races(), expected) << fence << looks_first;
  }
}

TEST_F(Races, PastItsLimitTheHistoryStartsAfreshAndStillFindsThoseNearby) {
  for (std::uint64_t i = 0; i < 1000; ++i) global(kStore, 0, 4096 * i);
  EXPECT_GT(history.restarts(), 10);
  start(1);
  global(kLoad, 0, 0);
  EXPECT_EQ(races(), 0);
  global(kLoad, 0, 4096 * 999);
  EXPECT_EQ(races(), 1);
}

}  // namespace
}  // namespace wg
