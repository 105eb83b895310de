#include "core/analysis/arrays/components.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

#include "core/analysis/arrays/geometry.h"
#include "core/analysis/matrix/element_type.h"

namespace wg {
namespace {

/// A type's first word, without a width or a vector's length: "int" for "std::int8_t" and for "int4".
std::string_view stem_of(std::string_view type) {
  constexpr std::string_view kStandard = "std::";
  if (type.starts_with(kStandard)) type.remove_prefix(kStandard.size());
  return type.substr(0, type.find_first_of(" 0123456789"));
}

bool is_bfloat_type(std::string_view type) { return type.find("bfloat16") != std::string_view::npos; }

/// What the name of a type says of its numbers. `bytes` is 0 where only the element's size can tell.
Component component_named(std::string_view type) {
  if (type.ends_with('*')) return {ValueType::Bits, sizeof(std::uint64_t)};
  const std::string_view stem = stem_of(type);
  const auto is = [&](std::initializer_list<std::string_view> stems) { return std::ranges::count(stems, stem) != 0; };
  if (stem == "double" || type.find("<double") != std::string_view::npos) return {ValueType::Float, 8};
  if (stem == "float") return {ValueType::Float, 4};
  if (is({"__half", "half"}) || is_bfloat_type(type)) return {ValueType::Float, 2, is_bfloat_type(type)};
  if (is({"bool", "uchar", "ushort", "uint", "ulong", "ulonglong", "uintptr_t", "size_t"}) ||
      type.find("unsigned") != std::string_view::npos) {
    return {ValueType::Unsigned, 0};
  }
  const bool is_signed = is({"signed", "char", "short", "int", "long", "longlong", "intptr_t", "ptrdiff_t"});
  return {is_signed ? ValueType::Signed : ValueType::Bits, 0};
}

/// The same for all numbers of the array's elements, if they are alike.
Component common_component(const Array& array) {
  if (array.fields.empty()) return component_named(array.type);
  const Field& first = array.fields.front();
  const bool are_alike = std::ranges::all_of(array.fields, [&](const Field& field) {
    return field.value_type == first.value_type && field.bytes == first.bytes;
  });
  return are_alike ? component_of(first) : Component{ValueType::Bits, 0};
}

std::vector<Field> fields_from_type(const Array& array, std::uint32_t element_bytes) {
  constexpr std::uint32_t kMostFields = 16;
  constexpr std::string_view kAxes = "xyzw";
  const Component named = component_named(array.type);
  const char last = array.type.empty() ? ' ' : array.type.back();
  const bool is_vector = named.type != ValueType::Bits && last >= '2' && last <= '4';
  std::uint32_t bytes = named.bytes;
  if (bytes == 0 && named.type != ValueType::Bits) bytes = element_bytes / (is_vector ? last - '0' : 1);
  if (!std::has_single_bit(bytes) || bytes > sizeof(std::uint64_t) || element_bytes % bytes != 0)
    bytes = 1U << std::min(2, std::countr_zero(element_bytes));
  const std::uint32_t count = std::min(element_bytes / bytes, kMostFields);
  std::vector<Field> fields;
  for (std::uint32_t index = 0; index < count; ++index) {
    Field& field = fields.emplace_back(
        Field{.type = array.type, .value_type = named.type, .offset = index * bytes, .bytes = bytes});
    if (count > 1) {
      field.name = is_vector && index < kAxes.size() ? std::string{'.', kAxes[index]}
                                                     : std::string(" +").append(std::to_string(field.offset)) + " B";
    }
  }
  return fields;
}

}  // namespace

double Component::number(std::uint64_t bits) const {
  if (is_half()) return number_in(is_bfloat ? ElementType::Bf16 : ElementType::F16, bits);
  if (is_float())
    return bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  return type == ValueType::Signed ? static_cast<double>(as_signed(bits)) : static_cast<double>(trimmed(bits));
}

Component component_of(const Site& site, const Array* array) {
  Component component{site.value_type,
                      site.component_bytes == 0 ? 4 : std::bit_floor(std::min(site.component_bytes, 8U)),
                      site.opcode.find("bf16") != std::string::npos};
  if (array == nullptr) return component;
  const Component declared = common_component(*array);
  if (declared.type == ValueType::Float) return site.bytes >= declared.bytes ? declared : component;
  // Floats are often carved from an `extern __shared__ char[]` or `int[]`, and integers are not moved as floats.
  if (!component.is_float() && declared.type != ValueType::Bits) component.type = declared.type;
  return component;
}

Component component_of(const Field& field) { return {field.value_type, field.bytes, is_bfloat_type(field.type)}; }

std::vector<Field> fields_of(const Array& array) {
  const std::uint32_t channels = std::max(array.channels, 1U);
  const std::uint32_t element_bytes = Geometry::of(array).cell_bytes / channels;
  std::vector<Field> own = array.fields.empty() ? fields_from_type(array, element_bytes) : array.fields;
  if (channels == 1) return own;
  std::vector<Field> fields;
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    for (Field field : own) {
      field.name.insert(0, std::string("[").append(std::to_string(channel)).append("]"));
      field.offset += channel * element_bytes;
      fields.push_back(std::move(field));
    }
  }
  return fields;
}

bool is_colour(const Array& array) {
  const std::vector<Field> fields = fields_of(array);
  const auto is_byte = [](const Field& field) { return field.bytes == 1 && field.value_type == ValueType::Unsigned; };
  return (fields.size() == 3 || fields.size() == 4) && Geometry::of(array).cell_bytes == fields.size() &&
         std::ranges::all_of(fields, is_byte);
}

std::uint64_t field_bits(const Field& field, std::span<const std::uint8_t> cell) {
  std::uint64_t bits = 0;
  if (field.offset < cell.size())
    std::memcpy(&bits, &cell[field.offset],
                std::min<std::size_t>({field.bytes, sizeof bits, cell.size() - field.offset}));
  return bits;
}

double field_number(const Field& field, std::span<const std::uint8_t> cell) {
  // This runs for every cell of a picture, and only a half needs the name of its type.
  const Component component = field.bytes == 2 ? component_of(field) : Component{field.value_type, field.bytes};
  return component.number(field_bits(field, cell));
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
