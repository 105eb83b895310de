#include "viz/views/shortcuts.h"

#include <imgui.h>

#include <array>

#include "viz/widgets/controls.h"

namespace wg {
namespace {

constexpr float kListWidth = 760;
constexpr float kKeyColumn = 250;

struct Shortcut {
  const char* keys;
  const char* meaning;
  /// Most come in pairs: `make` is given -1 for the first key and 1 for the second.
  std::array<ImGuiKey, 2> pair;
  Action (*make)(const Navigator& navigator, int direction);
};

std::uint32_t moved(std::uint32_t index, int direction) { return index == 0 && direction < 0 ? 0 : index + direction; }

constexpr std::array<Shortcut, 12> kShortcuts{{
    {"Space", "Play or pause", {ImGuiKey_Space}, [](const Navigator&, int) -> Action { return action::TogglePlay{}; }},
    {"Left, Right",
     "Step back or forward",
     {ImGuiKey_LeftArrow, ImGuiKey_RightArrow},
     [](const Navigator&, int d) { return d < 0 ? Action{action::StepBack{}} : Action{action::Step{}}; }},
    {"Home, End",
     "Go to the start or the end",
     {ImGuiKey_Home, ImGuiKey_End},
     [](const Navigator& n, int d) -> Action { return action::Seek{d < 0 ? 0 : n.duration()}; }},
    {"-, +",
     "Slower or faster",
     {ImGuiKey_Minus, ImGuiKey_Equal},
     [](const Navigator&, int d) -> Action { return action::ChangeSpeed{d}; }},
    {"G, B",
     "GPU view or Block view",
     {ImGuiKey_G, ImGuiKey_B},
     [](const Navigator&, int d) -> Action { return action::Show{d < 0 ? View::Gpu : View::Block}; }},
    {"P, N",
     "Previous or next launch",
     {ImGuiKey_P, ImGuiKey_N},
     [](const Navigator& n, int d) {
       return d < 0 ? Action{action::SelectLaunch{n.selection().launch - 1}} : Action{action::NextLaunch{}};
     }},
    {"R",
     "Run to the end without stopping",
     {ImGuiKey_R},
     [](const Navigator&, int) -> Action { return action::RunToEnd{}; }},
    {"[, ]",
     "Previous or next block",
     {ImGuiKey_LeftBracket, ImGuiKey_RightBracket},
     [](const Navigator& n, int d) -> Action { return action::SelectBlock{n.selection().block + d}; }},
    {"T",
     "The nearest traced block",
     {ImGuiKey_T},
     [](const Navigator& n, int) -> Action {
       return action::SelectBlock{n.nearest_traced_block().value_or(n.selection().block)};
     }},
    {"Up, Down",
     "Previous or next warp",
     {ImGuiKey_UpArrow, ImGuiKey_DownArrow},
     [](const Navigator& n, int d) -> Action {
       return action::SelectThread{moved(n.selection().warp, d), n.selection().lane};
     }},
    {"Comma, Period",
     "Previous or next lane",
     {ImGuiKey_Comma, ImGuiKey_Period},
     [](const Navigator& n, int d) -> Action {
       return action::SelectThread{n.selection().warp, moved(n.selection().lane, d)};
     }},
    {"C",
     "The block's costliest request",
     {ImGuiKey_C},
     [](const Navigator&, int) -> Action { return action::Pose{View::Block}; }},
}};

bool asks_for_keys() { return ImGui::IsKeyPressed(ImGuiKey_F1, false) || ImGui::IsKeyPressed(ImGuiKey_Slash, false); }

}  // namespace

Dialog follow_keys(const Frame& frame) {
  if (ImGui::IsKeyPressed(ImGuiKey_O, false)) return Dialog::Open;
  if (asks_for_keys()) return Dialog::Keys;
  if (ImGui::GetIO().KeyCtrl || ImGui::GetIO().KeyAlt || ImGui::GetIO().KeySuper) return Dialog::None;
  for (const Shortcut& shortcut : kShortcuts) {
    for (const int direction : {-1, 1}) {
      const ImGuiKey key = shortcut.pair[direction < 0 ? 0 : 1];
      // A launch that has been let go cannot be stopped again, so holding N must not race through them.
      const bool repeats = key != ImGuiKey_N && key != ImGuiKey_Space;
      if (key != ImGuiKey_None && ImGui::IsKeyPressed(key, repeats))
        frame.ask(shortcut.make(frame.navigator, direction));
    }
  }
  return Dialog::None;
}

bool draw_key_list(Canvas& canvas) {
  Rect area = begin_dialog(canvas, kListWidth, (kShortcuts.size() + 3) * size::kControl + size::kControl);
  heading(canvas, area, "Keys", "Escape closes this list");
  const auto row = [&](const char* keys, const char* meaning) {
    Rect line = area.cut_top(size::kControl);
    canvas.text(line.cut_left(kKeyColumn), keys, font::kLargeCode, canvas.theme().accent);
    canvas.text(line, meaning, font::kBody, canvas.theme().text);
  };
  for (const Shortcut& shortcut : kShortcuts) row(shortcut.keys, shortcut.meaning);
  row("O", "Open a program or a recording");
  row("F1, ?", "This list");
  return !asks_for_keys() && !ImGui::IsKeyPressed(ImGuiKey_Escape) && !canvas.pointer(canvas.bounds()).clicked;
}

}  // namespace wg
