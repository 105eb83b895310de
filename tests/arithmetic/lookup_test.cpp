// Which spellings find_operation() and find_atomic() take, and which they refuse.
#include <gtest/gtest.h>

#include "cuda_backend/cpu/arithmetic/operation.h"
#include "tests/arithmetic/forms/forms.h"

namespace wg::test {
namespace {

using namespace engine;

bool is_supported(std::string_view text) {
  const Parsed parsed(text);
  return cpu::find_operation(parsed.instruction()) || cpu::find_atomic(parsed.instruction()) != nullptr;
}

bool are_the_same(std::string_view first, std::string_view second) {
  const cpu::Operation a = cpu::find_operation(Parsed(first).instruction()).value();
  const cpu::Operation b = cpu::find_operation(Parsed(second).instruction()).value();
  return a.compute == b.compute && a.mode == b.mode;
}

TEST(Lookup, OnlyTheOrderOfTypesMatters) {
  EXPECT_TRUE(are_the_same("ex2.approx.f32.ftz d, a", "ex2.approx.ftz.f32 d, a"));
  EXPECT_TRUE(are_the_same("max.s16x2.relu d, a, b", "max.relu.s16x2 d, a, b"));
  EXPECT_FALSE(are_the_same("cvt.s32.s8 d, a", "cvt.s8.s32 d, a"));
  EXPECT_TRUE(is_supported("cvt.rn.f32.s32 d, a"));
  EXPECT_FALSE(is_supported("cvt.rn.s32.f32 d, a"));
}

TEST(Lookup, LeavesConstantsSinksAndNegationsToTheCaller) {
  for (const char* text : {"mov.b32 d, {0, h}", "mov.b64 {_, h}, a", "setp.lt.and.s32 _|q, a, 1, !p",
                           "add.s32 d, a, (4)", "mov.u64 d, table", "mov.u32 d, %tid.x"})
    EXPECT_TRUE(is_supported(text)) << text;
}

TEST(Lookup, TakesAtomicsOfAnySpaceScopeAndOrdering) {
  for (const char* text : {"atom.add.f32 d, [a], b", "atom.cas.acq_rel.sys.b32 d, [a], b, c",
                           "red.relaxed.cta.shared::cta.max.s32 [a], b"})
    EXPECT_TRUE(is_supported(text)) << text;
}

TEST(Lookup, RefusesWhatItDoesNotKnowInFull) {
  for (const char* text : {"add.s32.novel d, a, b",
                           "add.rn.rz.f32 d, a, b",
                           "add.sat.f64 d, a, b",
                           "add d, a, b",
                           "fma.f32 d, a, b, c",
                           "fma.rn.oob.f16 d, a, b, c",
                           "add.f32x2 d, a, b",
                           "add.s32 d, a",
                           "min.f32 d, a, b, c",
                           "add.s32 d, [a], b",
                           "mov.b64 {a, b, c}, d",
                           "mov.b128 d, {a, b}",
                           "cvt.rn.satfinite.e2m3x2.f32 d, a, b",
                           "vadd4.u32.u32.u32 d, a, b, c",
                           "vabsdiff4.u32.u32.u32 d.b0, a, b, c",
                           "vabsdiff2.u32.u32.u32 d, a.h00, b, c",
                           "ld.global.u32 d, [a]",
                           "red.exch.b32 [a], b",
                           "atom.exch.b128 d, [a], b",
                           "atom.global.v2.f32.add {c, d}, [a], {e, f}",
                           "atom.add.L2::cache_hint.u32 d, [a], b, c"})
    EXPECT_FALSE(is_supported(text)) << text;
}

}  // namespace
}  // namespace wg::test
