#include "core/analysis/matrix/element_type.h"

#include <algorithm>
#include <array>

#include "core/analysis/matrix/element_numbers.h"

namespace wg {
namespace {

constexpr std::array<std::string_view, 14> kElementTypeNames = {"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2",
                                                                "s32", "s8",   "u8",   "s4",  "u4",  "b1",   "b16"};

}  // namespace

std::string_view name_of(ElementType type) { return kElementTypeNames.at(static_cast<std::size_t>(type)); }

std::optional<ElementType> element_type_named(std::string_view name) {
  const auto found = std::ranges::find(kElementTypeNames, name);
  if (found == kElementTypeNames.end()) return std::nullopt;
  return static_cast<ElementType>(found - kElementTypeNames.begin());
}

double number_in(ElementType type, std::uint64_t bits) {
  return with_element_type(type, [bits](auto known) { return number_as<decltype(known)::value>(bits); });
}

}  // namespace wg
