// Integer arithmetic. It is done in unsigned or wider types, so that nothing overflows.
#include <algorithm>
#include <limits>

#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {
namespace integers {
namespace {

template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 2, S32, S64>,
                                std::conditional_t<sizeof(T) == 2, U32, U64>>;

S32 saturated(S64 value) {
  return static_cast<S32>(std::clamp<S64>(value, std::numeric_limits<S32>::min(), std::numeric_limits<S32>::max()));
}

template <class T>
T add(Mode, T a, T b) {
  return static_cast<T>(static_cast<U64>(a) + static_cast<U64>(b));
}

template <class T>
T subtract(Mode, T a, T b) {
  return static_cast<T>(static_cast<U64>(a) - static_cast<U64>(b));
}

S32 add_saturating(Mode, S32 a, S32 b) { return saturated(S64{a} + b); }

S32 subtract_saturating(Mode, S32 a, S32 b) { return saturated(S64{a} - b); }

template <class T>
T multiply(Mode mode, T a, T b) {
  return static_cast<T>((static_cast<U128>(a) * static_cast<U128>(b)) >> (mode.high ? kBits<T> : 0));
}

template <class T>
Wide<T> multiply_wide(Mode, T a, T b) {
  return Wide<T>{a} * b;
}

template <class T>
T multiply_24(Mode mode, T a, T b) {
  const auto low_24 = [](T value) { return S64{static_cast<T>(value << 8) >> 8}; };
  return static_cast<T>((low_24(a) * low_24(b)) >> (mode.high ? 16 : 0));
}

template <auto Multiply, class T, class Sum = T>
Sum multiply_add(Mode mode, T a, T b, Sum c) {
  if constexpr (std::is_same_v<Sum, S32>) {
    if (mode.sat) return add_saturating(mode, Multiply(mode, a, b), c);
  }
  return add<Sum>(mode, Multiply(mode, a, b), c);
}

template <class T>
T add_difference(Mode mode, T a, T b, T c) {
  return add(mode, subtract(mode, std::max(a, b), std::min(a, b)), c);
}

template <class T>
T negate(Mode mode, T a) {
  return subtract<T>(mode, 0, a);
}

template <class T>
T absolute(Mode mode, T a) {
  return a < 0 ? negate(mode, a) : a;
}

template <class T>
T divide(Mode mode, T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return negate(mode, a);
  return static_cast<T>(a / b);
}

template <class T>
T remainder(Mode, T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return 0;
  return static_cast<T>(a % b);
}

template <class T>
T minimum(Mode mode, T a, T b) {
  return std::max(std::min(a, b), mode.relu ? T{0} : std::numeric_limits<T>::min());
}

template <class T>
T maximum(Mode mode, T a, T b) {
  return std::max({a, b, mode.relu ? T{0} : a});
}

// A subtraction adds the complement, so the flag that it leaves and takes is the opposite of a borrow. The manual
// differs, but only a chain that mixes additions with subtractions can tell.

template <class T, class... Carry>
std::pair<T, bool> add_carrying(Mode, T a, T b, Carry... carry) {
  const U128 sum = ((U128{a} + b) + ... + carry);
  return {static_cast<T>(sum), (sum >> kBits<T>) != 0};
}

template <class T, class... Carry>
std::pair<T, bool> subtract_carrying(Mode mode, T a, T b, Carry... carry) {
  return add_carrying<T, bool>(mode, a, ~b, (carry && ...));
}

template <class T, class... Carry>
std::pair<T, bool> multiply_add_carrying(Mode mode, T a, T b, T c, Carry... carry) {
  return add_carrying<std::make_unsigned_t<T>>(mode, multiply(mode, a, b), c, carry...);
}

template <auto Function, class... Inputs>
auto dropping_carry(Mode mode, Inputs... inputs) {
  return Function(mode, inputs...).first;
}

/// One of a word's equal parts.
S64 part_of(U32 word, U32 index, U32 bits, bool is_signed) {
  const U32 at_top = word << (32 - bits * (index + 1));
  return is_signed ? S64{static_cast<S32>(at_top) >> (32 - bits)} : S64{at_top >> (32 - bits)};
}

/// `Parts` parts of `a`, each times a byte of `b`.
template <U32 Parts>
U32 dot_product(Mode mode, U32 a, U32 b, U32 c) {
  for (U32 i = 0; i < Parts; ++i) {
    c += static_cast<U32>(part_of(a, i, 32 / Parts, mode.type == DataType::S32) *
                          part_of(b, mode.high ? i + 2 : i, 8, mode.source == DataType::S32));
  }
  return c;
}

template <U32 Parts>
U32 differences_of_parts(Mode mode, U32 a, U32 b, U32 c) {
  constexpr U32 kPartBits = 32 / Parts;
  U32 result = mode.accumulates ? c : 0;
  for (U32 i = 0; i < Parts; ++i) {
    const S64 difference = part_of(a, i, kPartBits, false) - part_of(b, i, kPartBits, false);
    result += static_cast<U32>(absolute(mode, difference)) << (mode.accumulates ? 0 : i * kPartBits);
  }
  return result;
}

template <class T>
void add_carry_chains(Families& families, std::string_view type) {
  using U = std::make_unsigned_t<T>;
  families.add({"add cc", type}, "Tc=TT", per_lane<add_carrying<U>>);
  families.add({"addc cc", type}, "Tc=TTc", per_lane<add_carrying<U, bool>>);
  families.add({"addc", type}, "T=TTc", per_lane<dropping_carry<add_carrying<U, bool>, U, U, bool>>);
  families.add({"sub cc", type}, "Tc=TT", per_lane<subtract_carrying<U>>);
  families.add({"subc cc", type}, "Tc=TTc", per_lane<subtract_carrying<U, bool>>);
  families.add({"subc", type}, "T=TTc", per_lane<dropping_carry<subtract_carrying<U, bool>, U, U, bool>>);
  families.add({"mad lo|hi cc", type}, "Tc=TTT", per_lane<multiply_add_carrying<T>>);
  families.add({"madc lo|hi cc", type}, "Tc=TTTc", per_lane<multiply_add_carrying<T, bool>>);
  families.add({"madc lo|hi", type}, "T=TTTc", per_lane<dropping_carry<multiply_add_carrying<T, bool>, T, T, T, bool>>);
}

}  // namespace
}  // namespace integers

