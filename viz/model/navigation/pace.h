// How playback goes through a block's events, in the window and in an animation alike.
#pragma once

namespace wg::viz {

/// For each event in the views that show it all at once.
inline constexpr double kPlainSeconds = 0.7;
/// The cursor rests this close to an event's end to show it complete.
inline constexpr double kEndPhase = 0.999;

}  // namespace wg::viz
