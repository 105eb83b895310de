#include "core/analysis/components.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace wg {

double Component::number(std::uint64_t bits) const {
  if (is_float())
    return bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  return type == ValueType::Signed ? static_cast<double>(as_signed(bits)) : static_cast<double>(trimmed(bits));
}

Component component_of(const Site& site, const Array* array) {
  const std::string_view type = array != nullptr ? std::string_view(array->type) : std::string_view();
  const auto mentions = [&](std::string_view word) { return type.find(word) != std::string_view::npos; };
  if (mentions("double") && site.bytes >= 8) return {ValueType::Float, 8};
  if (type.starts_with("float") && site.bytes >= 4) return {ValueType::Float, 4};
  Component component{site.value_type,
                      site.component_bytes == 0 ? 4 : std::bit_floor(std::min(site.component_bytes, 8U))};
  if (type.starts_with("int") || type == "short" || type == "char" || type.starts_with("long")) {
    component.type = ValueType::Signed;
  }
  if (mentions("unsigned") || type.starts_with("uint")) component.type = ValueType::Unsigned;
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
