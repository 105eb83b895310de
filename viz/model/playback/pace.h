// How playback goes through a block's events, in the window and in an animation alike.
#pragma once

namespace wg::viz {

/// The cursor rests this close to an event's end to show it complete.
inline constexpr double kEndPhase = 0.999;

}  // namespace wg::viz
