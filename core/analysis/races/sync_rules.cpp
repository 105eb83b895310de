#include "core/analysis/races/sync_rules.h"

#include "core/analysis/opcodes/opcode.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

bool is_idempotent(AtomicOperation operation) {
  switch (operation) {
    case AtomicOperation::Min:
    case AtomicOperation::Max:
    case AtomicOperation::And:
    case AtomicOperation::Or:
    case AtomicOperation::Exchange:
      return true;
    case AtomicOperation::Add:
    case AtomicOperation::Increment:
    case AtomicOperation::Decrement:
    case AtomicOperation::Xor:
    case AtomicOperation::CompareAndSwap:
      break;
  }
  return false;
}

FenceScope fence_of(const Opcode& opcode) {
  switch (opcode.scope()) {
    case MemoryScope::Block:
      return FenceScope::Block;
    case MemoryScope::Cluster:
      return FenceScope::Cluster;
    case MemoryScope::Gpu:
    case MemoryScope::System:
      break;
  }
  return FenceScope::Grid;
}

bool is_for_whole_warp(Mnemonic mnemonic) {
  using enum Mnemonic;
  return mnemonic == Ldmatrix || mnemonic == Stmatrix || mnemonic == Movmatrix || mnemonic == Wmma || mnemonic == Mma ||
         mnemonic == Wgmma;
}

SyncRole role_in_memory(SiteKind kind, const Opcode& opcode) {
  using enum SyncRole;
  if (kind == SiteKind::Wait) return opcode.has(Modifier::Parity) ? AwaitParity : AwaitToken;
  if (opcode.mnemonic == Mnemonic::Cp) return opcode.has(Modifier::Noinc) ? ArriveAfterCopies : HoldForCopies;
  if (opcode.mnemonic != Mnemonic::Mbarrier) return BringBytes;
  if (opcode.modifiers.has_any({Modifier::Arrive, Modifier::ArriveDrop}))
    return opcode.has(Modifier::ExpectTx) ? ArriveAndExpectBytes : Arrive;
  return opcode
      .choose<SyncRole>(
          {{Modifier::Init, Initialise}, {Modifier::ExpectTx, ExpectBytes}, {Modifier::CompleteTx, BringBytes}})
      .value_or(None);
}

void describe_barrier(SyncRule& rule, const Opcode& opcode) {
  const bool waits = rule.kind == SiteKind::Wait;
  rule.role = waits ? SyncRole::AwaitGroups : SyncRole::CloseGroup;
  switch (opcode.barrier()) {
    case BarrierKind::Block:
    case BarrierKind::Cluster:
      rule.role = waits ? SyncRole::AwaitCluster : SyncRole::ArriveInCluster;
      break;
    case BarrierKind::InMemory:
      rule.role = role_in_memory(rule.kind, opcode);
      rule.drops = opcode.has(Modifier::ArriveDrop);
      break;
    case BarrierKind::Copies:
      break;
    case BarrierKind::BulkCopies:
      rule.work = WorkKind::BulkCopies;
      break;
    case BarrierKind::Products:
      rule.work = WorkKind::Products;
      break;
  }
}

void describe_bulk_copy(SyncRule& rule, const Site& site, const Opcode& opcode) {
  rule.role = copy_destination(site) == Space::Global ? SyncRole::CopyOut
              : copy_source(site) == Space::Global    ? SyncRole::CopyIn
                                                      : SyncRole::CopyAcross;
  if (opcode.has(Modifier::Reduce)) rule.strength = Strength::Atomic;
}

void describe_access(SyncRule& rule, const Opcode& opcode) {
  const std::optional<AtomicOperation> operation = opcode.operation();
  const MemoryOrder order = opcode.order();
  rule.needs_value = traits_of(rule.kind).reads && operation != AtomicOperation::Exchange && rule.used_bytes != 0;
  rule.is_compare_and_swap = operation == AtomicOperation::CompareAndSwap;
  rule.is_idempotent = operation && is_idempotent(*operation);
  if (opcode.is_volatile()) rule.strength = Strength::Volatile;
  if (rule.kind == SiteKind::Atomic || (order != MemoryOrder::Weak && order != MemoryOrder::Volatile))
    rule.strength = Strength::Atomic;
  if (order == MemoryOrder::Release || order == MemoryOrder::AcquireRelease) rule.fence = fence_of(opcode);
  if (rule.strength == Strength::Atomic) rule.reach = fence_of(opcode);
  rule.is_async = opcode.is_async() && rule.kind != SiteKind::Load;
  if (rule.is_async) rule.copies = opcode.mnemonic == Mnemonic::Cp;
}

SyncRule rule_of(const Site& site) {
  const Opcode opcode = opcode_of(site);
  SyncRule rule{.kind = site.kind,
                .bytes = static_cast<std::uint8_t>(site.bytes),
                .used_bytes = used_bytes_of(site),
                .line = site.line,
                .joins_lanes = is_for_whole_warp(opcode.mnemonic),
                .copies = site.copies >= 0,
                .only_decides = site.only_decides};
  switch (site.kind) {
    // The histories of memory tell just these three apart. Another kind of access needs its own rules there.
    case SiteKind::Load:
    case SiteKind::Store:
    case SiteKind::Atomic:
      describe_access(rule, opcode);
      break;
    case SiteKind::Barrier:
      rule.waits = opcode.waits();
      rule.is_aligned = opcode.is_aligned();
      break;
    case SiteKind::Fence:
      // Those others order a thread's own accesses, or only what sets up a barrier.
      if (!opcode.modifiers.has_any({Modifier::Proxy, Modifier::MbarrierInit})) rule.fence = fence_of(opcode);
      break;
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
      describe_barrier(rule, opcode);
      break;
    case SiteKind::BulkCopy:
      describe_bulk_copy(rule, site, opcode);
      break;
    case SiteKind::Branch:
    case SiteKind::WarpSync:
    case SiteKind::Shuffle:
    case SiteKind::Matrix:
    case SiteKind::Texel:
    case SiteKind::Exit:
    case SiteKind::Trap:
      break;
  }
  return rule;
}

}  // namespace

SyncRules::SyncRules(std::span<const Site> sites) {
  for (const Site& site : sites) {
    SyncRule& rule = rules_.emplace_back(rule_of(site));
    if (const auto form = site.kind == SiteKind::Matrix ? product_form(site.opcode) : std::nullopt;
        form && form->by_warpgroup) {
      rule.role = SyncRole::WarpgroupProduct;
      products_.emplace(static_cast<std::uint32_t>(rules_.size() - 1), *form);
    }
    const bool is_of_cluster = rule.role == SyncRole::ArriveInCluster || rule.role == SyncRole::AwaitCluster;
    has_cluster_barrier_ = has_cluster_barrier_ || is_of_cluster;
    has_async_work_ = has_async_work_ || rule.is_async || (rule.role != SyncRole::None && !is_of_cluster);
    may_reach_other_blocks_ = may_reach_other_blocks_ || site.space == Space::Generic ||
                              rule.role == SyncRole::CopyIn || rule.role == SyncRole::CopyAcross;
    has_fences_ = has_fences_ || rule.fence != FenceScope::None;
    has_deciding_loads_ = has_deciding_loads_ || site.only_decides;
  }
}

}  // namespace wg
