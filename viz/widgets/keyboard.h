// Keys by what they type, since layouts put punctuation and digits in different places and behind Shift or AltGr.
#pragma once

#include <imgui.h>

#include <string>
#include <string_view>

namespace wg::viz {

/// The ASCII characters typed in this frame. Those of a held key count only if it `repeats`.
[[nodiscard]] std::string typed_text(bool repeats);
[[nodiscard]] bool typed_any(std::string_view characters, bool repeats = false);
/// A letter's key does not count where it typed a sign, as many do with AltGr.
[[nodiscard]] bool pressed_key(ImGuiKey key, bool repeats);
[[nodiscard]] inline bool pressed_once(ImGuiKey key) { return pressed_key(key, false); }

}  // namespace wg::viz
