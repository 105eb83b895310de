// `setp` and `set`. In each function, `c` is the predicate that the comparison is combined with, if there is one.
#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {
namespace comparisons {
namespace {

constexpr std::string_view kEqualities = "eq|ne";
constexpr std::string_view kSignedOrders = "eq|ne|lt|le|gt|ge";
constexpr std::string_view kUnsignedOrders = "eq|ne|lt|le|gt|ge|lo|ls|hi|hs";
constexpr std::string_view kFloatOrders = "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan";

template <class T>
Outcome outcome_of(T a, T b) {
  if (a < b) return kLess;
  if (a > b) return kGreater;
  return a == b ? kEqual : kUnordered;
}

Outcome compare(Mode mode, U64 a, U64 b) {
  switch (mode.source) {
    using enum DataType;
    case B16:
    case U16:
      return outcome_of(a & 0xffff, b & 0xffff);
    case B32:
    case U32:
    case B64:
    case U64:
      return outcome_of(a, b);
    case S16:
      return outcome_of<std::int16_t>(a, b);
    case S32:
      return outcome_of<std::int32_t>(a, b);
    case S64:
      return outcome_of<std::int64_t>(a, b);
    default:
      return outcome_of(input_value(mode, format_of(mode.source), a), input_value(mode, format_of(mode.source), b));
  }
}

bool combined(Mode, bool value) { return value; }

bool combined(Mode mode, bool value, bool c) {
  if (mode.combine == Combine::And) return value && c;
  return mode.combine == Combine::Or ? value || c : value != c;
}

template <class T, class... C>
bool test(Mode mode, T a, T b, C... c) {
  return combined(mode, (compare(mode, a, b) & mode.choice) != 0, c...);
}

template <class T, class... C>
std::pair<bool, bool> test_both_ways(Mode mode, T a, T b, C... c) {
  const bool holds = test(mode, a, b);
  return {combined(mode, holds, c...), combined(mode, !holds, c...)};
}

template <class... C>
std::pair<bool, bool> test_halves(Mode mode, U32 a, U32 b, C... c) {
  return {test(mode, a, b, c...), test(mode, a >> 16, b >> 16, c...)};
}

/// What `set` writes for true: all ones, or 1.0.
U32 truth(DataType type) {
  if (type == DataType::U16) return 0xffff;
  if (type == DataType::S16 || type == DataType::U32 || type == DataType::S32) return ~U32{0};
  const FloatFormat format = format_of(type);
  return static_cast<U32>(format.bias()) << format.fraction_bits;
}

template <class T, class... C>
U32 set(Mode mode, T a, T b, C... c) {
  return test(mode, a, b, c...) ? truth(mode.type) : 0;
}

template <class... C>
U32 set_halves(Mode mode, U32 a, U32 b, C... c) {
  const auto [low, high] = test_halves(mode, a, b, c...);
  const U32 half = truth(mode.type) & 0xffff;
  return (low ? half : 0) | (high ? half << 16 : 0);
}

/// `results` are the types that `set` can give for this `source`.
template <class T>
void add_for(Families& families, std::string_view tests, std::string_view ftz, std::string_view source,
             std::string_view results = "u32|s32|f32") {
  families.add({"setp", tests, ftz, source}, "p=SS", per_lane<test<T>>);
  families.add({"setp", tests, "and|or|xor", ftz, source}, "p=SSp", per_lane<test<T, bool>>);
  families.add({"set", tests, ftz, results, source}, "T=SS", per_lane<set<T>>);
  families.add({"set", tests, "and|or|xor", ftz, results, source}, "T=SSp", per_lane<set<T, bool>>);
  if (source.ends_with("f16")) return;
  families.add({"setp", tests, ftz, source}, "{pp}=SS", per_lane<test_both_ways<T>>);
  families.add({"setp", tests, "and|or|xor", ftz, source}, "{pp}=SSp", per_lane<test_both_ways<T, bool>>);
}

void add_for_pairs(Families& families, std::string_view ftz, std::string_view source, std::string_view results) {
  families.add({"setp", kFloatOrders, ftz, source}, "{pp}=SS", per_lane<test_halves<>>);
  families.add({"setp", kFloatOrders, "and|or|xor", ftz, source}, "{pp}=SSp", per_lane<test_halves<bool>>);
  families.add({"set", kFloatOrders, ftz, results, source}, "T=SS", per_lane<set_halves<>>);
  families.add({"set", kFloatOrders, "and|or|xor", ftz, results, source}, "T=SSp", per_lane<set_halves<bool>>);
}

}  // namespace
}  // namespace comparisons

void add_comparisons(Families& families) {
  using namespace comparisons;
  add_for<U32>(families, kEqualities, "", "b16|b32");
  add_for<U64>(families, kEqualities, "", "b64");
  add_for<U32>(families, kSignedOrders, "", "s16|s32");
  add_for<U64>(families, kSignedOrders, "", "s64");
  add_for<U32>(families, kUnsignedOrders, "", "u16|u32");
  add_for<U64>(families, kUnsignedOrders, "", "u64");
  add_for<U32>(families, kFloatOrders, "ftz?", "f32");
  add_for<U64>(families, kFloatOrders, "", "f64");
  add_for<U32>(families, kFloatOrders, "ftz?", "f16", "u16|s16|u32|s32|f16");
  add_for<U32>(families, kFloatOrders, "", "bf16", "u16|s16|u32|s32|bf16");
  add_for_pairs(families, "ftz?", "f16x2", "u32|s32|f16x2");
  add_for_pairs(families, "", "bf16x2", "u32|s32|bf16x2");
}

}  // namespace wg::engine::cpu
