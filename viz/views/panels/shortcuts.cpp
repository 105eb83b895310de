#include "viz/views/panels/shortcuts.h"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "viz/widgets/controls.h"
#include "viz/widgets/keyboard.h"

namespace wg::viz {
namespace {

constexpr float kListWidth = 1860;
constexpr float kKeyColumn = 300;
constexpr float kKeyRow = 30;
constexpr float kMaxKeyRow = 38;
/// As tall as the window allows. More rows than fit are drawn closer together.
constexpr float kListHeight = 1064;
/// They open dialogs, the editor and the drawer.
constexpr std::string_view kOpeningLetters = "OLEQ";
constexpr std::size_t kMaxDigits = 9;

std::uint32_t moved(std::uint32_t index, int direction) { return index == 0 && direction < 0 ? 0 : index + direction; }

template <Stride Length>
Action step(const Navigator& /*navigator*/, int direction) {
  return direction < 0 ? Action{action::StepBack{Length}} : Action{action::Step{Length}};
}

/// The list has the views between these two.
constexpr std::array<Shortcut, 8> kPlayingKeys{{
    {"Space",
     "Play or pause",
     {unrepeated(ImGuiKey_Space)},
     [](const Navigator&, int) -> Action { return action::TogglePlay{}; }},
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
     {unrepeated(ImGuiKey_F)},
     [](const Navigator&, int) -> Action { return action::ToggleInterleaving{}; }},
    {"Home, End",
     "Go to the start or the end",
     {ImGuiKey_Home, ImGuiKey_End},
     [](const Navigator& n, int d) -> Action { return action::Seek{d < 0 ? 0 : n.duration()}; }},
    {"-, +",
     "Slower or faster",
     {"-_", "+="},
     [](const Navigator&, int d) -> Action { return action::ChangeSpeed{d}; }},
}};

constexpr std::array<Shortcut, 11> kSelectingKeys{{
    {"X",
     "Sweep the block's shape, or stop",
     {unrepeated(ImGuiKey_X)},
     [](const Navigator&, int) -> Action { return action::ToggleSweep{}; }},
    {"P, N",
     "Previous or next launch",
     // A launch that has been let go cannot be stopped again, so holding N must not race through them.
     {ImGuiKey_P, unrepeated(ImGuiKey_N)},
     [](const Navigator& n, int d) {
       return d < 0 ? Action{action::SelectLaunch{n.selection().launch - 1}} : Action{action::NextLaunch{}};
     }},
    {"R",
     "Run to a breakpoint, or to the end",
     {unrepeated(ImGuiKey_R)},
     [](const Navigator&, int) -> Action { return action::Run{}; }},
    {"F9",
     "Break at this kernel's launches",
     {unrepeated(ImGuiKey_F9)},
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
       return n.findings().opened() != nullptr ? Action{action::ShowFinding{}} : Action{action::SelectTrial{}};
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

bool is_pressed(ShortcutKey key, ImGuiKeyChord modifier, bool shift_counts) {
  // A layout may need Shift or AltGr for a character.
  if (key.named == ImGuiKey_None) return typed_any(key.characters, key.repeats);
  const bool is_step = key.named == ImGuiKey_LeftArrow || key.named == ImGuiKey_RightArrow;
  const ImGuiKeyChord ignored = shift_counts && is_step ? ImGuiMod_None : ImGuiMod_Shift;
  return (ImGui::GetIO().KeyMods & ~ignored) == modifier && pressed_key(key.named, key.repeats);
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

ImGuiKey key_of(char letter) { return static_cast<ImGuiKey>(ImGuiKey_A + (letter - 'A')); }

void follow_view_keys(const Frame& frame, const ViewList& views) {
  for (const ViewEntry& view : views.entries()) {
    const bool shares_letter = std::ranges::count(views.all(), view.info.key, &ViewInfo::key) > 1;
    const bool is_meant = !shares_letter || view.info.needs_shift == ImGui::GetIO().KeyShift;
    if (is_meant && is_pressed(key_of(view.info.key), ImGuiMod_None, true)) frame.ask(action::Show{view.info.id});
    follow_shortcuts(frame, view.keys.everywhere, true);
  }
}

struct KeyRow {
  std::string keys;
  std::string meaning;
};

void add_rows(std::vector<KeyRow>& rows, std::span<const Shortcut> shortcuts) {
  for (const Shortcut& shortcut : shortcuts) {
    if (shortcut.keys != nullptr) rows.push_back({shortcut.keys, shortcut.meaning});
  }
}

/// Views that have tabs go two to a row.
void add_view_rows(std::vector<KeyRow>& rows, const ViewList& views) {
  bool has_room = false;
  for (const ViewInfo* tab : views.tabs()) {
    if (has_room) {
      rows.back().keys += fmt::format(", {}", tab->key_text());
      rows.back().meaning += fmt::format(" or {}", tab->help);
    } else {
      rows.push_back({tab->key_text(), tab->help});
    }
    has_room = !has_room;
  }
  for (const ViewEntry& view : views.entries()) {
    if (view.info.under_tab) rows.push_back({view.info.key_text(), view.info.help});
    add_rows(rows, view.keys.everywhere);
  }
}

void draw_key_row(Canvas& canvas, Rect line, const KeyRow& row) {
  canvas.text(line.cut_left(kKeyColumn), row.keys, font::kCode, canvas.theme().accent);
  canvas.text(line, row.meaning, font::kBody, canvas.theme().text);
}

void draw_general_keys(Canvas& canvas, Rect area, const ViewList& views) {
  std::vector<KeyRow> rows;
  add_rows(rows, kPlayingKeys);
  add_view_rows(rows, views);
  add_rows(rows, kSelectingKeys);
  heading(canvas, area, "Keys", "Escape closes this list");
  const float height = std::min(kMaxKeyRow, area.h / static_cast<float>(rows.size()));
  for (const KeyRow& row : rows) draw_key_row(canvas, area.cut_top(height), row);
}

/// Under a heading for each view that has any.
void draw_inside_keys(Canvas& canvas, Rect area, const ViewList& views) {
  std::vector<std::pair<const char*, std::vector<KeyRow>>> groups;
  float count = 0;
  for (const ViewEntry& view : views.entries()) {
    std::vector<KeyRow> rows;
    add_rows(rows, view.keys.inside);
    count += static_cast<float>(rows.size());
    if (!rows.empty()) groups.emplace_back(view.info.name, std::move(rows));
  }
  const float room = area.h - static_cast<float>(groups.size()) * size::kHeading;
  for (const auto& [name, rows] : groups) {
    heading(canvas, area, fmt::format("In the {} view", name));
    for (const KeyRow& row : rows) draw_key_row(canvas, area.cut_top(std::min(kKeyRow, room / count)), row);
  }
}

}  // namespace

bool is_free_letter(char letter, const ViewList& views) {
  if (letter < 'A' || letter > 'Z' || kOpeningLetters.find(letter) != std::string_view::npos) return false;
  const auto has_it = [&](std::span<const Shortcut> shortcuts) {
    return std::ranges::any_of(shortcuts, [&](const Shortcut& shortcut) {
      return shortcut.modifier == ImGuiMod_None &&
             std::ranges::count(shortcut.pair, key_of(letter), &ShortcutKey::named) > 0;
    });
  };
  return !has_it(kPlayingKeys) && !has_it(kSelectingKeys) &&
         std::ranges::none_of(views.entries(), [&](const ViewEntry& view) {
           return has_it(view.keys.everywhere) || has_it(view.keys.inside);
         });
}

bool asks_for_keys() { return pressed_once(ImGuiKey_F1) || typed_any("?/"); }

Dialog follow_keys(const Frame& frame, const ViewList& views, std::string& typed_launch, bool has_clicker) {
  if (pressed_once(ImGuiKey_O)) return Dialog::Open;
  if (pressed_once(ImGuiKey_L)) return Dialog::Lessons;
  if (asks_for_keys()) return Dialog::Keys;
  follow_digits(frame, typed_launch);
  const ViewKeys& own = views.entry(frame.navigator.view()).keys;
  if (frame.navigator.launch() != nullptr && follow_shortcuts(frame, own.inside, false)) return Dialog::None;
  if (has_clicker && follow_shortcuts(frame, {&kClicker, 1}, false)) return Dialog::None;
  follow_shortcuts(frame, kPlayingKeys, true);
  follow_view_keys(frame, views);
  follow_shortcuts(frame, kSelectingKeys, true);
  return Dialog::None;
}

bool draw_key_list(Canvas& canvas, Tool& tool, const ViewList& views) {
  const Rect card = begin_dialog(canvas, kListWidth, kListHeight);
  draw_general_keys(canvas, card.column(0, 2, size::kPad), views);
  Rect area = card.column(1, 2, size::kPad);
  const auto row = [&](const char* keys, const char* meaning) {
    draw_key_row(canvas, area.cut_top(kKeyRow), {keys, meaning});
  };
  row("12, Enter", "Go, or run, to launch 12");
  row("Q, Shift+Q", "The drawer of details; its next page");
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
  draw_inside_keys(canvas, area, views);
  return !asks_for_keys() && !ImGui::IsKeyPressed(ImGuiKey_Escape) && !canvas.pointer(canvas.bounds()).clicked;
}

}  // namespace wg::viz