void add_integer_arithmetic(Families& families) {
  using namespace integers;
  for_each_integer([&]<class T>(T, std::string_view type) {
    families.add({"add", type}, "T=TT", per_lane<add<T>>);
    families.add({"sub", type}, "T=TT", per_lane<subtract<T>>);
    families.add({"mul lo|hi", type}, "T=TT", per_lane<multiply<T>>);
    families.add({"mad lo|hi", type}, "T=TTT", per_lane<multiply_add<multiply<T>, T>>);
    families.add({"sad", type}, "T=TTT", per_lane<add_difference<T>>);
    families.add({"div", type}, "T=TT", per_lane<divide<T>>);
    families.add({"rem", type}, "T=TT", per_lane<remainder<T>>);
    families.add({"min", type}, "T=TT", per_lane<minimum<T>>);
    families.add({"max", type}, "T=TT", per_lane<maximum<T>>);
    if constexpr (std::is_signed_v<T>) {
      families.add({"neg", type}, "T=T", per_lane<negate<T>>);
      families.add({"abs", type}, "T=T", per_lane<absolute<T>>);
    }
    if constexpr (sizeof(T) <= 4) {
      families.add({"mul wide", type}, "W=TT", per_lane<multiply_wide<T>>);
      families.add({"mad wide", type}, "W=TTW", per_lane<multiply_add<multiply_wide<T>, T, Wide<T>>>);
    }
    if constexpr (sizeof(T) == 4) {
      families.add({"mul24 lo|hi", type}, "T=TT", per_lane<multiply_24<T>>);
      families.add({"mad24 lo|hi", type}, "T=TTT", per_lane<multiply_add<multiply_24<T>, T>>);
    }
    if constexpr (sizeof(T) >= 4) add_carry_chains<T>(families, type);
  });

  families.add({"add sat s32"}, "T=TT", per_lane<add_saturating>);
  families.add({"sub sat s32"}, "T=TT", per_lane<subtract_saturating>);
  families.add({"mad hi sat s32"}, "T=TTT", per_lane<multiply_add<multiply<S32>, S32>>);
  families.add({"mad24 hi sat s32"}, "T=TTT", per_lane<multiply_add<multiply_24<S32>, S32>>);
  families.add({"min relu s32"}, "T=TT", per_lane<minimum<S32>>);
  families.add({"max relu s32"}, "T=TT", per_lane<maximum<S32>>);

  families.add({"add u16x2|s16x2"}, "T=TT", per_lane<on_both_halves<add<U16>, U32, U32>>);
  families.add({"min u16x2"}, "T=TT", per_lane<on_both_halves<minimum<U16>, U32, U32>>);
  families.add({"max u16x2"}, "T=TT", per_lane<on_both_halves<maximum<U16>, U32, U32>>);
  families.add({"min relu? s16x2"}, "T=TT", per_lane<on_both_halves<minimum<S16>, U32, U32>>);
  families.add({"max relu? s16x2"}, "T=TT", per_lane<on_both_halves<maximum<S16>, U32, U32>>);
  families.add({"dp4a u32|s32 u32|s32"}, "u=TSu", per_lane<dot_product<4>>);
  families.add({"dp2a lo|hi u32|s32 u32|s32"}, "u=TSu", per_lane<dot_product<2>>);
  // The only video instructions that intrinsics still compile to.
  families.add({"vabsdiff2 u32 u32 u32 add?"}, "T=TTT", per_lane<differences_of_parts<2>>);
  families.add({"vabsdiff4 u32 u32 u32 add?"}, "T=TTT", per_lane<differences_of_parts<4>>);
}

}  // namespace wg::engine::cpu
