#include "core/explain/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace wg {
namespace {

/// Untyped bits below this are surely an integer: as a float they would be denormal.
constexpr std::uint64_t kSmallBits = 1U << 23;

struct Component {
  ValueType type = ValueType::Bits;
  std::uint32_t bytes = 4;
};

Component component_of(const Site& site, const Array* array) {
  const std::string_view type = array != nullptr ? std::string_view(array->type) : std::string_view();
  const auto mentions = [&](std::string_view word) { return type.find(word) != std::string_view::npos; };
  if (mentions("double") && site.bytes >= 8) return {ValueType::Float, 8};
  if (type.starts_with("float") && site.bytes >= 4) return {ValueType::Float, 4};
  Component component{site.value_type, site.component_bytes == 0 ? 4 : std::min(site.component_bytes, 8U)};
  if (type.starts_with("int") || type == "short" || type == "char" || type.starts_with("long")) {
    component.type = ValueType::Signed;
  }
  if (mentions("unsigned") || type.starts_with("uint")) component.type = ValueType::Unsigned;
  return component;
}

std::string component_text(Component component, std::uint64_t bits) {
  const std::uint32_t unused = 64 - 8 * component.bytes;
  bits = bits << unused >> unused;
  if (component.type == ValueType::Float && component.bytes == 4) {
    return fmt::format("{:.7g}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  if (component.type == ValueType::Float && component.bytes == 8) {
    return fmt::format("{:.10g}", std::bit_cast<double>(bits));
  }
  if (component.type == ValueType::Signed) return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
  if (component.type == ValueType::Unsigned || bits < kSmallBits) return std::to_string(bits);
  // The PTX gives no type, so the likeliest reading is offered as such.
  const float magnitude = std::abs(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (component.bytes == 4 && magnitude > 1e-9F && magnitude < 1e12F)
    return component_text({ValueType::Float, 4}, bits) + " if float";
  return fmt::format("{:#x}", bits);
}

}  // namespace

std::string grouped(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string abbreviated(std::uint64_t number) {
  const auto amount = static_cast<double>(number);
  if (number >= 999'500) return short_number(amount / 1e6) + "M";
  return number >= 1000 ? short_number(amount / 1e3) + "k" : grouped(number);
}

std::string plural(std::string_view noun) {
  return fmt::format("{}{}", noun, noun.ends_with("s") || noun.ends_with("ch") ? "es" : "s");
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}", grouped(number), number == 1 ? std::string(noun) : plural(noun));
}

std::string short_number(double number) {
  const double tenths = std::round(number * 10);
  if (tenths >= 100 || std::fmod(tenths, 10) == 0) return grouped(static_cast<std::uint64_t>(std::llround(number)));
  return fmt::format("{:.1f}", tenths / 10);
}

std::string bytes_text(std::uint64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{} {}", short_number(amount), kUnits[unit]);
}

std::string duration_text(double ns) {
  constexpr std::array kUnits{"ns", "µs", "ms", "s"};
  std::size_t unit = 0;
  for (; ns >= 999.5 && unit + 1 < kUnits.size(); ++unit) ns /= 1000;
  return fmt::format("{:.{}f} {}", ns, unit == 0 || ns >= 100 ? 0 : 1, kUnits[unit]);
}

std::string schedule_time_text(const Device& device, double time) {
  if (!device.simulated) return duration_text(time);
  const auto steps = static_cast<std::uint64_t>(time);
  return steps < 100'000 ? counted(steps, "step") : abbreviated(steps) + " steps";
}

std::string shape_text(Dim3 shape) {
  if (shape.z != 1) return fmt::format("{} × {} × {}", grouped(shape.x), grouped(shape.y), grouped(shape.z));
  return shape.y != 1 ? fmt::format("{} × {}", grouped(shape.x), grouped(shape.y)) : grouped(shape.x);
}

std::string lanes_text(LaneMask lanes) { return counted(std::popcount(lanes), "lane"); }

std::string_view space_name(Space space) {
  switch (space) {
    case Space::Global:
      return "global";
    case Space::Shared:
      return "shared";
    case Space::Local:
      return "local";
    case Space::Constant:
      return "constant";
    default:
      return "generic";
  }
}

std::string_view cost_unit(Space space) {
  if (space == Space::Shared) return "wavefront";
  return space == Space::Constant ? "address" : "sector";
}

std::string_view access_verb(SiteKind kind) {
  if (kind == SiteKind::Load) return "reads";
  return kind == SiteKind::Store ? "writes" : "updates";
}

std::string array_label(const Array& array) {
  const bool described = array.name.find(' ') != std::string::npos;
  return described ? array.name : fmt::format("‘{}’", array.name);
}

std::string element_text(const Array& array, std::uint64_t row_elements, std::uint64_t address) {
  const auto offset = static_cast<std::int64_t>(address - array.origin);
  if (array.element_bytes == 0) return fmt::format("{}, byte {}", array.name, offset);
  const std::int64_t size = array.element_bytes;
  const std::int64_t inside = (offset % size + size) % size;
  const std::int64_t index = (offset - inside) / size;
  const auto row = static_cast<std::int64_t>(row_elements);
  std::string text = row > 0 && index >= 0 ? fmt::format("{}[{}][{}]", array.name, index / row, index % row)
                                           : fmt::format("{}[{}]", array.name, index);
  return inside == 0 ? text : fmt::format("{} +{} B", text, inside);
}

std::string value_text(const Site& site, const Array* array, std::span<const std::uint32_t> words) {
  const Component component = component_of(site, array);
  const std::size_t bytes = std::min<std::size_t>(std::max(site.bytes, component.bytes), words.size_bytes());
  std::string text;
  for (std::size_t at = 0; at + component.bytes <= bytes; at += component.bytes) {
    std::uint64_t bits = words[at / 4] >> (8 * (at % 4));
    if (component.bytes == 8) bits |= std::uint64_t{words[at / 4 + 1]} << 32;
    text += (text.empty() ? "" : ", ") + component_text(component, bits);
  }
  return text;
}

}  // namespace wg
