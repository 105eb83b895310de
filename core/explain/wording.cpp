#include "core/explain/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cmath>

#include "core/analysis/opcodes/opcode.h"
#include "core/explain/async_story.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

/// Untyped bits below this are surely an integer: as a float they would be denormal.
constexpr std::uint64_t kSmallBits = 1U << 23;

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
  if (noun.ends_with("py")) return fmt::format("{}ies", noun.substr(0, noun.size() - 1));
  return fmt::format("{}{}", noun, noun.ends_with("s") || noun.ends_with("ch") ? "es" : "s");
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}", grouped(number), number == 1 ? std::string(noun) : plural(noun));
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string short_number(double number) {
  const double tenths = std::round(number * 10);
  if (tenths >= 100 || std::fmod(tenths, 10) == 0) return grouped(static_cast<std::uint64_t>(std::llround(number)));
  return fmt::format("{:.1f}", tenths / 10);
}

std::string each_request(std::uint64_t sum, const Tally& tally) {
  return short_number(static_cast<double>(sum) / static_cast<double>(tally.requests));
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
  return counted(static_cast<std::uint64_t>(time), "warp instruction");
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
    case Space::Cluster:
      return "cluster";
    default:
      return "generic";
  }
}

std::string_view cost_unit(Space space) {
  if (has_banks(space)) return "wavefront";
  return space == Space::Constant ? "address" : "sector";
}

std::string_view access_verb(SiteKind kind) { return traits_of(kind).verb; }

std::string array_label(const Array& array) {
  const bool described = array.name.find(' ') != std::string::npos;
  return described ? array.name : fmt::format("‘{}’", array.name);
}

std::string component_text(Component component, std::uint64_t bits) {
  bits = component.trimmed(bits);
  if (component.is_float()) return fmt::format("{:.{}g}", component.number(bits), component.bytes == 4 ? 7 : 10);
  if (component.is_half()) return fmt::format("{:.4g}", component.number(bits));
  if (component.type == ValueType::Signed) return std::to_string(component.as_signed(bits));
  if (component.type == ValueType::Unsigned || bits < kSmallBits) return std::to_string(bits);
  // The PTX gives no type, so the likeliest reading is offered as such.
  const float magnitude = std::abs(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (component.bytes == 4 && magnitude > 1e-9F && magnitude < 1e12F)
    return component_text({ValueType::Float, 4}, bits) + " if float";
  return fmt::format("{:#x}", bits);
}

std::string short_component_text(Component component, std::uint64_t bits) {
  if (!component.is_float() && !component.is_half()) return component_text(component, bits);
  const double number = component.number(bits);
  return std::abs(number) < 1e3 || std::abs(number) >= 1e6 ? fmt::format("{:.4g}", number)
                                                           : fmt::format("{:.0f}", number);
}

std::string field_text(const Field& field, std::span<const std::uint8_t> cell) {
  return short_component_text(component_of(field), field_bits(field, cell));
}

std::string cell_text(std::span<const Field> fields, std::span<const std::uint8_t> cell) {
  std::string text;
  for (const Field& field : fields) text += (text.empty() ? "" : ", ") + field_text(field, cell);
  return text;
}

std::string value_text(const Site& site, const Array* array, std::span<const std::uint32_t> words) {
  const Component component = component_of(site, array);
  std::string text;
  for (const std::uint64_t bits : components_in(site, component, words)) {
    text += (text.empty() ? "" : ", ") + component_text(component, bits);
  }
  return text;
}

std::string event_name(const Site& site, const TraceEvent& event) {
  const Mnemonic mnemonic = mnemonic_of(site);
  if (mnemonic == Mnemonic::Vote) return "vote";
  if (mnemonic == Mnemonic::Match) return "match";
  if (mnemonic == Mnemonic::Redux) return "warp reduction";
  if (mnemonic == Mnemonic::Elect) return "leader's election";
  if (site.kind >= SiteKind::Arrive) return words_of(site).name;
  if (mnemonic == Mnemonic::Cp) return site.kind == SiteKind::Load ? "copy from global" : "copy to shared";
  const std::string_view name = traits_of(site).name;
  return is_access(site.kind) ? fmt::format("{} {}", space_name(event.space()), name) : std::string(name);
}

std::string traced_blocks_text(const Launch& launch) {
  constexpr std::size_t kMaxNamed = 8;
  std::string text = launch.traces.size() == 1 ? "block " : "blocks ";
  std::size_t named = 0;
  for (const auto& [block, trace] : launch.traces) {
    if (named == kMaxNamed) return fmt::format("{} and {} more", text, launch.traces.size() - named);
    if (named++ > 0) text += named == launch.traces.size() ? " and " : ", ";
    text += position_text(launch.begin.grid, block);
  }
  return text;
}

}  // namespace wg
