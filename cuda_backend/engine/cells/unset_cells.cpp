#include "cuda_backend/engine/cells/unset_cells.h"

#include <algorithm>
#include <utility>

#include "core/trace/cell_state.h"

namespace wg::engine {
namespace {

constexpr std::uint8_t kMayBeSet = cell_state::kSetBefore | cell_state::kWritten | cell_state::kUsesUnknown;

/// As where one kernel takes an array for a vector, and another for an image.
bool has_same_cells(const CellWindow& a, const CellWindow& b) {
  const auto has_no_gaps = [](const CellWindow& window) {
    return window.byte_of(window.count() - 1) - window.first_byte == (window.count() - 1) * window.cell_bytes;
  };
  return a == b || (a.first_byte == b.first_byte && a.cell_bytes == b.cell_bytes && a.count() == b.count() &&
                    has_no_gaps(a) && has_no_gaps(b));
}

}  // namespace

void UnsetCells::begin_launch(std::uint32_t launch) {
  for (auto& [base, change] : std::exchange(changes_, {})) {
    left_.erase(base);
    if (change) left_.emplace(base, std::move(*change));
  }
  if (launch != latest_launch_ + 1) left_.clear();
}

void UnsetCells::refine(std::uint64_t base, const CellWindow& window, CellResult& cells) const {
  const auto found = left_.find(base);
  if (found == left_.end()) return;
  const Left& left = found->second;
  if (!has_same_cells(left.window, window) || left.values != cells.before) return;
  std::ranges::transform(cells.states, left.states, cells.states.begin(), [](std::uint8_t state, std::uint8_t earlier) {
    return static_cast<std::uint8_t>((earlier & kMayBeSet) != 0 ? state : state & ~cell_state::kSetBefore);
  });
}

void UnsetCells::note(std::uint64_t base, const CellWindow& window, const CellResult& cells) {
  const bool has_unset = std::ranges::any_of(cells.states, [](std::uint8_t state) { return (state & kMayBeSet) == 0; });
  changes_[base] = has_unset ? std::optional(Left{window, cells.after, cells.states}) : std::nullopt;
}

void UnsetCells::note(const HostCall& call) {
  if (call.kind == HostCallKind::CopyToHost) return;
  left_.erase(call.base);
  changes_.erase(call.base);
  if (call.base == 0) latest_launch_ = 0;
}

}  // namespace wg::engine
