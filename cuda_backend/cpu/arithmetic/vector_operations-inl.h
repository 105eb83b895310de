// The common operations on vectors, for vector_loop-inl.h. Highway includes this once for each target.
#if defined(WG_VECTOR_OPERATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WG_VECTOR_OPERATIONS_INL_H
#undef WG_VECTOR_OPERATIONS_INL_H
#else
#define WG_VECTOR_OPERATIONS_INL_H
#endif

#include <hwy/highway.h>

#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/vector_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wg::engine::cpu::HWY_NAMESPACE {

struct Add {
  auto operator()(auto, auto a, auto b) const { return hn::Add(a, b); }
};
struct Subtract {
  auto operator()(auto, auto a, auto b) const { return hn::Sub(a, b); }
};
struct Multiply {
  auto operator()(auto, auto a, auto b) const { return hn::Mul(a, b); }
};
struct MultiplyHigh {
  auto operator()(auto, auto a, auto b) const { return hn::MulHigh(a, b); }
};
struct MultiplyAdd {
  auto operator()(auto, auto a, auto b, auto c) const { return hn::MulAdd(a, b, c); }
};
struct Divide {
  auto operator()(auto, auto a, auto b) const { return hn::Div(a, b); }
};
struct Root {
  auto operator()(auto, auto a) const { return hn::Sqrt(a); }
};
struct Negate {
  auto operator()(auto, auto a) const { return hn::Neg(a); }
};
struct Absolute {
  auto operator()(auto, auto a) const { return hn::Abs(a); }
};
struct Minimum {
  auto operator()(auto, auto a, auto b) const { return hn::Min(a, b); }
};
struct Maximum {
  auto operator()(auto, auto a, auto b) const { return hn::Max(a, b); }
};
struct And {
  auto operator()(auto, auto a, auto b) const { return hn::And(a, b); }
};
struct Or {
  auto operator()(auto, auto a, auto b) const { return hn::Or(a, b); }
};
struct Xor {
  auto operator()(auto, auto a, auto b) const { return hn::Xor(a, b); }
};
struct Not {
  auto operator()(auto, auto a) const { return hn::Not(a); }
};
struct Select {
  auto operator()(auto, auto a, auto b, auto first) const { return hn::IfThenElse(first, a, b); }
};

/// Between integers.
struct Resize {
  template <class D, class V>
  auto operator()(D d, V a) const {
    using From = hn::TFromV<V>;
    if constexpr (sizeof(From) < sizeof(hn::TFromD<D>)) {
      return hn::BitCast(d, hn::PromoteTo(hn::Rebind<hwy::MakeWide<From>, D>(), a));
    } else if constexpr (sizeof(From) > sizeof(hn::TFromD<D>)) {
      return hn::BitCast(d, hn::TruncateTo(hn::RebindToUnsigned<D>(), hn::BitCast(hn::Rebind<U64, D>(), a)));
    } else {
      return hn::BitCast(d, a);
    }
  }
};

struct Pack {
  auto operator()(auto d, auto low, auto high) const {
    return hn::Or(hn::PromoteTo(d, low), hn::ShiftLeft<32>(hn::PromoteTo(d, high)));
  }
};

struct MultiplyWide {
  template <class D, class V>
  auto operator()(D d, V a, V b) const {
    const hn::Repartition<hn::TFromV<V>, D> halves;
    return hn::MulEven(hn::BitCast(halves, hn::PromoteTo(d, a)), hn::BitCast(halves, hn::PromoteTo(d, b)));
  }
  auto operator()(auto d, auto a, auto b, auto c) const { return hn::Add((*this)(d, a, b), c); }
};

template <bool IsLeft>
struct Shift {
  template <class D>
  auto operator()(D d, hn::Vec<D> a, auto count) const {
    using T = hn::TFromD<D>;
    const auto limited = Resize()(d, hn::Min(count, hn::Set(hn::DFromV<decltype(count)>(), kBits<T> - 1)));
    const auto shifted = IsLeft ? hn::Shl(a, limited) : hn::Shr(a, limited);
    if constexpr (std::is_signed_v<T>) {
      return shifted;
    } else {
      return hn::IfThenElseZero(hn::Eq(Resize()(d, count), limited), shifted);
    }
  }
};

/// The quotient of two 32-bit integers is never so near a whole number that a double would round it across.
template <bool IsRemainder>
struct DivideIntegers {
  template <class D, class V>
  auto operator()(D d, V a, V b) const {
    const hn::Rebind<double, D> reals;
    const auto is_by_zero = hn::Eq(b, hn::Zero(d));
    const auto whole = hn::Trunc(hn::Div(hn::PromoteTo(reals, a), hn::PromoteTo(reals, b)));
    // Adding this leaves the integer in the low bits, wrapped around as the lowest one over -1 must be.
    const V quotient = Resize()(d, hn::BitCast(hn::Rebind<U64, D>(), hn::Add(whole, hn::Set(reals, 0x1.8p52))));
    return hn::Or(hn::VecFromMask(d, is_by_zero), IsRemainder ? hn::Sub(a, hn::Mul(quotient, b)) : quotient);
  }
};

/// Between an integer and a float, or two floats.
struct Convert {
  template <class D, class V>
  auto operator()(D d, V a) const {
    if constexpr (sizeof(hn::TFromV<V>) < sizeof(hn::TFromD<D>))
      return hn::PromoteTo(d, a);
    else if constexpr (sizeof(hn::TFromV<V>) > sizeof(hn::TFromD<D>))
      return hn::DemoteTo(d, a);
    else
      return hn::ConvertTo(d, a);
  }
};

