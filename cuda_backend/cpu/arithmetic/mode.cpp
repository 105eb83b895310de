#include "cuda_backend/cpu/arithmetic/mode.h"

#include <algorithm>
#include <array>
#include <utility>

namespace wg::engine::cpu {
namespace {

using enum ptx::Type::Kind;

/// In the order of DataType.
constexpr auto kTypes = std::to_array<std::pair<std::string_view, ptx::Type>>({
    {"pred", {Predicate, 0}}, {"b16", {Bits, 2}},     {"b32", {Bits, 4}},     {"b64", {Bits, 8}},
    {"u8", {Unsigned, 1}},    {"u16", {Unsigned, 2}}, {"u32", {Unsigned, 4}}, {"u64", {Unsigned, 8}},
    {"s8", {Signed, 1}},      {"s16", {Signed, 2}},   {"s32", {Signed, 4}},   {"s64", {Signed, 8}},
    {"u16x2", {Bits, 4}},     {"s16x2", {Bits, 4}},   {"f16", {Float, 2}},    {"bf16", {Bits, 2}},
    {"f16x2", {Bits, 4}},     {"bf16x2", {Bits, 4}},  {"tf32", {Bits, 4}},    {"f32", {Float, 4}},
    {"f64", {Float, 8}},      {"e4m3x2", {Bits, 2}},  {"e5m2x2", {Bits, 2}},
});

constexpr auto kRoundings = std::to_array<std::pair<std::string_view, Rounding>>({
    {"rz", Rounding::Zero},
    {"rzi", Rounding::Zero},
    {"rm", Rounding::Down},
    {"rmi", Rounding::Down},
    {"rp", Rounding::Up},
    {"rpi", Rounding::Up},
    {"rna", Rounding::NearestAway},
});

constexpr auto kChoices = std::to_array<std::pair<std::string_view, std::uint32_t>>({
    {"eq", kEqual},
    {"ne", kLess | kGreater},
    {"lt", kLess},
    {"le", kLess | kEqual},
    {"gt", kGreater},
    {"ge", kGreater | kEqual},
    {"lo", kLess},
    {"ls", kLess | kEqual},
    {"hi", kGreater},
    {"hs", kGreater | kEqual},
    {"equ", kEqual | kUnordered},
    {"neu", kLess | kGreater | kUnordered},
    {"ltu", kLess | kUnordered},
    {"leu", kLess | kEqual | kUnordered},
    {"gtu", kGreater | kUnordered},
    {"geu", kGreater | kEqual | kUnordered},
    {"num", kLess | kEqual | kGreater},
    {"nan", kUnordered},
    {"finite", kZero | kSubnormal | kNormal},
    {"infinite", kInfinite},
    {"number", kZero | kSubnormal | kNormal | kInfinite},
    {"notanumber", kNan},
    {"normal", kZero | kNormal},
    {"subnormal", kSubnormal},
    {"f4e", kForward},
    {"b4e", kBackward},
    {"rc8", kReplicate8},
    {"ecl", kClampLeft},
    {"ecr", kClampRight},
    {"rc16", kReplicate16},
});

}  // namespace

std::optional<DataType> data_type_named(std::string_view modifier) {
  const auto* found = std::ranges::find(kTypes, modifier, &decltype(kTypes)::value_type::first);
  return found == kTypes.end() ? std::nullopt : std::optional(static_cast<DataType>(found - kTypes.begin()));
}

std::string_view name_of(DataType type) { return kTypes[static_cast<std::size_t>(type)].first; }

ptx::Type register_type(DataType type) { return kTypes[static_cast<std::size_t>(type)].second; }

Mode mode_of(std::span<const std::string_view> modifiers) {
  const auto has = [&](std::string_view name) { return std::ranges::find(modifiers, name) != modifiers.end(); };
  Mode mode{.combine = has("or")    ? Combine::Or
                       : has("xor") ? Combine::Xor
                                    : Combine::And,
            .ftz = has("ftz"),
            .sat = has("sat"),
            .satfinite = has("satfinite"),
            .relu = has("relu"),
            .keeps_nan = has("NaN"),
            .xorsign = has("xorsign"),
            .high = has("hi"),
            .clamp = has("clamp"),
            .left = has("l"),
            .shift_amount = has("shiftamt"),
            .accumulates = has("add")};
  for (const auto& [name, rounding] : kRoundings) {
    if (has(name)) mode.rounding = rounding;
  }
  for (const auto& [name, choice] : kChoices) {
    if (has(name)) mode.choice = choice;
  }
  bool has_type = false;
  for (const std::string_view modifier : modifiers) {
    const std::optional<DataType> type = data_type_named(modifier);
    if (!type) continue;
    if (!std::exchange(has_type, true)) mode.type = *type;
    mode.source = *type;
  }
  return mode;
}

}  // namespace wg::engine::cpu
