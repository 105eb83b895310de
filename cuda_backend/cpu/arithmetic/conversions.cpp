// `cvt`. Values travel as 64 bits, and the Mode says what they are.
#include <algorithm>

#include "core/analysis/matrix/element_type.h"
#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {
namespace {

constexpr std::string_view kIntegerRounding = "rni|rzi|rmi|rpi";
constexpr std::array kIntegers{DataType::U8, DataType::U16, DataType::U32, DataType::U64,
                               DataType::S8, DataType::S16, DataType::S32, DataType::S64};
constexpr std::array kFloats{DataType::F16, DataType::Bf16, DataType::F32, DataType::F64};

struct IntegerFormat {
  explicit IntegerFormat(DataType type)
      : bits(register_type(type).bytes * 8), is_signed(register_type(type).kind == ptx::Type::Kind::Signed) {}

  [[nodiscard]] S128 lowest() const { return is_signed ? -highest() - 1 : 0; }
  [[nodiscard]] S128 highest() const { return ~U64{0} >> (64 - bits + (is_signed ? 1 : 0)); }
  [[nodiscard]] U64 saturated(S128 value) const { return static_cast<U64>(std::clamp(value, lowest(), highest())); }

  /// Ignores the bits above the format's own.
  [[nodiscard]] S128 value_of(U64 word) const {
    const U64 at_top = word << (64 - bits);
    return is_signed ? S128{static_cast<S64>(at_top) >> (64 - bits)} : S128{at_top >> (64 - bits)};
  }

