// What the Arrays view knows of a cell beyond the values in the block's trace.
#include <gmock/gmock.h>

#include <cstring>

#include "core/trace/cell_state.h"
#include "tests/viz/sample_transpose.h"
#include "viz/model/block/traced_block.h"

namespace wg {
namespace {

/// One warp, of which each lane stores tile[lane] and loads tile[16 + lane], and then stores out[lane].
class ArrayCells : public testing::Test {
 protected:
  static constexpr std::size_t kOutIndex = 0;
  static constexpr std::size_t kTileIndex = 1;
  static constexpr std::size_t kAllEvents = 3;

  ArrayCells() {
    launch.begin.grid = {2, 1, 1};
    launch.begin.block = {32, 1, 1};
    launch.arrays = {sample::floats("out", Space::Global, sample::kIn, 36),
                     sample::floats("tile", Space::Shared, sample::kTile, 64, 1)};
    WarpTrace& warp = trace.warps.emplace_back();
    sample::add_access(warp, 1, sample::kSharedStore, Space::Shared,
                       [](auto lane) { return sample::kTile + 4 * lane; });
    sample::add_access(warp, 2, sample::kSharedLoad, Space::Shared,
                       [](auto lane) { return sample::kTile + 4 * (16 + lane); });
    sample::add_access(warp, 3, sample::kGlobalStore, Space::Global, [](auto lane) { return sample::kIn + 4 * lane; });
  }

  [[nodiscard]] viz::CellState state_of(std::size_t array, std::int64_t cell, std::size_t begun = kAllEvents) const {
    return viz::TracedBlock(kernel, launch, trace).history(array).state_of(cell, begun);
  }

  template <class Number>
  static KeptLayer layer_of(const std::vector<Number>& numbers) {
    std::vector<std::uint8_t> bytes(numbers.size() * sizeof(Number));
    std::memcpy(bytes.data(), numbers.data(), bytes.size());
    return {0, std::make_shared<const std::vector<std::uint8_t>>(std::move(bytes))};
  }

  const Kernel kernel = sample::kernel();
  Launch launch;
  BlockTrace trace;
};

TEST_F(ArrayCells, InSharedMemoryAreUnwrittenUntilAStoreWhateverALoadGets) {
  EXPECT_TRUE(state_of(kTileIndex, 20, 0).is_unwritten);
  EXPECT_FALSE(state_of(kTileIndex, 20).is_unwritten);
  for (const std::int64_t cell : {40, 60}) {
    EXPECT_TRUE(state_of(kTileIndex, cell).is_unwritten);
    EXPECT_EQ(state_of(kTileIndex, cell).bits, std::nullopt);
  }
  launch.notices.push_back({.kind = NoticeKind::Uncounted});
  EXPECT_FALSE(state_of(kTileIndex, 40).is_unwritten) << "a copy may have written it unseen";
  EXPECT_NE(state_of(kTileIndex, 40).bits, std::nullopt);
}

TEST_F(ArrayCells, InGlobalMemoryHaveWhatTheLaunchKept) {
  EXPECT_EQ(state_of(kOutIndex, 33), viz::CellState{});
  std::vector<std::uint8_t> states(36, cell_state::kWritten);
  std::vector<std::uint64_t> writers(36, 1);
  states[33] = cell_state::kSetBefore;
  states[34] = 0;
  writers[33] = writers[34] = 0;
  writers[35] = 1 + 32;
  launch.cells.push_back({.window = {.column_step = 4, .columns = 36, .cell_bytes = 4},
                          .before = layer_of(std::vector<std::uint32_t>(36, 7)),
                          .after = layer_of(std::vector<std::uint32_t>(36, 9)),
                          .states = layer_of(states),
                          .writers = layer_of(writers)});
  EXPECT_TRUE(state_of(kOutIndex, 3, 0).is_unwritten);
  EXPECT_FALSE(state_of(kOutIndex, 3).is_unwritten);
  EXPECT_EQ(state_of(kOutIndex, 33), (viz::CellState{.bits = 7}));
  EXPECT_EQ(state_of(kOutIndex, 34), (viz::CellState{.is_unwritten = true}));
  EXPECT_EQ(state_of(kOutIndex, 35), (viz::CellState{.bits = 9, .is_of_others = true}));
}

}  // namespace
}  // namespace wg
