#include "core/analysis/placement/unread_cells.h"

#include <algorithm>

#include "core/analysis/arrays/kept_cells.h"

namespace wg {
namespace {

/// Later launches that have the array. A result that outlasts more is given the benefit of the doubt.
constexpr std::uint32_t kMostLaterUses = 32;

/// Follows the written cells until something reads or overwrites them.
class UnreadCells {
 public:
  UnreadCells(const Launch& launch, const KeptCells& cells)
      : cells_(cells), base_(launch.arrays[cells.array].base), unread_(cells.window.count()) {
    for (std::uint64_t index = 0; index < cells.window.count(); ++index) {
      const CellFacts facts = facts_of(cells, index, launch.begin);
      if (facts.has(cell_state::kWritten) && !facts.has(cell_state::kUsesUnknown) && facts.reads == 0)
        waiting_.push_back(index);
    }
  }

  [[nodiscard]] bool is_settled() const { return waiting_.empty(); }

  void follow(const HostCall& call) {
    const bool is_own = call.base == base_;
    if (call.kind == HostCallKind::Free && is_own) give_up_on([](std::uint64_t) { return true; });
    if (call.kind == HostCallKind::Library) waiting_.clear();
    if (call.kind == HostCallKind::CopyOnDevice && (call.source_base == base_ || call.source_base == 0))
      waiting_.clear();
    if (call.kind != HostCallKind::CopyToHost || (!is_own && call.base != 0)) return;
    std::erase_if(waiting_, [&](std::uint64_t index) {
      const std::uint64_t byte = cells_.window.byte_of(index);
      return !is_own || call.span == 0 ||
             (byte + cells_.window.cell_bytes > call.offset && byte < call.offset + call.span);
    });
  }

  void follow(const Launch& later) {
    const auto is_partial = [](const Notice& notice) { return notice.kind == NoticeKind::Uncounted; };
    if (!later.counts || std::ranges::any_of(later.notices, is_partial)) return waiting_.clear();
    const auto array = std::ranges::find(later.arrays, base_, &Array::base);
    if (array == later.arrays.end()) return;
    if (++later_uses_ > kMostLaterUses) return waiting_.clear();
    const auto facts = [&](std::uint64_t index) {
      return facts_at(later, array - later.arrays.begin(), cells_.window.byte_of(index));
    };
    std::erase_if(waiting_, [&](std::uint64_t index) {
      const std::optional<CellFacts> use = facts(index);
      return !use || use->reads > 0 || use->has(cell_state::kUsesUnknown | cell_state::kAtomic) ||
             use->after.size() != cells_.window.cell_bytes;
    });
    give_up_on([&](std::uint64_t index) { return facts(index).value_or(CellFacts{}).has(cell_state::kWritten); });
  }

  [[nodiscard]] std::vector<bool> finish() {
    give_up_on([](std::uint64_t) { return true; });
    return std::move(unread_);
  }

 private:
  template <typename IsLost>
  void give_up_on(IsLost is_lost) {
    std::erase_if(waiting_, [&](std::uint64_t index) -> bool { return unread_[index] = is_lost(index); });
  }

  const KeptCells& cells_;
  std::uint64_t base_;
  std::vector<bool> unread_;
  std::vector<std::uint64_t> waiting_;
  std::uint32_t later_uses_ = 0;
};

}  // namespace

std::vector<bool> unread_cells(const Recording& recording, const Launch& launch, const KeptCells& cells) {
  const std::optional<RunEnd>& end = recording.end();
  if (!end || end->outcome != Outcome::Exited || end->unrecorded_launches > 0 || launch.begin.trial ||
      launch.arrays[cells.array].is_host_visible) {
    return {};
  }
  UnreadCells unread(launch, cells);
  for (std::uint32_t number = launch.begin.launch; !unread.is_settled(); ++number) {
    for (const HostCall& call : recording.host_calls_after(number)) unread.follow(call);
    if (number == recording.launches().size()) break;
    unread.follow(recording.launches()[number]);
  }
  return unread.finish();
}

}  // namespace wg
