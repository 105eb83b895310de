#include "core/analysis/arrays/element_names.h"

#include <algorithm>
#include <string_view>

#include "core/analysis/arrays/geometry.h"
#include "core/trace/array_offset.h"

namespace wg {
namespace {

std::string subscript(std::int64_t index) { return std::string("[").append(std::to_string(index)).append("]"); }

/// Takes whole steps out of `byte`. What is less than half a step before the array stays in step 0, so that one to the
/// left of a tile is tile[0][-1].
std::int64_t take_steps(std::int64_t& byte, std::uint64_t step_bytes, bool is_innermost) {
  const auto step = static_cast<std::int64_t>(step_bytes);
  if (step <= 0 || (!is_innermost && byte < 0 && byte > -step / 2)) return 0;
  const std::int64_t steps = byte / step - (byte % step < 0 ? 1 : 0);
  byte = byte % step + (byte % step < 0 ? step : 0);
  return steps;
}

/// The smallest member that holds these bytes of an element.
std::string member_text(const Array& array, std::uint64_t offset, std::uint64_t bytes) {
  if (offset == 0 && (bytes == 0 || bytes >= array.element_bytes)) return {};
  const Field* first = nullptr;
  std::string_view name;
  for (const Field& field : array.fields) {
    if (field.offset + field.bytes <= offset || field.offset >= offset + std::max<std::uint64_t>(bytes, 1)) continue;
    if (first == nullptr) {
      first = &field;
      name = field.name;
    }
    const auto is_within = [&] {
      const std::string_view other = field.name;
      return other == name || (other.starts_with(name) && (other[name.size()] == '.' || other[name.size()] == '['));
    };
    while (!name.empty() && !is_within()) name = name.substr(0, std::min(name.find_last_of(".["), name.size() - 1));
  }
  // Neighbouring members that one instruction moves are known by the first.
  std::string text(first != nullptr && name.empty() ? first->name : name);
  const std::uint64_t past = first != nullptr && first->offset <= offset ? offset - first->offset : offset;
  if (first != nullptr && first->offset > offset) text.clear();
  return past == 0 ? text : text.append(" +").append(std::to_string(past)).append(" B");
}

}  // namespace

bool is_single(const Array& array) {
  return array.rank == 0 && array.bytes == array.element_bytes && array.space != Space::Global;
}

std::string element_text(const Array& array, std::uint64_t address, std::uint32_t bytes) {
  const std::int64_t offset = offset_in(array, address);
  if (array.element_bytes == 0) return array.name + ", byte " + std::to_string(offset);
  const Geometry geometry = Geometry::of(array);
  std::string text = array.name;
  auto byte = offset;
  if (geometry.rank > 1) {
    // A pointer may lead into the middle of a row, past a border.
    byte = static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) + geometry.byte_of(geometry.origin) -
                                     geometry.first_byte);
    if (geometry.rank > 2) text += subscript(take_steps(byte, geometry.slice_bytes, false) - geometry.origin.z);
    text += subscript(take_steps(byte, geometry.row_bytes, false) - geometry.origin.y);
  }
  const std::int64_t column = take_steps(byte, geometry.cell_bytes, true) - (geometry.rank > 1 ? geometry.origin.x : 0);
  if (column != 0 || !is_single(array)) text += subscript(column);
  if (array.channels > 1 && (byte != 0 || (bytes != 0 && bytes < geometry.cell_bytes)))
    text += subscript(take_steps(byte, array.element_bytes, true));
  return text + member_text(array, static_cast<std::uint64_t>(byte), bytes);
}

std::string extents_text(const Array& array) {
  const Geometry geometry = Geometry::of(array);
  const Spot size = geometry.size - geometry.origin;
  std::string text;
  if (geometry.rank > 2) text.append(std::to_string(size.z)).append(" × ");
  if (geometry.rank > 1) text.append(std::to_string(size.y)).append(" × ");
  return text.append(std::to_string(size.x));
}

Array as_declared(Array array) {
  if ((array.rank > 0 && array.rank == array.extents.size() && array.channels == 1) || array.row_bytes != 0)
    return array;
  array.extents.clear();
  array.slice_bytes = 0;
  array.channels = 1;
  return array;
}

std::string declared_element_text(const Array& array, std::uint64_t address, std::uint32_t bytes) {
  const Array declared = as_declared(array);
  const std::int64_t offset = offset_in(array, address);
  if (array.element_bytes == 0) return "byte " + std::to_string(offset) + " of " + array.name;
  if (array.rank <= 1 || !declared.extents.empty()) return element_text(declared, address, bytes);
  return "element " + std::to_string(offset / std::int64_t{array.element_bytes}) + " of " + array.name;
}

}  // namespace wg
