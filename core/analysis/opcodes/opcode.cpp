#include "core/analysis/opcodes/opcode.h"

#include <algorithm>

namespace wg {

std::vector<std::string_view> dotted_parts(std::string_view word) {
  std::vector<std::string_view> parts;
  parts.reserve(std::ranges::count(word, '.') + 1);
  while (!word.empty()) {
    const std::size_t dot = std::min(word.find('.'), word.size());
    if (dot > 0) parts.push_back(word.substr(0, dot));
    word.remove_prefix(std::min(dot + 1, word.size()));
  }
  return parts;
}

MemoryOrder Opcode::order() const {
  return choose<MemoryOrder>({{Modifier::Sc, MemoryOrder::Sequential},
                              {Modifier::AcqRel, MemoryOrder::AcquireRelease},
                              {Modifier::Release, MemoryOrder::Release},
                              {Modifier::Acquire, MemoryOrder::Acquire},
                              {Modifier::Relaxed, MemoryOrder::Relaxed},
                              {Modifier::Volatile, MemoryOrder::Volatile}})
      .value_or(MemoryOrder::Weak);
}

MemoryScope Opcode::scope() const {
  return choose<MemoryScope>({{Modifier::Cta, MemoryScope::Block},
                              {Modifier::Cluster, MemoryScope::Cluster},
                              {Modifier::Sys, MemoryScope::System}})
      .value_or(MemoryScope::Gpu);
}

Caching Opcode::caching() const {
  return choose<Caching>({{Modifier::Cv, Caching::Memory}, {Modifier::Cg, Caching::L2}}).value_or(Caching::AnyCache);
}

std::optional<AtomicOperation> Opcode::operation() const {
  return choose<AtomicOperation>({{Modifier::Add, AtomicOperation::Add},
                                  {Modifier::Inc, AtomicOperation::Increment},
                                  {Modifier::Dec, AtomicOperation::Decrement},
                                  {Modifier::Min, AtomicOperation::Min},
                                  {Modifier::Max, AtomicOperation::Max},
                                  {Modifier::And, AtomicOperation::And},
                                  {Modifier::Or, AtomicOperation::Or},
                                  {Modifier::Xor, AtomicOperation::Xor},
                                  {Modifier::Exch, AtomicOperation::Exchange},
                                  {Modifier::Cas, AtomicOperation::CompareAndSwap}});
}

BarrierKind Opcode::barrier() const {
  if (mnemonic == Mnemonic::Bar || mnemonic == Mnemonic::Barrier)
    return has(Modifier::Cluster) ? BarrierKind::Cluster : BarrierKind::Block;
  if (mnemonic == Mnemonic::Wgmma) return BarrierKind::Products;
  if (!modifiers.has_any({Modifier::CommitGroup, Modifier::WaitGroup, Modifier::WaitAll})) return BarrierKind::InMemory;
  return has(Modifier::Bulk) ? BarrierKind::BulkCopies : BarrierKind::Copies;
}

Opcode opcode_of(const Site& site) {
  Opcode opcode{.mnemonic = mnemonic_of(site)};
  const std::vector<std::string_view> words = dotted_parts(site.opcode);
  for (std::size_t at = 1; at < words.size(); ++at) opcode.modifiers.add(modifier_named(words[at]));
  return opcode;
}

Mnemonic mnemonic_of(const Site& site) {
  return mnemonic_named(std::string_view(site.opcode).substr(0, site.opcode.find('.')));
}

bool is_failed_assert(const Site& site) { return mnemonic_of(site) != Mnemonic::Trap; }

// A copy names the space of its destination first.
Space copy_destination(const Site& site) {
  return site.opcode.find(".global") < site.opcode.find(".shared") ? Space::Global : Space::Shared;
}

Space copy_source(const Site& site) {
  const bool names_global = site.opcode.find(".global") != std::string::npos;
  return names_global && copy_destination(site) == Space::Shared ? Space::Global : Space::Shared;
}

bool compares_and_swaps(const Site& site) {
  // No other word of an atomic holds these letters.
  return site.kind == SiteKind::Atomic && site.opcode.find(spelling_of(Modifier::Cas)) != std::string::npos;
}

}  // namespace wg
