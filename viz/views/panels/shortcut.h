// One row of the list of keys, which is both obeyed and shown.
#pragma once

#include <imgui.h>

#include <array>
#include <string_view>

#include "viz/model/navigation/navigator.h"

namespace wg::viz {

/// A key by its name, or any key that types one of some characters.
struct ShortcutKey {
  constexpr ShortcutKey(ImGuiKey key = ImGuiKey_None) : named(key) {}
  constexpr ShortcutKey(const char* any_of) : characters(any_of) {}

  ImGuiKey named = ImGuiKey_None;
  std::string_view characters;
  bool repeats = true;
};

/// A key that counts once, however long it is held.
[[nodiscard]] constexpr ShortcutKey unrepeated(ImGuiKey named) {
  ShortcutKey key(named);
  key.repeats = false;
  return key;
}

struct Shortcut {
  /// Both are null for one that is not listed, because another row speaks for it.
  const char* keys;
  const char* meaning;
  /// Most come in pairs: `make` is given -1 for the first key and 1 for the second.
  std::array<ShortcutKey, 2> pair;
  Action (*make)(const Navigator& navigator, int direction);
  ImGuiKeyChord modifier = ImGuiMod_None;
};

}  // namespace wg::viz
