#include "cuda_backend/cpu/execute/checks/launch_checks.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "cuda_backend/cpu/execute/access/observed_access.h"

namespace wg::engine::cpu {
namespace {

constexpr std::uint8_t kLoads = 1;
constexpr std::uint8_t kStores = 2;
constexpr std::uint8_t kAtomics = 4;

std::uint8_t bit_of(SiteKind kind) {
  return kind == SiteKind::Atomic ? kAtomics : kind == SiteKind::Load ? kLoads : kStores;
}

bool is_mixed(std::uint8_t kinds) { return std::popcount(kinds) > 1; }

}  // namespace

LaunchChecks::LaunchChecks(const LaunchState& launch, const UndoJournal& journal, Kinds known)
    : launch_(launch),
      journal_(journal),
      rules_(launch.sites),
      history_(rules_, GridOrder::Blocks::InOrder, {launch.shape.grid, launch.shape.cluster}),
      known_(std::move(known)) {
  for (std::uint32_t site = 0; site < launch.reach.size(); ++site) {
    if (launch.reach[site].space == Space::Global) known_[launch.reach[site].base] |= kind_of(site);
  }
}

std::uint8_t LaunchChecks::kind_of(std::uint32_t site) const {
  const SyncRule& rule = rules_[site];
  // An atomic for its own block or cluster can race with another like it.
  if (rule.strength == Strength::Atomic && rule.reach == FenceScope::Grid) return kAtomics;
  return rule.kind == SiteKind::Load || rule.role == SyncRole::CopyIn ? kLoads : kStores;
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
        !launch_.memory->unwritten().has_some_of(at, 1)) {
      return false;
    }
  }
  return true;
}

class LaunchChecks::OfBlock final : public BlockObserver {
 public:
  OfBlock(LaunchChecks& whole, BlockState& block)
      : whole_(whole), block_(block), checks_(whole.rules_, whole.history_.order()) {}

  [[nodiscard]] bool watches(Space space) const override { return space != Space::Constant; }

  bool subscribes(const RegionUse& use, AccessKind kind) override {
    Watch& watch = watch_of(use);
    if (kind == AccessKind::Ordered) return true;
    if (watch.is_heap) return false;
    note(watch, kind == AccessKind::Load ? kLoads : kStores);
    return kind == AccessKind::Store || watch.is_mixed || watch.unwritten.begin < watch.unwritten.end;
  }

  void start() override {
    watches_.clear();
    checks_.start(block_.index, whole_.launch_.shape.block, whole_.launch_.program->shared_start);
  }

  void join_cluster(std::span<BlockObserver* const> by_rank) override {
    std::vector<BlockChecks*> all;
    all.reserve(by_rank.size());
    for (BlockObserver* each : by_rank) all.push_back(&static_cast<OfBlock*>(each)->checks_);
    checks_.join(all);
  }

  void access(const ObservedAccess& access) override {
    if (access.space() == Space::Global) return check_global(access);
    if (access.space() == Space::Local) {
      if (whole_.sees_local_writes_) checks_.access_local(access.at().site, access.at().warp, access.lanes());
      return;
    }
    if (access.space() == Space::Cluster) return check_cluster(access);
    if (access.is_store()) return check_shared_store(access);
    checks_.access_shared(access.at().site, access.at().warp, access.lanes(), access.hull());
  }

  void operands(LanesAt at, const LaneAddresses& addresses, std::span<const std::uint32_t> words) override {
    checks_.follow({at, addresses, words}, [this](std::uint64_t address, SiteKind kind) {
      const RegionUse* use = block_.global.find(address, 1, copied_region_);
      return use != nullptr && may_race(watch_of(*use), bit_of(kind));
    });
  }

  void exit(std::uint32_t warp, LaneMask lanes) override { checks_.exit(warp, lanes); }
  void fault() override { checks_.note_fault(); }
  void fence(LanesAt at) override { checks_.fence(at.site, at.warp); }
  void meet(std::uint32_t warp, LaneMask present, LaneMask live) override { checks_.meet(warp, present, live); }
  void outside_mask(LanesAt at, LaneMask members) override { checks_.report(Hazard::Kind::OutsideMask, at, members); }
  void shuffle(LanesAt at, LaneMask present, LaneMask members, const LaneAddresses& sources) override {
    checks_.shuffle(at, present, members, sources);
  }
  void arrive_with_all(LanesAt at) override { checks_.arrive_with_all(at); }
  void pass_with_all() override { checks_.pass_with_all(); }
  void arrive(LanesAt at, std::uint32_t barrier) override { checks_.arrive(at, barrier); }
  void complete(std::uint32_t barrier) override { checks_.complete(barrier); }
  void pass(std::uint32_t warp, std::uint32_t barrier) override { checks_.pass(warp, barrier); }

