// The pictures of the Speed view.
#pragma once

#include <array>

namespace wg::viz {

enum class SpeedPicture { Traffic, Roofline, Warps, Cache };

/// As in lessons and after --picture.
inline constexpr std::array kSpeedPictureWords{"traffic", "roofline", "warps", "cache"};

}  // namespace wg::viz
