// What the CPU engine notes of each cell, against a plain count, byte by byte, of random accesses.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "core/trace/cell_state.h"
#include "cuda_backend/cpu/execute/cells/window_uses.h"

namespace wg::test {
namespace {

using engine::CellResult;
using engine::cpu::LaneRun;
using engine::cpu::WindowUses;

class PlainCount {
 public:
  PlainCount(std::uint64_t base, const CellWindow& window) : base_(base), window_(window), bytes_(window.count()) {
    result.states.resize(window.count());
    result.writers.resize(window.count());
    result.reads.resize(window.count());
  }

  /// `writer` is 0 for a load.
  void add(const LaneRun& run, std::uint64_t writer, bool is_atomic) {
    for (std::uint32_t lane = 0; lane < run.lanes; ++lane) {
      for (std::uint64_t cell = 0; cell < window_.count(); ++cell) {
        const std::uint64_t start = base_ + window_.byte_of(cell);
        const std::uint64_t first = std::max(start, run.address_of(lane));
        const std::uint64_t end = std::min(start + window_.cell_bytes, run.address_of(lane) + run.bytes);
        if (first >= end) continue;
        writer == 0 ? static_cast<void>(++result.reads[cell]) : write(cell, first, end, writer + lane, is_atomic);
      }
    }
  }

  CellResult result;

 private:
  void write(std::uint64_t cell, std::uint64_t first, std::uint64_t end, std::uint64_t writer, bool is_atomic) {
    std::uint8_t& state = result.states[cell];
    for (; first < end; ++first) {
      if (!bytes_[cell].insert(first).second && !is_atomic) state |= cell_state::kWrittenAgain;
    }
    if (state != 0 && result.writers[cell] != writer) state |= cell_state::kManyWriters;
    state |= cell_state::kWritten | (is_atomic ? cell_state::kAtomic : 0);
    result.writers[cell] = writer;
  }

  std::uint64_t base_;
  CellWindow window_;
  std::vector<std::set<std::uint64_t>> bytes_;
};

TEST(CellUses, EqualAPlainCountForAnyWindowAndAccess) {
  constexpr std::uint64_t kBase = 1 << 20;
  std::mt19937 random(17);  // NOLINT(bugprone-random-generator-seed)
  const auto one_of = [&](std::initializer_list<int> some) { return some.begin()[random() % some.size()]; };
  for (int round = 0; round < 400; ++round) {
    CellWindow window{.first_byte = static_cast<std::uint64_t>(one_of({0, 0, 2, 16})),
                      .columns = static_cast<std::uint32_t>(one_of({1, 7, 24})),
                      .rows = static_cast<std::uint32_t>(one_of({1, 3})),
                      .slices = static_cast<std::uint32_t>(one_of({1, 2})),
                      .cell_bytes = static_cast<std::uint32_t>(one_of({1, 3, 4, 4, 8, 12}))};
    window.column_step = window.cell_bytes * one_of({1, 1, 5});
    window.row_step = window.columns * window.column_step + one_of({0, 0, 24});
    window.slice_step = window.rows * window.row_step + one_of({0, 0, 8});
    WindowUses uses(kBase, window);
    PlainCount plain(kBase, window);
    for (int access = 0; access < 12; ++access) {
      const int bytes = one_of({1, 4, 4, 8, 16});
      LaneRun run{kBase + random() % (window.slices * window.slice_step) / bytes * bytes,
                  bytes * one_of({0, 1, 1, 1, -1, 3, -2}), static_cast<std::uint32_t>(one_of({1, 4, 16})),
                  static_cast<std::uint32_t>(bytes)};
      if (access % 2 == 0) {
        const std::uint64_t writer = one_of({1, 33});
        uses.write(run, writer, access == 4);
        plain.add(run, writer, access == 4);
        continue;
      }
      const int step = bytes * one_of({0, 1, -2, 5});
      uses.read_on(run, step, 3, 1);
      for (int turn = 0; turn < 3; ++turn, run.address += step) plain.add(run, 0, false);
    }
    CellResult result;
    uses.move_into(result);
    result.writers.resize(window.count());
    result.reads.resize(window.count());
    ASSERT_EQ(result.states, plain.result.states) << round;
    ASSERT_EQ(result.writers, plain.result.writers) << round;
    ASSERT_EQ(result.reads, plain.result.reads) << round;
  }
}

}  // namespace
}  // namespace wg::test
