// Both themes can be read from afar, and by the colour-blind.
#include "viz/render/theme.h"

#include <gmock/gmock.h>

#include <cmath>

namespace wg {
namespace {

using namespace viz;

using Linear = std::array<double, 3>;

Linear linear(Color color) {
  const auto channel = [](double byte) {
    return byte <= 10 ? byte / 3294.6 : std::pow((byte / 255 + 0.055) / 1.055, 2.4);
  };
  return {channel(color.r), channel(color.g), channel(color.b)};
}

double luminance(Linear rgb) { return 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2]; }

TEST(Themes, TextAndMemorySpacesHaveTheContrastThatWcagAsksFor) {
  for (const Theme& theme : {Theme{}, Theme::light()}) {
    const auto contrast = [](Color a, Color b) {
      const double ratio = (luminance(linear(a)) + 0.05) / (luminance(linear(b)) + 0.05);
      return std::max(ratio, 1 / ratio);
    };
    for (const Color color : {theme.text, theme.muted, theme.accent, theme.global, theme.shared, theme.local,
                              theme.constant, theme.waste, theme.warning, theme.error, theme.working}) {
      EXPECT_GE(contrast(color, theme.panel), 4.5) << int{color.r} << ' ' << int{color.g};
      EXPECT_GE(contrast(color, theme.on_color), 4.5) << int{color.r} << ' ' << int{color.g};
    }
    // The working stands under the current line too.
    EXPECT_GE(contrast(theme.working, theme.highlight), 4.5);
    EXPECT_GE(contrast(theme.text, theme.overhang), 7);
    EXPECT_GE(contrast(theme.muted, theme.overhang), 4.5);
    EXPECT_GE(contrast(theme.overhang, theme.background), 1.4);
  }
}

/// CIELAB of what a dichromat sees. `sight` is a matrix on linear RGB.
Linear seen(Color color, const std::array<Linear, 3>& sight) {
  const Linear in = linear(color);
  Linear rgb{};
  for (std::size_t row = 0; row < 3; ++row)
    rgb[row] = std::clamp(sight[row][0] * in[0] + sight[row][1] * in[1] + sight[row][2] * in[2], 0.0, 1.0);
  const auto f = [](double t) { return t > 0.008856 ? std::cbrt(t) : 7.787 * t + 16.0 / 116; };
  const double x = f((0.4124 * rgb[0] + 0.3576 * rgb[1] + 0.1805 * rgb[2]) / 0.9505);
  const double y = f(luminance(rgb));
  const double z = f((0.0193 * rgb[0] + 0.1192 * rgb[1] + 0.9505 * rgb[2]) / 1.089);
  return {116 * y - 16, 500 * (x - y), 200 * (y - z)};
}

TEST(Themes, MemorySpacesAndWasteStayApartWithoutRedOrGreenCones) {
  // Machado, Oliveira and Fernandes (2009), at full severity.
  constexpr std::array<Linear, 3> kProtan{{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}};
  constexpr std::array<Linear, 3> kDeutan{{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}};
  for (const Theme& theme : {Theme{}, Theme::light()}) {
    const std::array colors{theme.global, theme.shared, theme.local, theme.constant, theme.waste};
    for (const auto& sight : {kProtan, kDeutan}) {
      for (std::size_t i = 0; i < colors.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          const Linear a = seen(colors[i], sight);
          const Linear b = seen(colors[j], sight);
          EXPECT_GE(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), 15) << i << ' ' << j << ' ' << theme.is_light;
        }
      }
    }
  }
}

}  // namespace
}  // namespace wg