  U32 bits;
  bool is_signed;
};

/// `.ftz` applies to f32 alone, and a GPU ignores it on the way to f16.
double float_source(Mode mode, U64 a) {
  const bool flushes = mode.ftz && mode.source == DataType::F32 && mode.type != DataType::F16;
  return format_of(mode.source).value_of(flushes ? kF32.flushed(a) : a);
}

double integral(Mode mode, double value) {
  switch (mode.rounding) {
    case Rounding::Zero:
      return std::trunc(value);
    case Rounding::Down:
      return std::floor(value);
    case Rounding::Up:
      return std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

U64 integer_from_integer(Mode mode, U64 a) {
  const IntegerFormat format(mode.type);
  const S128 value = IntegerFormat(mode.source).value_of(a);
  return mode.sat ? format.saturated(value) : static_cast<U64>(format.value_of(static_cast<U64>(value)));
}

U64 float_from_integer(Mode mode, U64 a) {
  S128 value = IntegerFormat(mode.source).value_of(a);
  if (mode.sat) value = std::clamp<S128>(value, 0, 1);
  return format_of(mode.type).round(value < 0, static_cast<U64>(value < 0 ? -value : value), 0, mode.rounding);
}

U64 integer_from_float(Mode mode, U64 a) {
  const IntegerFormat format(mode.type);
  const double value = integral(mode, float_source(mode, a));
  if (std::isnan(value)) {
    if (mode.source != DataType::F64 && format.bits != 64) return 0;
    return static_cast<U64>(format.value_of(U64{1} << (format.bits - 1)));
  }
  return format.saturated(static_cast<S128>(std::clamp(value, -0x1p64, 0x1p64)));
}

/// A conversion to or from f64 keeps the sign and as much of the payload as fits, unless flushing has lost them.
U64 converted_nan(Mode mode, U64 a) {
  const FloatFormat from = format_of(mode.source);
  const FloatFormat to = format_of(mode.type);
  if (mode.source != DataType::F64 && mode.type != DataType::F64) return to.nan();
  if (mode.ftz && mode.source == DataType::F32) a = kF32.nan();
  const U64 payload = a << (64 - from.fraction_bits) >> (64 - to.fraction_bits);
  return ((a & from.sign()) != 0 ? to.sign() : 0) | to.infinity() | to.smallest_normal() >> 1 | payload;
}

template <bool ToIntegral>
U64 float_from_float(Mode mode, U64 a) {
  const FloatFormat format = format_of(mode.type);
  const double source = float_source(mode, a);
  const double value = clamped(mode, ToIntegral ? integral(mode, source) : source);
  if (std::isnan(value)) return converted_nan(mode, a);
  const U64 bits = format.round(value, mode.rounding);
  if (mode.satfinite && (bits & ~format.sign()) == format.infinity()) return bits - 1;
  return mode.ftz && mode.type == DataType::F32 && format.underflows(value, mode.rounding) ? bits & format.sign()
                                                                                           : bits;
}

/// Those that need no arithmetic only move bits, so a NaN stays as it is.
U64 convert_float(Mode mode, U64 a) {
  if (!mode.ftz && !mode.sat) {
    if (mode.type == mode.source && register_type(mode.type).bytes >= 4) return a;
    if (mode.type == DataType::F32 && mode.source == DataType::Bf16) return a << 16;
  }
  return float_from_float<false>(mode, a);
}

U32 pair_from_floats(Mode mode, U32 high, U32 low) {
  return static_cast<U32>(float_from_float<false>(mode, high) << 16 | float_from_float<false>(mode, low));
}

U32 tf32_from_float(Mode mode, U32 a) {
  constexpr int kDropped = kF32.fraction_bits - kTf32.fraction_bits;
  // With `.rna`, a GPU treats a NaN as it does an infinity.
  if (mode.rounding == Rounding::NearestAway && std::isnan(std::bit_cast<float>(a)))
    return ((a >> kDropped) - (mode.satfinite ? 1 : 0)) << kDropped;
  return static_cast<U32>(float_from_float<false>(mode, a) << kDropped);
}

/// A float of 8 bits, which saturates. e4m3 has numbers where other formats have infinity, so it is rounded as a format
/// with one more bit of exponent.
U32 byte_float(Mode mode, double source) {
  constexpr U32 kSign = 0x80;
  const double value = clamped(mode, source);
  if (std::isnan(value)) return kSign - 1;
  const U64 magnitude = mode.type == DataType::E4m3x2
                            ? std::min<U64>(FloatFormat{5, 3}.round(std::abs(value) * 0x1p-8), 0x7e)
                            : std::min<U64>(FloatFormat{5, 2}.round(std::abs(value)), 0x7b);
  return static_cast<U32>(magnitude) | (std::signbit(value) ? kSign : 0);
}

U32 bytes_from_floats(Mode mode, float high, float low) { return byte_float(mode, high) << 8 | byte_float(mode, low); }

U32 bytes_from_halves(Mode mode, U32 a) {
  return byte_float(mode, kF16.value_of(a >> 16)) << 8 | byte_float(mode, kF16.value_of(a));
}

U32 halves_from_bytes(Mode mode, U32 a) {
  const ElementType type = mode.source == DataType::E4m3x2 ? ElementType::E4m3 : ElementType::E5m2;
  const auto half = [&](U32 byte) { return kF16.round(clamped(mode, number_in(type, byte & 0xff))); };
  return static_cast<U32>(half(a >> 8) << 16 | half(a));
}

/// The bits of `rest`, if there is one, fill what the two values leave.
template <class... Rest>
U32 pack_saturated(Mode mode, S32 high, S32 low, Rest... rest) {
  const IntegerFormat format(mode.type);
  U32 result = (0 | ... | rest);
  for (const S32 value : {high, low})
    result = result << format.bits | (static_cast<U32>(format.saturated(value)) & ((1U << format.bits) - 1));
  return result;
}

template <auto Convert, class To, class From>
To in_words(Mode mode, From a) {
  return static_cast<To>(Convert(mode, a));
}

template <auto Convert>
void add_conversion(Families& families, std::string_view rounding, bool can_saturate, DataType to, DataType from) {
  const bool is_to_wide = register_type(to).bytes == 8;
  const bool is_from_wide = register_type(from).bytes == 8;
  const Compute to_wide = is_from_wide ? per_lane<in_words<Convert, U64, U64>> : per_lane<in_words<Convert, U64, U32>>;
  const Compute to_narrow =
      is_from_wide ? per_lane<in_words<Convert, U32, U64>> : per_lane<in_words<Convert, U32, U32>>;
  const bool can_flush = to == DataType::F32 || from == DataType::F32;
  const bool has_bf16 = to == DataType::Bf16 || from == DataType::Bf16;
  families.add(
      {"cvt", rounding, can_flush ? "ftz?" : "", can_saturate && !has_bf16 ? "sat?" : "", name_of(to), name_of(from)},
      "T=S", is_to_wide ? to_wide : to_narrow);
}

void add_between_floats(Families& families, DataType to, DataType from) {
  const U32 to_bytes = register_type(to).bytes;
  const U32 from_bytes = register_type(from).bytes;
  std::string_view rounding;
  if (to_bytes < from_bytes) rounding = kRounding;
  if (to_bytes == from_bytes && to != from) rounding = kOptionalRounding;
  add_conversion<convert_float>(families, rounding, true, to, from);
  if (to == from) add_conversion<float_from_float<true>>(families, kIntegerRounding, true, to, from);
}

}  // namespace

void add_conversions(Families& families) {
  for (const DataType integer : kIntegers) {
    const IntegerFormat to(integer);
    for (const DataType source : kIntegers) {
      const IntegerFormat from(source);
      const bool can_overflow = from.lowest() < to.lowest() || from.highest() > to.highest();
      add_conversion<integer_from_integer>(families, "", can_overflow, integer, source);
    }
    for (const DataType real : kFloats) {
      add_conversion<float_from_integer>(families, kRounding, true, real, integer);
      add_conversion<integer_from_float>(families, kIntegerRounding, true, integer, real);
    }
  }
  for (const DataType to : kFloats) {
    for (const DataType from : kFloats) add_between_floats(families, to, from);
  }
  families.add({"cvt rn|rz relu? satfinite? f16|bf16 f32"}, "T=S",
               per_lane<in_words<float_from_float<false>, U32, U32>>);
  families.add({"cvt rn|rz relu? satfinite? f16x2|bf16x2 f32"}, "T=SS", per_lane<pair_from_floats>);
  families.add({"cvt rna satfinite? tf32 f32"}, "T=S", per_lane<tf32_from_float>);
  families.add({"cvt rn|rz relu? tf32 f32"}, "T=S", per_lane<tf32_from_float>);
  families.add({"cvt rn satfinite relu? e4m3x2|e5m2x2 f32"}, "T=SS", per_lane<bytes_from_floats>);
  families.add({"cvt rn satfinite relu? e4m3x2|e5m2x2 f16x2"}, "T=S", per_lane<bytes_from_halves>);
  families.add({"cvt rn relu? f16x2 e4m3x2|e5m2x2"}, "T=S", per_lane<halves_from_bytes>);
  families.add({"cvt pack sat u16|s16 s32"}, "u=ss", per_lane<pack_saturated<>>);
  families.add({"cvt pack sat u8|s8 s32 b32"}, "u=ssu", per_lane<pack_saturated<U32>>);
}

}  // namespace wg::engine::cpu
