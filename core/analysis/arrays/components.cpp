#include "core/analysis/arrays/components.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

namespace wg {
namespace {

/// A type's first word, without a width or a vector's length: "int" for "std::int8_t" and for "int4".
std::string_view stem_of(std::string_view type) {
  constexpr std::string_view kStandard = "std::";
  if (type.starts_with(kStandard)) type.remove_prefix(kStandard.size());
  return type.substr(0, type.find_first_of(" 0123456789"));
}

}  // namespace

double Component::number(std::uint64_t bits) const {
  if (is_float())
    return bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  return type == ValueType::Signed ? static_cast<double>(as_signed(bits)) : static_cast<double>(trimmed(bits));
}

Component component_of(const Site& site, const Array* array) {
  Component component{site.value_type,
                      site.component_bytes == 0 ? 4 : std::bit_floor(std::min(site.component_bytes, 8U))};
  if (array == nullptr || array->type.ends_with('*')) return component;
  const std::string_view stem = stem_of(array->type);
  const auto is = [&](std::initializer_list<std::string_view> stems) { return std::ranges::count(stems, stem) != 0; };
  const bool holds_doubles = stem == "double" || array->type.find("<double") != std::string::npos;
  if (holds_doubles && site.bytes >= 8) return {ValueType::Float, 8};
  if (stem == "float" && site.bytes >= 4) return {ValueType::Float, 4};
  // Floats are often carved from an `extern __shared__ char[]` or `int[]`, and integers are not moved as floats.
  if (component.is_float()) return component;
  if (is({"signed", "char", "short", "int", "long", "longlong", "intptr_t", "ptrdiff_t"}))
    component.type = ValueType::Signed;
  if (is({"uchar", "ushort", "uint", "ulong", "ulonglong", "uintptr_t", "size_t"}) ||
      array->type.find("unsigned") != std::string::npos) {
    component.type = ValueType::Unsigned;
  }
  return component;
}

std::uint64_t bits_at(std::span<const std::uint32_t> words, std::uint32_t first, std::uint32_t bytes) {
  const std::span<const std::byte> all = std::as_bytes(words);
  std::uint64_t bits = 0;
  if (first < all.size())
    std::memcpy(&bits, &all[first], std::min<std::size_t>({bytes, sizeof bits, all.size() - first}));
  return bits;
}

std::vector<std::uint64_t> components_in(const Site& site, Component component, std::span<const std::uint32_t> words) {
  const std::size_t bytes = std::min<std::size_t>(std::max(site.bytes, component.bytes), words.size_bytes());
  std::vector<std::uint64_t> components;
  for (std::uint32_t at = 0; at + component.bytes <= bytes; at += component.bytes) {
    components.push_back(bits_at(words, at, component.bytes));
  }
  return components;
}

}  // namespace wg