template <Rounding Direction>
struct Integral {
  auto operator()(auto, auto a) const {
    if constexpr (Direction == Rounding::Zero)
      return hn::Trunc(a);
    else if constexpr (Direction == Rounding::Down)
      return hn::Floor(a);
    else if constexpr (Direction == Rounding::Up)
      return hn::Ceil(a);
    else
      return hn::Round(a);
  }
};

/// Saturates. An f32 NaN becomes zero, and an f64 NaN the lowest s32.
template <Rounding Direction>
struct ToInteger {
  template <class V>
  auto operator()(auto d, V a) const {
    const auto for_nan = hn::Set(hn::DFromV<V>(), sizeof(hn::TFromV<V>) == 4 ? 0 : -0x1p31);
    return Convert()(d, hn::IfThenElse(hn::IsNaN(a), for_nan, Integral<Direction>()(d, a)));
  }
};

struct Saturate {
  auto operator()(auto d, auto a) const {
    return hn::IfThenElseZero(hn::Gt(a, hn::Zero(d)), hn::Min(a, hn::Set(d, 1)));
  }
};

struct Reciprocal {
  auto operator()(auto d, auto a) const { return hn::Div(hn::Set(d, 1), a); }
};

/// Through doubles, as in approximations.cpp.
struct ReciprocalRoot {
  template <class D>
  auto operator()(D d, auto a) const {
    const hn::Rebind<double, D> reals;
    return hn::DemoteTo(d, Reciprocal()(reals, hn::Sqrt(hn::PromoteTo(reals, a))));
  }
};

/// As divide_fast() in approximations.cpp, of which `Quotient` is the rest.
template <class Quotient>
struct DivideFast {
  auto operator()(auto d, auto a, auto b) const {
    const auto is_huge = hn::Gt(hn::Abs(b), hn::Set(d, 0x1p126F));
    return Quotient()(d, a, hn::IfThenElse(is_huge, hn::CopySign(hn::Inf(d), b), b));
  }
};

template <class D>
HWY_INLINE hn::Vec<D> with_bits(D d, U64 bits) {
  const hn::RebindToUnsigned<D> words;
  return hn::BitCast(d, hn::Set(words, static_cast<hn::TFromD<decltype(words)>>(bits)));
}

template <class V>
HWY_INLINE V flushed(V a) {
  const hn::DFromV<V> d;
  return hn::IfThenElse(hn::Lt(hn::Abs(a), with_bits(d, kF32.smallest_normal())), hn::And(a, hn::SignBit(d)), a);
}

/// As extreme().
template <bool IsMax>
struct FloatExtreme {
  auto operator()(auto, auto a, auto b) const {
    const auto of_equals = IsMax ? hn::And(a, b) : hn::Or(a, b);
    const auto a_wins = hn::Or(IsMax ? hn::Gt(a, b) : hn::Lt(a, b), hn::IsNaN(b));
    return hn::IfThenElse(hn::Eq(a, b), of_equals, hn::IfThenElse(a_wins, a, b));
  }
};

/// As f32_result().
template <class Function, bool Ftz>
struct OnF32 {
  auto operator()(auto d, auto... inputs) const {
    const auto result = Ftz ? flushing(d, flushed(inputs)...) : Function()(d, inputs...);
    return hn::IfThenElse(hn::IsNaN(result), with_bits(d, kF32.nan()), result);
  }

  static auto flushing(auto d, auto... inputs) {
    const auto result = Function()(d, inputs...);
    if constexpr (std::is_same_v<Function, Multiply> || std::is_same_v<Function, MultiplyAdd> ||
                  std::is_same_v<Function, Divide>) {
      const auto underflows = hn::Lt(hn::Abs(twice(d, inputs...)), with_bits(d, 2 * kF32.smallest_normal()));
      return hn::IfThenElse(underflows, hn::And(result, hn::SignBit(d)), result);
    } else {
      return flushed(result);
    }
  }

  static auto twice(auto d, auto a, auto b, auto... c) { return Function()(d, hn::Add(a, a), b, hn::Add(c, c)...); }
};

/// As f64_result(), with the inputs in the order that floats.cpp gives them.
template <class Function>
struct OnF64 {
  auto operator()(auto d, auto a, auto... more) const {
    const auto result = Function()(d, a, more...);
    if (HWY_LIKELY(hn::AllFalse(d, hn::IsNaN(result)))) return result;
    const auto nan = std::is_same_v<Function, Divide> ? first_nan(d, a, more...) : first_nan(d, more..., a);
    return hn::IfThenElse(hn::IsNaN(result), hn::Or(nan, with_bits(d, kF64QuietBit)), result);
  }

  static auto first_nan(auto d) { return with_bits(d, kF64Invalid); }
  static auto first_nan(auto d, auto a, auto... more) { return hn::IfThenElse(hn::IsNaN(a), a, first_nan(d, more...)); }
};

template <U32 Outcomes, bool Ftz = false>
struct Test {
  static constexpr U32 kOutcomes = Outcomes;

  auto operator()(auto a, auto b) const {
    if constexpr (Ftz)
      return Test<Outcomes>()(flushed(a), flushed(b));
    else if constexpr (Outcomes == kEqual)
      return hn::Eq(a, b);
    else if constexpr (Outcomes == kLess)
      return hn::Lt(a, b);
    else if constexpr (Outcomes == kGreater)
      return hn::Gt(a, b);
    else if constexpr (Outcomes == (kLess | kEqual))
      return hn::Le(a, b);
    else
      return hn::Ge(a, b);
  }
};

}  // namespace wg::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
