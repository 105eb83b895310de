// The arithmetic of the cells pass, which the host can run too, against a model that goes byte by byte.
#include <gmock/gmock.h>

#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "core/trace/cell_state.h"
#include "cuda_backend/gpu/passes/cell_lattice.h"
#include "tests/driver/fake/host_cells.h"

namespace wg::test {
namespace {

constexpr std::uint64_t kArrayBase = std::uint64_t{1} << 40;

class Dice {
 public:
  explicit Dice(unsigned seed) : bits_(seed) {}
  std::uint32_t below(std::uint64_t end) { return static_cast<std::uint32_t>(bits_() % end); }
  std::uint32_t often_zero(std::uint32_t end) { return below(2) * below(end); }

 private:
  std::mt19937_64 bits_;
};

CellWindow random_window(Dice& dice) {
  CellWindow window{.first_byte = dice.often_zero(50),
                    .columns = 1 + dice.below(6),
                    .rows = 1 + dice.often_zero(4),
                    .slices = 1 + dice.often_zero(3),
                    .cell_bytes = 1 + (dice.below(4) == 0 ? dice.below(70) : dice.below(8))};
  window.column_step = window.cell_bytes + dice.often_zero(40);
  const std::uint64_t row = (window.columns - 1) * window.column_step + window.cell_bytes;
  window.row_step = dice.below(2) == 0 ? window.columns * window.column_step : row + dice.below(40);
  const std::uint64_t slice = (window.rows - 1) * window.row_step + row;
  window.slice_step = dice.below(2) == 0 ? window.rows * window.row_step : slice + dice.below(40);
  return window;
}

probes::CellAccess random_access(Dice& dice, std::uint64_t array_bytes) {
  probes::CellAccess access{.kind = static_cast<probes::Kind>(dice.below(3)), .bytes = 1U << dice.below(6)};
  access.address = kArrayBase + std::uint64_t{dice.below(array_bytes)} / access.bytes * access.bytes;
  access.used = ~0U >> (32 - access.bytes);
  if (access.kind == probes::Kind::Load && dice.below(3) == 0) access.used &= dice.below(UINT32_MAX);
  access.lanes = dice.below(8) == 0 ? 3 : 1;
  access.writer = 1 + dice.below(3);
  return access;
}

struct ModelCell {
  std::uint8_t state = 0;
  std::uint64_t writer = 0;
  std::uint32_t reads = 0;
};

class CellModel {
 public:
  explicit CellModel(const CellWindow& window) : cells(window.count()) {
    for (std::uint64_t cell = 0; cell < window.count(); ++cell) {
      for (std::uint32_t byte = 0; byte < window.cell_bytes; ++byte)
        cell_at_[kArrayBase + window.byte_of(cell) + byte] = &cells[cell];
    }
  }

  /// Returns whether it touches a cell.
  bool add(const probes::CellAccess& access) {
    std::set<ModelCell*> touched;
    for (std::uint32_t byte = 0; byte < access.bytes; ++byte) {
      const auto found = cell_at_.find(access.address + byte);
      if (found == cell_at_.end() || (access.used >> byte & 1) == 0) continue;
      touched.insert(found->second);
      const bool is_again = access.kind != probes::Kind::Load && !written_.insert(found->first).second;
      if (access.kind == probes::Kind::Store && (is_again || access.lanes > 1))
        found->second->state |= cell_state::kWrittenAgain;
    }
    for (ModelCell* cell : touched) {
      if (access.kind != probes::Kind::Store) cell->reads += access.lanes;
      if (access.kind == probes::Kind::Load) continue;
      if (access.lanes > 1 || (cell->writer != 0 && cell->writer != access.writer))
        cell->state |= cell_state::kManyWriters;
      cell->state |= cell_state::kWritten | (access.kind == probes::Kind::Atomic ? cell_state::kAtomic : 0);
      cell->writer = access.writer;
    }
    return !touched.empty();
  }

  std::vector<ModelCell> cells;

 private:
  std::map<std::uint64_t, ModelCell*> cell_at_;
  std::set<std::uint64_t> written_;
};

TEST(CellProbes, AgreeWithAModelOfEveryByteForAnyWindowAndAccess) {
  std::map<std::uint8_t, int> states_seen;
  int sieved_out = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    Dice dice(seed);
    const CellWindow window = random_window(dice);
    const std::size_t count = window.count();
    std::vector<std::uint8_t> memory(window.byte_of(count - 1) + window.cell_bytes + 40);
    std::iota(memory.begin(), memory.end(), std::uint8_t{0});
    const std::uint32_t marks_per_cell = (window.cell_bytes - 1) / probes::kBytesPerCellMark + 1;
    std::vector<probes::CellTally> tallies(count);
    std::vector<std::uint32_t> marks(count * marks_per_cell);
    std::vector<std::uint8_t> after(count * window.cell_bytes);
    std::vector<std::uint8_t> states(count);
    std::vector<std::uint64_t> writers(count);
    std::vector<std::uint32_t> reads(count);
    const probes::CellJob job{engine::gpu::lattice_of(window),
                              kArrayBase + window.first_byte,
                              &memory[window.first_byte],
                              static_cast<std::uint32_t>(count),
                              marks_per_cell,
                              tallies.data(),
                              marks.data(),
                              nullptr,
                              after.data(),
                              states.data(),
                              writers.data(),
                              reads.data()};
    const probes::CellSieve sieve = engine::gpu::sieve_of(std::span(&window, 1));

    CellModel model(window);
    for (std::size_t turn = 0; turn < memory.size() / 8; ++turn) {
      const probes::CellAccess access = random_access(dice, memory.size());
      const bool passes =
          probes::may_touch_cell(sieve, static_cast<std::uint32_t>(access.address - kArrayBase), access.bytes);
      ASSERT_TRUE(!model.add(access) || passes) << "seed " << seed;
      sieved_out += passes ? 0 : 1;
      probes::note_access<fake::HostCells>(job, access);
    }
    for (std::uint32_t cell = 0; cell < count; ++cell) {
      probes::read_cell(job, cell, true);
      const ModelCell& expected = model.cells[cell];
      ASSERT_EQ(states[cell], expected.state) << "seed " << seed << ", cell " << cell;
      ASSERT_EQ(writers[cell], expected.writer) << "seed " << seed << ", cell " << cell;
      ASSERT_EQ(reads[cell], expected.reads) << "seed " << seed << ", cell " << cell;
      ASSERT_EQ(after[(cell + 1) * window.cell_bytes - 1], memory[window.byte_of(cell) + window.cell_bytes - 1]);
      ++states_seen[expected.state];
    }
  }
  // Unwritten, and written with each set of the three further bits.
  EXPECT_EQ(states_seen.size(), 9U);
  EXPECT_GT(sieved_out, 1000);
}

}  // namespace
}  // namespace wg::test
