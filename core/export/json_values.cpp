#include "core/export/json_values.h"

#include <cmath>
#include <optional>

#include "core/analysis/pointee.h"
#include "core/trace/array_offset.h"

namespace wg {

Json number_json(Component component, std::uint64_t bits) {
  if (!component.is_float() && !component.is_half())
    return component.type == ValueType::Signed ? Json(component.as_signed(bits)) : Json(component.trimmed(bits));
  // JSON has no numbers for these, and null means that there is no value.
  const double number = component.number(bits);
  return std::isfinite(number) ? Json(number) : Json(std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
}

Json pointer_json(std::span<const Array> arrays, std::uint64_t bits) {
  if (bits == 0) return "nullptr";
  const std::optional<Pointee> pointee = pointee_of(arrays, bits);
  if (!pointee) return {{"array", nullptr}, {"offset", nullptr}};
  const Array& array = arrays[pointee->array];
  return {{"array", array.name}, {"offset", offset_in(array, pointee->address)}};
}

}  // namespace wg
