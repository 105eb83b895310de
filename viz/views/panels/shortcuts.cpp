#include "viz/views/panels/shortcuts.h"

#include <imgui.h>

#include <array>

#include "viz/widgets/controls.h"
#include "viz/widgets/keyboard.h"

namespace wg::viz {
namespace {

constexpr float kListWidth = 1560;
constexpr float kKeyColumn = 290;
constexpr float kKeyRow = 38;
constexpr std::size_t kMaxDigits = 9;

/// A key by its name, or any key that types one of some characters.
struct Key {
  constexpr Key(ImGuiKey key = ImGuiKey_None) : named(key) {}
  constexpr Key(const char* any_of) : characters(any_of) {}

  ImGuiKey named = ImGuiKey_None;
  std::string_view characters;
};

struct Shortcut {
  const char* keys;
  const char* meaning;
  /// Most come in pairs: `make` is given -1 for the first key and 1 for the second.
  std::array<Key, 2> pair;
  Action (*make)(const Navigator& navigator, int direction);
  ImGuiKeyChord modifier = ImGuiMod_None;
};

std::uint32_t moved(std::uint32_t index, int direction) { return index == 0 && direction < 0 ? 0 : index + direction; }

template <Stride Length>
Action step(const Navigator& /*navigator*/, int direction) {
  return direction < 0 ? Action{action::StepBack{Length}} : Action{action::Step{Length}};
}

template <View First, View Second>
Action show(const Navigator& /*navigator*/, int direction) {
  return action::Show{direction < 0 ? First : Second};
}

template <SizeAxis Axis>
Action resize(const Navigator& /*navigator*/, int direction) {
  return action::StepSize{Axis, direction, ImGui::GetIO().KeyShift};
}

/// In the Sizing view these take the place of any other meaning of their keys.
constexpr std::array<Shortcut, 8> kSizingShortcuts{{
    {"Left, Right",
     "The block's x; with Shift, by one",
     {ImGuiKey_LeftArrow, ImGuiKey_RightArrow},
     resize<SizeAxis::X>},
    {"Up, Down", "Its y; in the calculator, registers", {ImGuiKey_UpArrow, ImGuiKey_DownArrow}, resize<SizeAxis::Y>},
    {"Page Up, Down", "Its z", {ImGuiKey_PageUp, ImGuiKey_PageDown}, resize<SizeAxis::Z>},
    {"-, +", "Its dynamic shared memory", {"-_", "+="}, resize<SizeAxis::Shared>},
    {"Ctrl+Left, Right",
     "The grid's x",
     {ImGuiKey_LeftArrow, ImGuiKey_RightArrow},
     resize<SizeAxis::GridX>,
     ImGuiMod_Ctrl},
    {"Ctrl+Up, Down", "Its y", {ImGuiKey_UpArrow, ImGuiKey_DownArrow}, resize<SizeAxis::GridY>, ImGuiMod_Ctrl},
    {"Ctrl+Page Up, Down", "Its z", {ImGuiKey_PageUp, ImGuiKey_PageDown}, resize<SizeAxis::GridZ>, ImGuiMod_Ctrl},
    {"H",
     "Hold the grid, or let it follow",
     {ImGuiKey_H},
     [](const Navigator& n, int) -> Action {
       return n.sizing().grid_follows() ? action::Resize{.grid = n.sizing().shape().grid}
                                        : action::Resize{.grid_follows = true};
     }},
}};

constexpr std::array<Shortcut, 25> kShortcuts{{
    {"Space", "Play or pause", {ImGuiKey_Space}, [](const Navigator&, int) -> Action { return action::TogglePlay{}; }},
    {"Left, Right", "Step back or forward", {ImGuiKey_LeftArrow, ImGuiKey_RightArrow}, step<Stride::Request>},
    {"Shift+Left, Right",
     "By source line",
     {ImGuiKey_LeftArrow, ImGuiKey_RightArrow},
     step<Stride::Line>,
     ImGuiMod_Shift},
    {"Ctrl+Left, Right", "By barrier", {ImGuiKey_LeftArrow, ImGuiKey_RightArrow}, step<Stride::Barrier>, ImGuiMod_Ctrl},
    {"Page Up, Down", "By wave of blocks", {ImGuiKey_PageUp, ImGuiKey_PageDown}, step<Stride::Wave>},
    {"F",
     "Follow one warp, or all in turn",
     {ImGuiKey_F},
     [](const Navigator&, int) -> Action { return action::ToggleInterleaving{}; }},
    {"Home, End",
     "Go to the start or the end",
     {ImGuiKey_Home, ImGuiKey_End},
     [](const Navigator& n, int d) -> Action { return action::Seek{d < 0 ? 0 : n.duration()}; }},
    {"-, +",
     "Slower or faster",
     {"-_", "+="},
     [](const Navigator&, int d) -> Action { return action::ChangeSpeed{d}; }},
    {"G, B", "GPU view or Block view", {ImGuiKey_G, ImGuiKey_B}, show<View::Gpu, View::Block>},
    {"W, A", "Warps view or Arrays view", {ImGuiKey_W, ImGuiKey_A}, show<View::Warps, View::Data>},
    {"M, I", "Memory view or Code view (instructions)", {ImGuiKey_M, ImGuiKey_I}, show<View::Memory, View::Code>},
    {"S, D", "Sizing view or Compare view (differences)", {ImGuiKey_S, ImGuiKey_D}, show<View::Sizing, View::Compare>},
    {"V",
     "Compare single requests, or schedules",
     {ImGuiKey_V},
     [](const Navigator& n, int) -> Action {
       return action::CompareRequests{n.view() != View::Compare || !n.inside_block()};
     }},
    {"U", "Occupancy calculator", {ImGuiKey_U}, show<View::Calculator, View::Calculator>},
    {"X",
     "Sweep the block's shape, or stop",
     {ImGuiKey_X},
     [](const Navigator&, int) -> Action { return action::ToggleSweep{}; }},
    {"P, N",
     "Previous or next launch",
     {ImGuiKey_P, ImGuiKey_N},
     [](const Navigator& n, int d) {
       return d < 0 ? Action{action::SelectLaunch{n.selection().launch - 1}} : Action{action::NextLaunch{}};
     }},
    {"R",
     "Run to a breakpoint, or to the end",
     {ImGuiKey_R},
     [](const Navigator&, int) -> Action { return action::Run{}; }},
    {"F9",
     "Break at this kernel's launches",
     {ImGuiKey_F9},
     [](const Navigator& n, int) -> Action {
       if (n.launch() == nullptr) return action::SelectElement{};
       return action::ToggleBreakpoint{breakpoint_for(n.kernel())};
     }},
    {"[, ]",
     "Previous or next block",
     {"[", "]"},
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
     {",", "."},
     [](const Navigator& n, int d) -> Action {
       return action::SelectThread{n.selection().warp, moved(n.selection().lane, d)};
     }},
    {"C",
     "The block's costliest request",
     {ImGuiKey_C},
     [](const Navigator& n, int) -> Action { return action::Pose{n.inside_block() ? n.view() : View::Block}; }},
    {"J, K",
     "Previous or next finding",
     {ImGuiKey_J, ImGuiKey_K},
     [](const Navigator&, int d) -> Action { return action::StepFinding{d}; }},
    {"Escape",
     "Let go of the element, finding or trial",
     {ImGuiKey_Escape},
     [](const Navigator& n, int) {
       if (n.selection().element) return Action{action::SelectElement{}};
       const bool shows_finding = n.findings().opened() != nullptr && n.view() != View::Sizing;
       return shows_finding ? Action{action::ShowFinding{}} : Action{action::SelectTrial{}};
     }},
}};

constexpr Shortcut kClicker{"Page Up, Down",
                            "In full screen, step back or forward",
                            {ImGuiKey_PageUp, ImGuiKey_PageDown},
                            step<Stride::Request>};

void follow_digits(const Frame& frame, std::string& typed) {
  for (const char character : typed_text(false)) {
    if (character >= '0' && character <= '9' && typed.size() < kMaxDigits) typed += character;
  }
  if (typed.empty()) return;
  const bool enters = ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter);
  if (enters) frame.ask(action::SelectLaunch{static_cast<std::uint32_t>(std::stoul(typed))});
  if (ImGui::IsKeyPressed(ImGuiKey_Backspace)) typed.pop_back();
  if (enters || ImGui::IsKeyPressed(ImGuiKey_Escape)) typed.clear();
}

bool is_pressed(Key key, ImGuiKeyChord modifier, bool shift_counts) {
  // A layout may need Shift or AltGr for a character.
  if (key.named == ImGuiKey_None) return typed_any(key.characters, true);
  // A launch that has been let go cannot be stopped again, so holding N must not race through them.
  constexpr std::array kOnce{ImGuiKey_N,  ImGuiKey_R, ImGuiKey_Space, ImGuiKey_F,
                             ImGuiKey_F9, ImGuiKey_X, ImGuiKey_H,     ImGuiKey_V};
  const bool is_step = key.named == ImGuiKey_LeftArrow || key.named == ImGuiKey_RightArrow;
  const ImGuiKeyChord ignored = shift_counts && is_step ? ImGuiMod_None : ImGuiMod_Shift;
  return (ImGui::GetIO().KeyMods & ~ignored) == modifier &&
         pressed_key(key.named, std::ranges::count(kOnce, key.named) == 0);
}

/// Returns whether one of them was pressed.
bool follow_shortcuts(const Frame& frame, std::span<const Shortcut> shortcuts, bool shift_counts) {
  bool pressed = false;
  for (const Shortcut& shortcut : shortcuts) {
    for (const int direction : {-1, 1}) {
      if (!is_pressed(shortcut.pair[direction < 0 ? 0 : 1], shortcut.modifier, shift_counts)) continue;
      frame.ask(shortcut.make(frame.navigator, direction));
      pressed = true;
    }
  }
  return pressed;
}

}  // namespace

