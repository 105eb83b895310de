// Makes a Compute of a function on vectors. Highway includes this once for each target.
#if defined(WG_VECTOR_LOOP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WG_VECTOR_LOOP_INL_H
#undef WG_VECTOR_LOOP_INL_H
#else
#define WG_VECTOR_LOOP_INL_H
#endif

#include <hwy/highway.h>

#include "cuda_backend/cpu/arithmetic/per_lane.h"

HWY_BEFORE_NAMESPACE();
namespace wg::engine::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Fills each word above the bits of T.
template <class T, class V>
HWY_INLINE V extended(V words) {
  if constexpr (sizeof(T) >= 4) {
    return words;
  } else {
    return hn::ShiftRight<32 - kBits<T>>(hn::ShiftLeft<32 - kBits<T>>(words));
  }
}

template <class D>
HWY_INLINE hn::Mask<D> load_mask(D d, LaneMask mask, std::size_t first_lane) {
  const U64 bits = mask >> first_lane;
  return hn::LoadMaskBits(d, reinterpret_cast<const U8*>(&bits));
}

/// As many lanes as `d` has. A predicate comes as a mask for `d`.
template <class T, class D>
HWY_INLINE auto load(D d, const std::byte* place, std::size_t first_lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return load_mask(d, read_lane<LaneMask>(place, 0), first_lane);
  } else {
    return extended<T>(hn::Load(hn::Rebind<Word<T>, D>(), reinterpret_cast<const Word<T>*>(place) + first_lane));
  }
}

/// A whole register.
template <class D, std::size_t Vectors>
HWY_INLINE void store(D d, hn::Vec<D> (&values)[Vectors], std::byte* place, LaneMask active) {
  constexpr std::size_t kLanes = kWarpSize / Vectors;
  auto* words = reinterpret_cast<hn::TFromD<D>*>(place);
  if (HWY_UNLIKELY(active != ~LaneMask{0})) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Vectors; ++i)
      values[i] = hn::IfThenElse(load_mask(d, active, i * kLanes), values[i], hn::Load(d, words + i * kLanes));
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Vectors; ++i) hn::Store(values[i], d, words + i * kLanes);
}

/// `Function` takes the tag of its result and a vector for each input, all with the same number of lanes: as many as
/// fit one vector of `Widest`. It sees inactive lanes too.
template <class Function, class Widest, class Result, class... Inputs, std::size_t... Input>
HWY_INLINE void run_on_vectors(std::byte* registers, const Operands& operands, LaneMask active,
                               std::index_sequence<Input...>) {
  using D = hn::Rebind<Word<Result>, hn::ScalableTag<Word<Widest>>>;
  constexpr D d;
  constexpr std::size_t kLanes = hn::MaxLanes(d);
  constexpr std::size_t kVectors = kWarpSize / kLanes;
  // All are computed before any is stored, since an input of another width may lie in the result's place.
  hn::Vec<D> results[kVectors];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kVectors; ++i)
    results[i] =
        extended<Result>(Function()(d, load<Inputs>(d, registers + operands.offsets[1 + Input], i * kLanes)...));
  store(d, results, registers + operands.offsets[0], active);
}

template <class Function, class Result, class... Inputs>
HWY_FLATTEN void on_vectors(std::byte* registers, const Operands& operands, LaneMask active) {
  constexpr bool kIsWide = sizeof(Result) == 8 || ((sizeof(Inputs) == 8) || ...);
  run_on_vectors<Function, std::conditional_t<kIsWide, U64, U32>, Result, Inputs...>(
      registers, operands, active, std::index_sequence_for<Inputs...>());
}

/// For a Function that needs room to widen its lanes to 64 bits.
template <class Function, class Result, class... Inputs>
HWY_FLATTEN void on_half_vectors(std::byte* registers, const Operands& operands, LaneMask active) {
  run_on_vectors<Function, U64, Result, Inputs...>(registers, operands, active, std::index_sequence_for<Inputs...>());
}

/// Splits each word of a 64-bit register in two.
template <class Half>
HWY_FLATTEN void unpack_vectors(std::byte* registers, const Operands& operands, LaneMask active) {
  constexpr hn::ScalableTag<Half> d;
  constexpr std::size_t kVectors = kWarpSize / hn::MaxLanes(d);
  const auto* halves = reinterpret_cast<const Half*>(registers + operands.offsets[2]);
  hn::Vec<decltype(d)> low[kVectors];
  hn::Vec<decltype(d)> high[kVectors];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kVectors; ++i) hn::LoadInterleaved2(d, halves + 2 * i * hn::MaxLanes(d), low[i], high[i]);
  store(d, low, registers + operands.offsets[0], active);
  store(d, high, registers + operands.offsets[1], active);
}

/// `Test` gives a mask for Test::kOutcomes. The Mode asks for either those or all the others.
template <class Test, class T>
HWY_FLATTEN void compare_vectors(std::byte* registers, const Operands& operands, LaneMask active) {
  constexpr hn::ScalableTag<Word<T>> d;
  U64 mask = 0;
#pragma GCC unroll 16
  for (std::size_t lane = 0; lane < kWarpSize; lane += hn::MaxLanes(d)) {
    mask |= hn::BitsFromMask(d, Test()(load<T>(d, registers + operands.offsets[1], lane),
                                       load<T>(d, registers + operands.offsets[2], lane)))
            << lane;
  }
  if (std::bit_cast<Mode>(operands.mode).choice != Test::kOutcomes) mask = ~mask;
  write_predicate(registers + operands.offsets[0], static_cast<LaneMask>(mask), active);
}

}  // namespace wg::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