  void end_round() override {
    for (const auto& [base, kind] : newly_seen_) whole_.seen_[base] |= kind;
    newly_seen_.clear();
    if (block_.index == 0) whole_.loose_ends_ = checks_.loose_ends();
    whole_.hazards_.add(std::exchange(checks_.hazards, {}));
    whole_.history_.take(checks_.log(), whole_.hazards_);
  }

 private:
  /// What is known of a region that the block uses.
  struct Watch {
    const Region* region = nullptr;
    /// free and malloc pass memory from one thread to another, so the heap is not checked.
    bool is_heap = false;
    bool is_mixed = false;
    std::uint8_t kinds = 0;
    Hull unwritten;
  };

  Watch& watch_of(const RegionUse& use) {
    if (use.index() >= watches_.size()) watches_.resize(use.index() + 1);
    Watch& watch = watches_[use.index()];
    const Region& region = use.region();
    if (watch.region == &region) return watch;
    watch = {.region = &region, .is_heap = region.kind == MemoryKind::Heap};
    if (watch.is_heap) return watch;
    watch.is_mixed = whole_.was_known_to_mix(region.base);
    const ByteRange unwritten = whole_.launch_.memory->unwritten().hull_within(region.base, region.bytes);
    if (unwritten.bytes() > 0) watch.unwritten = {unwritten.begin, unwritten.end};
    return watch;
  }

  void note(Watch& watch, std::uint8_t kind) {
    if ((watch.kinds & kind) == 0) newly_seen_.emplace_back(watch.region->base, kind);
    watch.kinds |= kind;
  }

  bool may_race(Watch& watch, std::uint8_t kind) {
    if (watch.is_heap) return false;
    note(watch, kind);
    return kind == kStores || watch.is_mixed;
  }

  // These three stay out of access(), which then needs no stack for the commonest case, a load from shared memory.
  [[gnu::noinline]] void check_shared_store(const ObservedAccess& access) {
    LaneBytes buffer;
    checks_.access_shared(access.at().site, access.at().warp, access.with_values(buffer), access.hull());
  }

  [[gnu::noinline]] void check_cluster(const ObservedAccess& access) {
    LaneBytes buffer;
    checks_.access_cluster(access.at().site, access.at().warp,
                           access.is_store() ? access.with_values(buffer) : access.lanes());
  }

  [[gnu::noinline]] void check_global(const ObservedAccess& access) {
    const LanesAt at = access.at();
    Watch& watch = watches_[access.use().index()];
    if (watch.unwritten.overlaps(access.hull())) check_written(access);
    if (may_race(watch, whole_.kind_of(at.site))) {
      LaneBytes buffer;
      checks_.access_global(at.site, at.warp, access.with_values(buffer));
    } else if (access.is_ordered()) {
      checks_.access_global(at.site, at.warp, access.lanes(), false);
    }
  }

  void check_written(const ObservedAccess& access) {
    LanesAt at = access.at();
    const SyncRule& rule = whole_.rules_[at.site];
    if (!rule.needs_value || !whole_.journal_.is_whole() ||
        whole_.hazards_.has(Hazard::Kind::UnwrittenRead, at.site, at.site))
      return;
    for (; at.lanes != 0; at.lanes &= at.lanes - 1) {
      const std::uint64_t address = access.lanes().address_of(std::countr_zero(at.lanes));
      if (whole_.is_unwritten(access.use().region(), address, rule.used_bytes, block_.global.pending()))
        return checks_.report_unwritten(at, address);
    }
  }

  LaunchChecks& whole_;
  BlockState& block_;
  BlockChecks checks_;
  /// By RegionUse::index().
  std::vector<Watch> watches_;
  /// A hint for GlobalView::find().
  std::uint32_t copied_region_ = 0;
  /// For Kinds, since the last round.
  std::vector<std::pair<std::uint64_t, std::uint8_t>> newly_seen_;
};

std::unique_ptr<BlockObserver> LaunchChecks::for_block(BlockState& block) {
  return std::make_unique<OfBlock>(*this, block);
}

}  // namespace wg::engine::cpu