bool asks_for_keys() { return pressed_once(ImGuiKey_F1) || typed_any("?/"); }

Dialog follow_keys(const Frame& frame, std::string& typed_launch, bool has_clicker) {
  if (pressed_once(ImGuiKey_O)) return Dialog::Open;
  if (pressed_once(ImGuiKey_L)) return Dialog::Lessons;
  if (asks_for_keys()) return Dialog::Keys;
  follow_digits(frame, typed_launch);
  const bool sizes = is_sizing(frame.navigator.view()) && frame.navigator.launch() != nullptr;
  if (sizes && follow_shortcuts(frame, kSizingShortcuts, false)) return Dialog::None;
  if (!has_clicker || !follow_shortcuts(frame, {&kClicker, 1}, false)) follow_shortcuts(frame, kShortcuts, true);
  return Dialog::None;
}

bool draw_key_list(Canvas& canvas, Tool& tool) {
  const Rect card = begin_dialog(canvas, kListWidth, (kShortcuts.size() + 2) * kKeyRow);
  Rect area = card.column(0, 2, size::kPad);
  heading(canvas, area, "Keys", "Escape closes this list");
  const auto row = [&](const char* keys, const char* meaning) {
    Rect line = area.cut_top(kKeyRow);
    canvas.text(line.cut_left(kKeyColumn), keys, font::kLargeCode, canvas.theme().accent);
    canvas.text(line, meaning, font::kBody, canvas.theme().text);
  };
  for (const Shortcut& shortcut : kShortcuts) row(shortcut.keys, shortcut.meaning);
  area = card.column(1, 2, size::kPad);
  area.cut_top(size::kHeading);
  row("12, Enter", "Go, or run, to launch 12");
  row("O", "Open a program or a recording");
  row("E", "Edit the source");
  row("Ctrl+Enter, Ctrl+S", "Run the edits, or save them");
  row("F1, ?", "This list");
  heading(canvas, area, "Presenting");
  if (const Tool clicked = draw_tools(canvas, area); clicked != Tool::None) tool = clicked;
  row(kClicker.keys, kClicker.meaning);
  row("L, F10", "Leave or rejoin the lesson; all lessons");
  heading(canvas, area, "In a lesson");
  row("Page Up, Down", "Back or on; also the arrows");
  row("Space, R", "Play or pause; run it live");
  row("B, Period", "Blank the screen");
  heading(canvas, area, "In the Sizing view");
  for (const Shortcut& shortcut : kSizingShortcuts) row(shortcut.keys, shortcut.meaning);
  return !asks_for_keys() && !ImGui::IsKeyPressed(ImGuiKey_Escape) && !canvas.pointer(canvas.bounds()).clicked;
}

}  // namespace wg::viz
