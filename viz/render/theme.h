// Every colour by its role.
#pragma once

#include <array>
#include <cstdint>

#include "core/explain/headline.h"
#include "viz/model/panels/text_lines.h"
#include "viz/model/sizes.h"

namespace wg::viz {

/// In the byte order of both ImGui and the shaders.
struct Color {
  std::uint8_t r = 0;
  std::uint8_t g = 0;
  std::uint8_t b = 0;
  std::uint8_t a = 255;

  bool operator==(const Color&) const = default;

  [[nodiscard]] static constexpr Color hex(std::uint32_t rgb) {
    return {static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8), static_cast<std::uint8_t>(rgb)};
  }
  /// Whether dark text reads better on it than light.
  [[nodiscard]] constexpr bool is_bright() const { return 3 * r + 6 * g + b > 1200; }
  [[nodiscard]] constexpr Color faded(float opacity) const { return {r, g, b, static_cast<std::uint8_t>(a * opacity)}; }
  [[nodiscard]] constexpr Color toward(Color other, float amount) const {
    const auto blend = [amount](float from, float to) {
      return static_cast<std::uint8_t>(from + (to - from) * amount);
    };
    return {blend(r, other.r), blend(g, other.g), blend(b, other.b), blend(a, other.a)};
  }
};

struct Theme {
  bool is_light = false;

  Color background = Color::hex(0x131418);
  Color panel = Color::hex(0x1D1F26);
  Color raised = Color::hex(0x30343F);
  Color highlight = Color::hex(0x2C3A52);

  Color text = Color::hex(0xECEEF2);
  Color muted = Color::hex(0xA3AAB8);
  Color faint = Color::hex(0x6F7787);
  Color on_color = Color::hex(0x0E1014);  ///< Text on any of the strong colours.
  Color accent = Color::hex(0x56B4E9);
  Color selection = Color::hex(0xFFFFFF);

  Color global = Color::hex(0x56B4E9);
  Color shared = Color::hex(0x2FC592);
  Color local = Color::hex(0xE9C63F);
  Color constant = Color::hex(0xD685B5);
  Color control = Color::hex(0x9AA6C4);
  Color waste = Color::hex(0xF5743A);
  Color good = Color::hex(0x2FC592);
  Color warning = Color::hex(0xE9C63F);
  Color error = Color::hex(0xFF6473);
  Color working = Color::hex(0xF0D682);   ///< A line's working, and the values of variables.
  Color overhang = Color::hex(0x4D2C22);  ///< Behind threads that lie past the data. `text` reads on it.

  Color waiting = Color::hex(0x333744);
  Color running = Color::hex(0xECEEF2);
  Color finished = Color::hex(0x3A6583);
  Color busy_sm = Color::hex(0x454D61);
  Color even_warp = Color::hex(0x8D9AB3);
  Color odd_warp = Color::hex(0x525D75);

  Color keyword = Color::hex(0xC3A2F5);
  Color type = Color::hex(0x7FD1DB);
  Color builtin = Color::hex(0x9CC4FF);
  Color literal = Color::hex(0xE8C58F);
  Color comment = Color::hex(0x868FA1);

  std::array<std::uint32_t, 7> owners{0x8FB8FF, 0xF2C879, 0x7FD6B5, 0xD9A0E8, 0xC5D97A, 0xF2A3A3, 0xB8C0D0};

  /// Dark on white, for a projector that washes dark colours out.
  [[nodiscard]] static Theme light();

  /// Tells neighbouring blocks, warps or threads apart. There are seven, so that rows of 32 do not line up.
  [[nodiscard]] constexpr Color owner(std::uint64_t number) const { return Color::hex(owners[number % owners.size()]); }
  /// For text on a colour of any brightness.
  [[nodiscard]] constexpr Color ink_on(Color color) const { return color.is_bright() != is_light ? on_color : text; }

  /// A colour sunk most of the way into the background: something that is there but not active.
  [[nodiscard]] constexpr Color dim(Color color) const { return background.toward(color, 0.24F); }
  [[nodiscard]] constexpr Color half(Color color) const { return background.toward(color, 0.52F); }

  [[nodiscard]] constexpr Color of(Space space) const {
    switch (space) {
      case Space::Global:
        return global;
      case Space::Shared:
      case Space::Cluster:
        return shared;
      case Space::Local:
        return local;
      case Space::Constant:
        return constant;
      default:
        return control;
    }
  }
  [[nodiscard]] constexpr Color of(Tone tone) const {
    if (tone == Tone::Neutral) return muted;
    if (tone == Tone::Good) return good;
    return tone == Tone::Waste ? waste : error;
  }
  [[nodiscard]] constexpr Color of(Severity severity) const {
    if (severity == Severity::Advice) return waste;
    return severity == Severity::Warning ? warning : error;
  }
  [[nodiscard]] constexpr Color of(Syntax syntax) const {
    switch (syntax) {
      case Syntax::Keyword:
      case Syntax::Directive:
        return keyword;
      case Syntax::Type:
        return type;
      case Syntax::Cuda:
        return builtin;
      case Syntax::Number:
      case Syntax::String:
        return literal;
      case Syntax::Comment:
        return comment;
      default:
        return text;
    }
  }
};

}  // namespace wg::viz
