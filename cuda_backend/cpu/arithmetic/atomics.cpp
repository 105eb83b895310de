// What `atom` and `red` leave in memory.
#include <algorithm>

#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"
#include "cuda_backend/cpu/arithmetic/reductions.h"

namespace wg::engine::cpu {
namespace atomics {
namespace {

template <class T>
U64 add(U64 old, U64 b, U64, bool) {
  return static_cast<T>(old + b);
}

template <class T>
U64 minimum(U64 old, U64 b, U64, bool) {
  return static_cast<T>(old) < static_cast<T>(b) ? old : b;
}

template <class T>
U64 maximum(U64 old, U64 b, U64, bool) {
  return static_cast<T>(old) > static_cast<T>(b) ? old : b;
}

U64 increment(U64 old, U64 limit, U64, bool) { return old >= limit ? 0 : old + 1; }
U64 decrement(U64 old, U64 limit, U64, bool) { return old == 0 || old > limit ? limit : old - 1; }
U64 bitwise_and(U64 old, U64 b, U64, bool) { return old & b; }
U64 bitwise_or(U64 old, U64 b, U64, bool) { return old | b; }
U64 bitwise_xor(U64 old, U64 b, U64, bool) { return old ^ b; }
U64 exchange(U64, U64 b, U64, bool) { return b; }
U64 compare_and_swap(U64 old, U64 expected, U64 c, bool) { return old == expected ? c : old; }

U64 add_f32(U64 old, U64 b, U64, bool in_shared) {
  const Mode mode{.ftz = !in_shared};
  const auto input = [&](U64 bits) { return flushed(mode, std::bit_cast<float>(static_cast<U32>(bits))); };
  return std::bit_cast<U32>(f32_result(mode, input(old) + input(b)));
}

U64 add_f64(U64 old, U64 b, U64, bool in_shared) {
  const auto x = std::bit_cast<double>(old);
  const auto y = std::bit_cast<double>(b);
  // Global memory passes a NaN on without making it quiet.
  if (!in_shared && std::isunordered(x, y)) return std::isnan(y) ? b : old;
  return std::bit_cast<U64>(f64_result(x + y, x, y));
}

template <const FloatFormat& Format>
U64 add_half(U64 old, U64 b, U64, bool) {
  return Format.round(Format.value_of(old) + Format.value_of(b));
}

template <const FloatFormat& Format>
U64 add_halves(U64 old, U64 b, U64 c, bool in_shared) {
  return add_half<Format>(old >> 16, b >> 16, c, in_shared) << 16 | add_half<Format>(old, b, c, in_shared);
}

/// A number wins over a NaN, and -0 is below 0.
template <const FloatFormat& Format, bool IsMost>
U64 extreme_half(U64 old, U64 b, U64, bool) {
  const double x = Format.value_of(old);
  const double y = Format.value_of(b);
  if (std::isnan(x)) return std::isnan(y) ? Format.nan() : b;
  if (x == y) return IsMost ? old & b : old | b;
  return (IsMost ? y > x : y < x) ? b : old;
}

template <bool IsMost>
AtomicUpdate extreme_of(DataType type) {
  if (type == DataType::F16) return extreme_half<kF16, IsMost>;
  if (type == DataType::Bf16) return extreme_half<kBf16, IsMost>;
  if (type == DataType::S32) return IsMost ? maximum<S32> : minimum<S32>;
  if (type == DataType::S64) return IsMost ? maximum<S64> : minimum<S64>;
  if (type != DataType::U32 && type != DataType::U64) return nullptr;
  return IsMost ? maximum<U64> : minimum<U64>;
}

AtomicUpdate sum_of(DataType type) {
  if (type == DataType::F16) return add_half<kF16>;
  if (type == DataType::Bf16) return add_half<kBf16>;
  if (type == DataType::F32) return add_f32;
  if (type == DataType::F64) return add_f64;
  return register_type(type).bytes >= 4 ? add<U64> : nullptr;
}

}  // namespace
}  // namespace atomics

AtomicUpdate find_reduction(AtomicOperation operation, DataType type) {
  using namespace atomics;
  switch (operation) {
    case AtomicOperation::Add:
      return sum_of(type);
    case AtomicOperation::Min:
      return extreme_of<false>(type);
    case AtomicOperation::Max:
      return extreme_of<true>(type);
    case AtomicOperation::Increment:
      return type == DataType::U32 ? increment : nullptr;
    case AtomicOperation::Decrement:
      return type == DataType::U32 ? decrement : nullptr;
    case AtomicOperation::And:
      return bitwise_and;
    case AtomicOperation::Or:
      return bitwise_or;
    case AtomicOperation::Xor:
      return bitwise_xor;
    case AtomicOperation::Exchange:
    case AtomicOperation::CompareAndSwap:
      break;
  }
  return nullptr;
}

std::span<const AtomicFamily> atomic_families() {
  using namespace atomics;
  static const auto kFamilies = std::to_array<AtomicFamily>({
      {{"atom add u32|s32"}, add<U32>},
      {{"atom add u64"}, add<U64>},
      {{"atom add f32"}, add_f32},
      {{"atom add f64"}, add_f64},
      {{"atom add noftz f16"}, add_half<kF16>},
      {{"atom add noftz bf16"}, add_half<kBf16>},
      {{"atom add noftz f16x2"}, add_halves<kF16>},
      {{"atom add noftz bf16x2"}, add_halves<kBf16>},
      {{"atom min u32|u64"}, minimum<U64>},
      {{"atom min s32"}, minimum<S32>},
      {{"atom min s64"}, minimum<S64>},
      {{"atom max u32|u64"}, maximum<U64>},
      {{"atom max s32"}, maximum<S32>},
      {{"atom max s64"}, maximum<S64>},
      {{"atom inc u32"}, increment},
      {{"atom dec u32"}, decrement},
      {{"atom and b32|b64"}, bitwise_and},
      {{"atom or b32|b64"}, bitwise_or},
      {{"atom xor b32|b64"}, bitwise_xor},
      {{"atom exch b32|b64"}, exchange},
      {{"atom cas b16|b32|b64"}, compare_and_swap},
  });
  return kFamilies;
}

}  // namespace wg::engine::cpu
