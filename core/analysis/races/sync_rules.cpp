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
  return opcode.scope() == MemoryScope::Block ? FenceScope::Block : FenceScope::Grid;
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
}

SyncRule rule_of(const Site& site) {
  const Opcode opcode = opcode_of(site);
  SyncRule rule{.kind = site.kind,
                .bytes = static_cast<std::uint8_t>(site.bytes),
                .used_bytes = used_bytes_of(site),
                .line = site.line,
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
      rule.fence = fence_of(opcode);
      break;
    case SiteKind::Branch:
    case SiteKind::WarpSync:
    case SiteKind::Shuffle:
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::BulkCopy:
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
    rules_.push_back(rule_of(site));
    has_fences_ = has_fences_ || rules_.back().fence != FenceScope::None;
    has_deciding_loads_ = has_deciding_loads_ || site.only_decides;
  }
}

}  // namespace wg
