#include "cuda_backend/cpu/execute/access/launch_checks.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace wg::engine::cpu {
namespace {

constexpr std::uint8_t kLoads = 1;
constexpr std::uint8_t kStores = 2;
constexpr std::uint8_t kAtomics = 4;

bool is_mixed(std::uint8_t kinds) { return std::popcount(kinds) > 1; }

}  // namespace

LaunchChecks::LaunchChecks(const LaunchState& launch, const UndoJournal& journal, Kinds known)
    : launch_(launch),
      journal_(journal),
      rules_(launch.sites),
      history_(rules_, GridOrder::Blocks::InOrder),
      known_(std::move(known)) {
  for (std::uint32_t site = 0; site < launch.reach.size(); ++site) {
    if (launch.reach[site].space == Space::Global) known_[launch.reach[site].base] |= kind_of(site);
  }
}

std::uint8_t LaunchChecks::kind_of(std::uint32_t site) const {
  const SyncRule& rule = rules_[site];
  return rule.strength == Strength::Atomic ? kAtomics : rule.kind == SiteKind::Load ? kLoads : kStores;
}

bool LaunchChecks::was_known_to_mix(std::uint64_t base) const {
  const auto found = known_.find(base);
  return found != known_.end() && is_mixed(found->second);
}

bool LaunchChecks::has_skipped_too_much() const {
  return std::ranges::any_of(
      seen_, [this](const auto& region) { return is_mixed(region.second) && !was_known_to_mix(region.first); });
}

bool LaunchChecks::is_unwritten(const Region& region, std::uint64_t address, std::uint32_t bytes,
                                const WriteBuffer& pending) const {
  for (; bytes != 0; bytes &= bytes - 1) {
    const std::uint64_t at = address + std::countr_zero(bytes);
    const std::byte* place = region.at(at);
    // New memory is zero, which rules out most reads at once.
    if (*place != std::byte{}) return false;
    const UndoJournal::Chunk* chunk = journal_.find(UndoJournal::chunk_at(region, place).data());
    if ((chunk != nullptr && chunk->written_at(place, 1) != 0) || pending.holds_any(place, 1) ||
        launch_.memory->unwritten().within(at, 1).empty()) {
      return false;
    }
  }
  return true;
}

void LaunchChecks::mark_reads(const SyncRule& rule, const WarpAccess& access, RegionUse& use) const {
  if (rule.kind != SiteKind::Load) return;
  if (use.watch.read_marks.empty()) use.watch.read_marks = reads_->bits_of(use.region());
  for (LaneMask rest = access.lanes; rest != 0; rest &= rest - 1) {
    ReadMarks::mark(use.watch.read_marks, access.address_of(std::countr_zero(rest)) - use.region().base,
                    rule.used_bytes);
  }
}

bool LaunchChecks::watch(LanesAt at, const WarpAccess& access, const Hull& hull, RegionUse& use,
                         BlockState& block) const {
  const Region& region = use.region();
  // free and malloc pass memory from one thread to another.
  if (region.kind == MemoryKind::Heap) return false;
  if (reads_ != nullptr) {
    mark_reads(rules_[at.site], access, use);
    return false;
  }
  RegionUse::Watch& watched = use.watch;
  if (watched.kinds == 0) {
    watched.is_mixed = was_known_to_mix(region.base);
    for (const ByteRange& part : launch_.memory->unwritten().within(region.base, region.bytes))
      watched.unwritten.add({part.begin, part.end});
  }
  const std::uint8_t kind = kind_of(at.site);
  watched.kinds |= kind;

  const SyncRule& rule = rules_[at.site];
  if (watched.unwritten.overlaps(hull) && rule.needs_value && journal_.is_whole() &&
      !hazards_.has(Hazard::Kind::UnwrittenRead, at.site, at.site)) {
    for (; at.lanes != 0; at.lanes &= at.lanes - 1) {
      const std::uint64_t address = access.address_of(std::countr_zero(at.lanes));
      if (!is_unwritten(region, address, rule.used_bytes, block.global.pending())) continue;
      block.checks->report_unwritten(at, address);
      break;
    }
  }
  return kind == kStores || watched.is_mixed;
}

void LaunchChecks::take_from(BlockState& block) {
  for (const RegionUse& use : block.global.uses()) seen_[use.region().base] |= use.watch.kinds;
  if (block.index == 0) loose_ends_ = block.checks->loose_ends();
  hazards_.add(std::exchange(block.checks->hazards, {}));
  history_.take(block.checks->log, hazards_);
}

}  // namespace wg::engine::cpu
