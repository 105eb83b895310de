#include "viz/widgets/keyboard.h"

#include <imgui_internal.h>

#include <array>
#include <cctype>
#include <utility>

namespace wg::viz {
namespace {

/// No system repeats a key sooner.
constexpr float kLeastRepeatDelay = 0.15F;
constexpr ImWchar kFirstNonLatin = 0x370;
/// A layout for another script has letters here, and often no brackets at all. Its keys bear the Latin signs too.
constexpr std::array<std::pair<ImGuiKey, char>, 4> kLatinSigns{
    {{ImGuiKey_LeftBracket, '['}, {ImGuiKey_RightBracket, ']'}, {ImGuiKey_Comma, ','}, {ImGuiKey_Period, '.'}}};

bool is_repeating() {
  bool is_held = false;
  for (int index = ImGuiKey_Keyboard_BEGIN; index < ImGuiKey_Keyboard_END; ++index) {
    const auto key = static_cast<ImGuiKey>(index);
    if (ImGui::IsLRModKey(key)) continue;
    if (ImGui::IsKeyPressed(key, false)) return false;
    is_held = is_held || ImGui::GetKeyData(key)->DownDuration > kLeastRepeatDelay;
  }
  return is_held;
}

}  // namespace

std::string typed_text(bool repeats) {
  const ImVector<ImWchar>& characters = ImGui::GetIO().InputQueueCharacters;
  if (characters.empty() || (!repeats && is_repeating())) return {};
  std::string text;
  for (const ImWchar character : characters) {
    if (character <= '~') text += static_cast<char>(character);
    for (const auto& [key, sign] : kLatinSigns) {
      if (character >= kFirstNonLatin && ImGui::IsKeyDown(key)) text += sign;
    }
  }
  return text;
}

bool typed_any(std::string_view characters, bool repeats) {
  return typed_text(repeats).find_first_of(characters) != std::string::npos;
}

bool pressed_key(ImGuiKey key, bool repeats) {
  if (!ImGui::IsKeyPressed(key, repeats)) return false;
  if (key < ImGuiKey_A || key > ImGuiKey_Z) return true;
  // AltGr may have been let go within the same frame.
  const std::string typed = typed_text(true);
  return !ImGui::GetIO().KeyAlt &&
         (typed.empty() || std::ranges::any_of(typed, [](unsigned char sign) { return std::isalpha(sign) != 0; }));
}

}  // namespace wg::viz
