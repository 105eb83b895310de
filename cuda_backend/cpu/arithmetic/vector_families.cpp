// Which forms run on vectors. Highway compiles this file once for each target.
#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cuda_backend/cpu/arithmetic/vector_families.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cuda_backend/cpu/arithmetic/vector_operations-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wg::engine::cpu::HWY_NAMESPACE {
namespace {

#if HWY_NATIVE_FMA

/// What does not depend on the sign, for each width.
template <class T>
void add_untyped(Families& families, std::string_view bits, std::string_view integers, std::string_view all) {
  families.add({"mov", all}, "T=T", on_vectors<Resize, T, T>);
  families.add({"selp", all}, "T=TTp", on_vectors<Select, T, T, T, bool>);
  families.add({"add", integers}, "T=TT", on_vectors<Add, T, T, T>);
  families.add({"sub", integers}, "T=TT", on_vectors<Subtract, T, T, T>);
  families.add({"mul lo", integers}, "T=TT", on_vectors<Multiply, T, T, T>);
  families.add({"mad lo", integers}, "T=TTT", on_vectors<MultiplyAdd, T, T, T, T>);
  if constexpr (std::is_unsigned_v<T>) {
    families.add({"and", bits}, "T=TT", on_vectors<And, T, T, T>);
    families.add({"or", bits}, "T=TT", on_vectors<Or, T, T, T>);
    families.add({"xor", bits}, "T=TT", on_vectors<Xor, T, T, T>);
    families.add({"not", bits}, "T=T", on_vectors<Not, T, T>);
    families.add({"shl", bits}, "T=Tu", on_vectors<Shift<true>, T, T, U32>);
    families.add({"setp eq|ne", bits}, "p=TT", compare_vectors<Test<kEqual>, T>);
  }
}

template <class T>
void add_integer(Families& families, std::string_view type) {
  constexpr bool kIsSigned = std::is_signed_v<T>;
  families.add({"shr", type}, "T=Tu", on_vectors<Shift<false>, T, T, U32>);
  families.add({"setp eq|ne", type}, "p=TT", compare_vectors<Test<kEqual>, std::make_unsigned_t<T>>);
  families.add({"setp lt|ge", type}, "p=TT", compare_vectors<Test<kLess>, T>);
  families.add({"setp gt|le", type}, "p=TT", compare_vectors<Test<kGreater>, T>);
  if constexpr (sizeof(T) >= 4) {
    families.add({"min", type}, "T=TT", on_vectors<Minimum, T, T, T>);
    families.add({"max", type}, "T=TT", on_vectors<Maximum, T, T, T>);
    if constexpr (kIsSigned) {
      families.add({"neg", type}, "T=T", on_vectors<Negate, T, T>);
      families.add({"abs", type}, "T=T", on_vectors<Absolute, T, T>);
    }
  }
  if constexpr (sizeof(T) == 4) {
    using Wide = hwy::MakeWide<T>;
    families.add({"mul hi", type}, "T=TT", on_vectors<MultiplyHigh, T, T, T>);
    families.add({"mul wide", type}, "W=TT", on_vectors<MultiplyWide, Wide, T, T>);
    families.add({"mad wide", type}, "W=TTW", on_vectors<MultiplyWide, Wide, T, T, Wide>);
    families.add({"div", type}, "T=TT", on_half_vectors<DivideIntegers<false>, T, T, T>);
    families.add({"rem", type}, "T=TT", on_half_vectors<DivideIntegers<true>, T, T, T>);
    families.add({"cvt rn f32", type}, "T=S", on_vectors<Convert, float, T>);
    families.add({"cvt rn f64", type}, "T=S", on_vectors<Convert, double, T>);
    families.add({"cvt rzi ftz?", type, "f32"}, "T=S", on_vectors<ToInteger<Rounding::Zero>, T, float>);
    families.add({"cvt rni ftz?", type, "f32"}, "T=S", on_vectors<ToInteger<Rounding::NearestEven>, T, float>);
  }
}

/// From and to the 32- and 64-bit integers.
template <class T>
void add_resizing(Families& families, std::string_view type) {
  families.add({"cvt u64|s64", type}, "T=S", on_vectors<Resize, U64, T>);
  families.add({"cvt", type, "u64|s64"}, "T=S", on_vectors<Resize, T, U64>);
  families.add({"cvt u32|s32", type}, "T=S", on_vectors<Resize, U32, T>);
  families.add({"cvt", type, "u32|s32"}, "T=S", on_vectors<Resize, T, U32>);
}

template <class Function, class T, bool Ftz>
using OnFloats = std::conditional_t<std::is_same_v<T, float>, OnF32<Function, Ftz>, OnF64<Function>>;

template <class T, bool Ftz>
void add_float(Families& families, std::string_view type) {
  constexpr Compute kAdd = on_vectors<OnFloats<Add, T, Ftz>, T, T, T>;
  constexpr Compute kMultiplyAdd = on_vectors<OnFloats<MultiplyAdd, T, Ftz>, T, T, T, T>;
  families.add({"add rn?", type}, "T=TT", kAdd);
  families.add({"sub rn?", type}, "T=TT", on_vectors<OnFloats<Subtract, T, Ftz>, T, T, T>);
  families.add({"mul rn?", type}, "T=TT", on_vectors<OnFloats<Multiply, T, Ftz>, T, T, T>);
  families.add({"fma rn", type}, "T=TTT", kMultiplyAdd);
  // The math library rounds these two in other directions, as in expf() and roundf().
  families.add({"add rz|rm|rp", type}, "T=TT", rounded<kAdd>);
  families.add({"fma rz|rm|rp", type}, "T=TTT", rounded<kMultiplyAdd>);
  families.add({"div rn", type}, "T=TT", on_vectors<OnFloats<Divide, T, Ftz>, T, T, T>);
  families.add({"sqrt rn", type}, "T=T", on_vectors<OnFloats<Root, T, Ftz>, T, T>);
  families.add({"rcp rn", type}, "T=T", on_vectors<OnFloats<Reciprocal, T, Ftz>, T, T>);
  families.add({"neg", type}, "T=T", on_vectors<OnFloats<Negate, T, Ftz>, T, T>);
  families.add({"abs", type}, "T=T", on_vectors<OnFloats<Absolute, T, Ftz>, T, T>);
  families.add({"min", type}, "T=TT", on_vectors<OnFloats<FloatExtreme<false>, T, Ftz>, T, T, T>);
  families.add({"max", type}, "T=TT", on_vectors<OnFloats<FloatExtreme<true>, T, Ftz>, T, T, T>);
  families.add({"setp eq|neu", type}, "p=TT", compare_vectors<Test<kEqual, Ftz>, T>);
  families.add({"setp lt|geu", type}, "p=TT", compare_vectors<Test<kLess, Ftz>, T>);
  families.add({"setp gt|leu", type}, "p=TT", compare_vectors<Test<kGreater, Ftz>, T>);
  families.add({"setp le|gtu", type}, "p=TT", compare_vectors<Test<kLess | kEqual, Ftz>, T>);
  families.add({"setp ge|ltu", type}, "p=TT", compare_vectors<Test<kGreater | kEqual, Ftz>, T>);
}

/// `types` is T twice.
template <class T, bool Ftz>
void add_integral_values(Families& families, std::string_view types) {
  families.add({"cvt rni", types}, "T=T", on_vectors<OnFloats<Integral<Rounding::NearestEven>, T, Ftz>, T, T>);
  families.add({"cvt rzi", types}, "T=T", on_vectors<OnFloats<Integral<Rounding::Zero>, T, Ftz>, T, T>);
  families.add({"cvt rmi", types}, "T=T", on_vectors<OnFloats<Integral<Rounding::Down>, T, Ftz>, T, T>);
  families.add({"cvt rpi", types}, "T=T", on_vectors<OnFloats<Integral<Rounding::Up>, T, Ftz>, T, T>);
}

/// Each gives the same bits as it does lane by lane.
template <bool Ftz>
void add_f32_approximations(Families& families, std::string_view type) {
  families.add({"div approx", type}, "T=TT", on_vectors<DivideFast<OnF32<Divide, Ftz>>, float, float, float>);
  families.add({"div full", type}, "T=TT", on_vectors<OnF32<Divide, Ftz>, float, float, float>);
  families.add({"rcp approx", type}, "T=T", on_vectors<OnF32<Reciprocal, Ftz>, float, float>);
  families.add({"sqrt approx", type}, "T=T", on_vectors<OnF32<Root, Ftz>, float, float>);
  families.add({"rsqrt approx", type}, "T=T", on_half_vectors<OnF32<ReciprocalRoot, Ftz>, float, float>);
}

Families make_families() {
  Families families;
  add_untyped<U16>(families, "b16", "u16", "b16|u16");
  add_untyped<S16>(families, "", "s16", "s16");
  add_untyped<U32>(families, "b32", "u32|s32", "b32|u32|s32|f32");
  add_untyped<U64>(families, "b64", "u64|s64", "b64|u64|s64|f64");
  families.add({"mov b64"}, "T={HH}", on_vectors<Pack, U64, U32, U32>);
  families.add({"mov b64"}, "{HH}=T", unpack_vectors<U32>);
  for_each_integer([&]<class T>(T, std::string_view type) { add_integer<T>(families, type); });
  add_resizing<U8>(families, "u8");
  add_resizing<S8>(families, "s8");
  add_resizing<U16>(families, "u16");
  add_resizing<S16>(families, "s16");
  add_resizing<U32>(families, "u32");
  add_resizing<S32>(families, "s32");
  add_float<float, false>(families, "f32");
  add_float<float, true>(families, "ftz f32");
  add_float<double, false>(families, "f64");
  add_integral_values<float, false>(families, "f32 f32");
  add_integral_values<float, true>(families, "ftz f32 f32");
  add_integral_values<double, false>(families, "f64 f64");
  add_f32_approximations<false>(families, "f32");
  add_f32_approximations<true>(families, "ftz f32");
  families.add({"cvt sat f32 f32"}, "T=T", on_vectors<Saturate, float, float>);
  families.add({"cvt ftz sat f32 f32"}, "T=T", on_vectors<OnF32<Saturate, true>, float, float>);
  families.add({"cvt f64 f32"}, "T=S", on_vectors<Convert, double, float>);
  families.add({"cvt rn f32 f64"}, "T=S", on_vectors<Convert, float, double>);
  families.add({"cvt rzi s32 f64"}, "T=S", on_vectors<ToInteger<Rounding::Zero>, S32, double>);
  families.add({"cvt rni s32 f64"}, "T=S", on_vectors<ToInteger<Rounding::NearestEven>, S32, double>);
  return families;
}

#else

Families make_families() { return {}; }

#endif

}  // namespace

const Families* target_families() {
  static const Families kFamilies = make_families();
  return &kFamilies;
}

}  // namespace wg::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wg::engine::cpu {

HWY_EXPORT(target_families);

std::span<const Family> vector_families() { return HWY_DYNAMIC_DISPATCH(target_families)()->all(); }

}  // namespace wg::engine::cpu
#endif
