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

/// All of them read from the back of a room at 1366 × 768. A size is that of the whole line, not of a capital.
namespace font {
/// The least for digits, in a cell or along an axis.
inline constexpr Font kTiny{Face::Regular, 22};
/// The least for words.
inline constexpr Font kSmall{Face::Regular, 24};
inline constexpr Font kSmallBold{Face::Bold, 24};
inline constexpr Font kBody{Face::Regular, 26};
inline constexpr Font kTitle{Face::Bold, 28};
inline constexpr Font kLarge{Face::Bold, 34};
inline constexpr Font kHeadline{Face::Bold, 42};
inline constexpr Font kHero{Face::Bold, 52};
inline constexpr Font kCode{Face::Mono, 26};
inline constexpr Font kLargeCode{Face::Mono, 30};
/// For the values of a picture that is as large as on a blackboard.
inline constexpr Font kValue{Face::Mono, 38};
}  // namespace font

namespace size {
inline constexpr float kHair = 1.5F;
inline constexpr float kLine = 3;
inline constexpr float kTight = 5;
inline constexpr float kGap = 10;
inline constexpr float kPad = 18;
inline constexpr float kTextRow = 32;
inline constexpr float kHeading = 40;
inline constexpr float kControl = 44;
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
