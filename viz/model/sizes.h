// The one scale of sizes, in design units (see geometry.h), and what a layout needs to know of the screen.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace wg::viz {

enum class Face : std::uint8_t { Regular, Bold, Mono };

struct Font {
  Face face = Face::Regular;
  float size = 0;
};

namespace font {
inline constexpr Font kTiny{Face::Regular, 17};
inline constexpr Font kSmall{Face::Regular, 20};
inline constexpr Font kSmallBold{Face::Bold, 20};
inline constexpr Font kBody{Face::Regular, 22};
inline constexpr Font kTitle{Face::Bold, 24};
inline constexpr Font kLarge{Face::Bold, 32};
inline constexpr Font kHero{Face::Bold, 50};
inline constexpr Font kCode{Face::Mono, 21};
inline constexpr Font kLargeCode{Face::Mono, 24};
}  // namespace font

namespace size {
inline constexpr float kHair = 1.5F;
inline constexpr float kLine = 3;
inline constexpr float kTight = 5;
inline constexpr float kGap = 10;
inline constexpr float kPad = 18;
inline constexpr float kTextRow = 28;
inline constexpr float kHeading = 36;
inline constexpr float kControl = 40;
inline constexpr float kMeter = 9;
inline constexpr float kHatchPitch = 9;
inline constexpr float kCellRadius = 3;
inline constexpr float kRadius = 7;
inline constexpr float kPanelRadius = 10;
}  // namespace size

/// A canvas gives these; a test makes its own.
struct ScreenMetrics {
  float pixel = 1;  ///< The units in one of the screen's pixels.
  std::function<float(std::string_view, Font)> text_width;
  std::function<float(std::string_view, Font, float width)> paragraph_height;
};

}  // namespace wg::viz
