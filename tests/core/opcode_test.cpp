// What readers of a recording make of a site's kind and opcode.
#include "core/analysis/opcodes/opcode.h"

#include <gmock/gmock.h>

#include "core/analysis/arrays/atomics.h"
#include "core/analysis/races/sync_rules.h"
#include "core/trace/site_traits.h"

namespace wg::opcode_test {
namespace {

Site site(SiteKind kind, const char* opcode) { return {.kind = kind, .opcode = opcode, .bytes = 4}; }

SyncRule rule(SiteKind kind, const char* opcode) { return SyncRules(std::array{site(kind, opcode)})[0]; }

TEST(Opcode, HasOneSpellingForEachModifier) {
  for (int number = 0; number < static_cast<int>(Modifier::CacheAdvice); ++number) {
    const auto modifier = static_cast<Modifier>(number);
    EXPECT_EQ(modifier_named(spelling_of(modifier)), modifier) << spelling_of(modifier);
  }
  EXPECT_EQ(modifier_named("L1::evict_last"), Modifier::CacheAdvice);
}

TEST(Opcode, IsReadFromASitesText) {
  const Opcode atomic = opcode_of(site(SiteKind::Atomic, "atom.acq_rel.cta.global.cas.b32"));
  EXPECT_EQ(atomic.mnemonic, Mnemonic::Atom);
  EXPECT_EQ(atomic.operation(), AtomicOperation::CompareAndSwap);
  EXPECT_EQ(atomic.order(), MemoryOrder::AcquireRelease);
  EXPECT_EQ(atomic.scope(), MemoryScope::Block);
  EXPECT_EQ(opcode_of(site(SiteKind::Atomic, "red.shared::cta.add.u32")).scope(), MemoryScope::Gpu);

  EXPECT_TRUE(compares_and_swaps(site(SiteKind::Atomic, "atom.shared.cas.b32")));
  EXPECT_FALSE(compares_and_swaps(site(SiteKind::Atomic, "atom.global.L2::cache_hint.exch.b32")));
  EXPECT_TRUE(returns_old_value(site(SiteKind::Atomic, "atom.add.u32")));
  EXPECT_FALSE(returns_old_value(site(SiteKind::Atomic, "red.add.u32")));
  EXPECT_TRUE(is_failed_assert(site(SiteKind::Trap, "call.uni")));
  EXPECT_FALSE(is_failed_assert(site(SiteKind::Trap, "trap")));
}

TEST(Opcode, KeepsWhatItKnowsOfAnyText) {
  const Opcode later = opcode_of(site(SiteKind::Load, "ldnew.acquire.galaxy..u32"));
  EXPECT_EQ(later.mnemonic, Mnemonic::Unknown);
  EXPECT_TRUE(later.has(Modifier::Unknown));
  EXPECT_EQ(later.order(), MemoryOrder::Acquire);
  EXPECT_TRUE(opcode_of(site(SiteKind::Load, "")).modifiers.empty());
}

TEST(Opcode, GivesTheRulesOfOrder) {
  EXPECT_EQ(rule(SiteKind::Load, "ld.global.cg.u32").strength, Strength::Plain);
  EXPECT_EQ(rule(SiteKind::Load, "ld.global.cv.u32").strength, Strength::Volatile);
  EXPECT_EQ(rule(SiteKind::Load, "ld.relaxed.gpu.u32").strength, Strength::Atomic);
  EXPECT_EQ(rule(SiteKind::Store, "st.release.cta.u32").fence, FenceScope::Block);
  EXPECT_EQ(rule(SiteKind::Fence, "fence.sc.cluster").fence, FenceScope::Cluster);
  EXPECT_FALSE(rule(SiteKind::Atomic, "atom.exch.b32").needs_value);
  EXPECT_TRUE(rule(SiteKind::Atomic, "atom.max.s32").is_idempotent);
  EXPECT_FALSE(rule(SiteKind::Barrier, "bar.arrive").waits);
  EXPECT_TRUE(rule(SiteKind::Barrier, "bar.sync").is_aligned);
  EXPECT_FALSE(rule(SiteKind::Barrier, "barrier.sync").is_aligned);
}

TEST(SiteTraits, NameEachKindOnceAndGiveEachAccessAVerb) {
  std::set<std::string_view> names;
  for (const SiteKind kind : wire::EnumValuesSiteKind()) {
    EXPECT_TRUE(names.insert(traits_of(kind).name).second);
    EXPECT_EQ(traits_of(kind).verb.empty(), !is_access(kind)) << traits_of(kind).name;
  }
  EXPECT_FALSE(names.contains(""));
}

}  // namespace
}  // namespace wg::opcode_test
