#include "cuda_backend/cpu/execute/cells/window_uses.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <span>
#include <utility>

#include "core/trace/cell_state.h"

namespace wg::engine::cpu {
namespace {

/// A state of our own: one access has written all of the cell.
constexpr std::uint8_t kWrittenWhole = 128;

}  // namespace

WindowUses::WindowUses(std::uint64_t base, const CellWindow& window)
    : window_(window),
      start_(base + window.first_byte),
      axes_{{{window.slices, window.slice_step}, {window.rows, window.row_step}, {window.columns, window.column_step}}},
      states_(window.count()) {
  Axis& columns = axes_.back();
  for (Axis* outer : {&axes_[1], &axes_[0]}) {
    if (outer->count > 1 && outer->step != columns.count * columns.step) break;
    columns.count *= std::exchange(outer->count, 1);
  }
  std::uint64_t places = start_;
  for (const Axis& axis : axes_) places |= axis.count > 1 ? axis.step : 0;
  is_aligned_ = std::has_single_bit(window.cell_bytes) && places % window.cell_bytes == 0;
  is_dense_ = is_aligned_ && columns.count == window.count() && columns.step == window.cell_bytes;
}

inline std::uint64_t WindowUses::cells_starting_below(std::uint64_t address) const {
  // The difference is signed, since constant memory starts at 0 and the address may lie before it.
  if (static_cast<std::int64_t>(address - start_) <= 0) return 0;
  std::uint64_t rest = address - start_ - 1;
  if (is_dense_) return std::min((rest >> std::countr_zero(window_.cell_bytes)) + 1, axes_.back().count);
  std::uint64_t index = 0;
  for (const auto& [count, step] : axes_) {
    if (count == 1) continue;
    const std::uint64_t along = std::min(rest / step, count - 1);
    rest -= along * step;
    index = index * count + along;
  }
  return index + 1;
}

inline std::uint64_t WindowUses::start_of(std::uint64_t cell) const {
  return start_ +
         (axes_.back().count == states_.size() ? cell * axes_.back().step : window_.byte_of(cell) - window_.first_byte);
}

inline WindowUses::IndexRange WindowUses::cells_in(std::uint64_t address, std::uint64_t bytes) const {
  return {cells_starting_below(address - window_.cell_bytes + 1), cells_starting_below(address + bytes)};
}

inline WindowUses::IndexRange WindowUses::cells_across(const LaneRun& run) const {
  return cells_in(run.lowest(), run.span());
}

inline std::uint32_t WindowUses::lanes_on_each(const LaneRun& run) const {
  if (run.stride == 0) return run.lanes;
  return is_aligned_ && std::abs(run.stride) == run.bytes && run.bytes >= window_.cell_bytes ? 1 : 0;
}

inline bool WindowUses::has_all_of(const LaneRun& run) const {
  const std::uint64_t bytes = states_.size() * window_.cell_bytes;
  return is_dense_ && run.lowest() - start_ < bytes && run.span() <= bytes - (run.lowest() - start_);
}

inline void WindowUses::add_reads(IndexRange cells, std::uint64_t times) {
  read_steps_[cells.first] += times;
  read_steps_[cells.end] -= times;
}

void WindowUses::read(const LaneRun& run, std::uint64_t times) {
  const IndexRange cells = cells_across(run);
  if (cells.first == cells.end) return;
  if (read_steps_.empty()) read_steps_.resize(states_.size() + 1);
  if (const std::uint32_t lanes = lanes_on_each(run)) return add_reads(cells, times * lanes);
  // A sample has far fewer cells than lanes.
  if (2 * (cells.end - cells.first) < run.lanes) {
    const std::int64_t stride = std::abs(run.stride);
    const auto lanes_starting_below = [&](std::uint64_t address) {
      const auto distance = static_cast<std::int64_t>(address - run.lowest());
      return std::clamp<std::int64_t>((distance + stride - 1) / stride, 0, run.lanes);
    };
    for (std::uint64_t cell = cells.first; cell < cells.end; ++cell) {
      const std::uint64_t start = start_of(cell);
      add_reads({cell, cell + 1}, times * (lanes_starting_below(start + window_.cell_bytes) -
                                           lanes_starting_below(start - run.bytes + 1)));
    }
    return;
  }
  for (std::uint32_t lane = 0; lane < run.lanes; ++lane) add_reads(cells_in(run.address_of(lane), run.bytes), times);
}

void WindowUses::read_on(LaneRun run, std::int64_t step, std::uint32_t turns, std::uint64_t times) {
  LaneRun last = run;
  last.address += (turns - 1) * step;
  const std::uint64_t reads = times * lanes_on_each(run);
  if (reads == 0 || !has_all_of(run) || !has_all_of(last) || (step & (window_.cell_bytes - 1)) != 0) {
    for (; turns > 0; --turns, run.address += step) read(run, times);
    return;
  }
  if (read_steps_.empty()) read_steps_.resize(states_.size() + 1);
  const std::int64_t cells_on = step >> std::countr_zero(window_.cell_bytes);
  for (IndexRange cells = cells_across(run); turns > 0; --turns, cells = {cells.first + cells_on, cells.end + cells_on})
    add_reads(cells, reads);
}

inline void WindowUses::note_write(std::uint64_t cell, std::uint64_t writer, bool is_atomic, bool is_again) {
  const std::uint64_t earlier = std::exchange(writers_[cell], writer);
  states_[cell] |= cell_state::kWritten |
                   (is_atomic  ? cell_state::kAtomic
                    : is_again ? cell_state::kWrittenAgain
                               : 0) |
                   (earlier != 0 && earlier != writer ? cell_state::kManyWriters : 0);
}

void WindowUses::write_lane(std::uint64_t address, std::uint32_t bytes, std::uint64_t writer, bool is_atomic) {
  const std::uint32_t cell_bytes = window_.cell_bytes;
  for (auto [cell, end] = cells_in(address, bytes); cell < end; ++cell) {
    if (is_aligned_ && bytes >= cell_bytes) {
      note_write(cell, writer, is_atomic, states_[cell] != 0);
      states_[cell] |= kWrittenWhole;
      continue;
    }
    if (written_bytes_.empty()) written_bytes_.resize(states_.size() * cell_bytes);
    const std::uint64_t cell_start = start_of(cell);
    bool is_again = (states_[cell] & kWrittenWhole) != 0;
    for (std::uint64_t at = std::max(address, cell_start); at < std::min(address + bytes, cell_start + cell_bytes);
         ++at)
      is_again = std::exchange(written_bytes_[cell * cell_bytes + (at - cell_start)], 1) != 0 || is_again;
    note_write(cell, writer, is_atomic, is_again);
  }
}

void WindowUses::write(const LaneRun& run, std::uint64_t writer, bool is_atomic) {
  const IndexRange cells = cells_across(run);
  if (cells.first == cells.end) return;
  if (writers_.empty()) writers_.resize(states_.size());
  const bool has_a_cell_each =
      is_aligned_ && run.stride == run.bytes && run.bytes == window_.cell_bytes && cells.end - cells.first == run.lanes;
  const std::span<std::uint8_t> states = std::span(states_).subspan(cells.first, cells.end - cells.first);
  // The commonest case: each lane is the first to write its cell.
  if (has_a_cell_each && !is_atomic && std::ranges::max(states) == 0) {
    std::ranges::fill(states, cell_state::kWritten | kWrittenWhole);
    std::iota(&writers_[cells.first], &writers_[cells.first] + run.lanes, writer);
  } else {
    for (std::uint32_t lane = 0; lane < run.lanes; ++lane)
      write_lane(run.address_of(lane), run.bytes, writer + lane, is_atomic);
  }
}

void WindowUses::move_into(CellResult& result) {
  if (!read_steps_.empty()) result.reads.resize(states_.size());
  std::uint64_t reads = 0;
  for (std::size_t cell = 0; cell < result.reads.size(); ++cell) {
    reads += read_steps_[cell];
    result.reads[cell] = static_cast<std::uint32_t>(std::min<std::uint64_t>(reads, UINT32_MAX));
  }
  if (!writers_.empty()) {
    for (std::uint8_t& state : states_) state &= ~kWrittenWhole;
  }
  result.states = std::move(states_);
  result.writers = std::move(writers_);
}

}  // namespace wg::engine::cpu
