#include "viz/views/sizing/sizing_tabs.h"

#include <imgui.h>

#include <array>

#include "viz/views/panels/notices.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

template <typename Step, SizeAxis Along>
Action size_step(const Navigator& /*navigator*/, int direction) {
  return Step{action::StepSize{Along, direction, ImGui::GetIO().KeyShift}};
}

Action toggle_grid(const Navigator& navigator, int /*direction*/) {
  const Sizing& sizing = navigator.sizing();
  return sizing.grid_follows() ? action::Resize{.grid = sizing.shape().grid} : action::Resize{.grid_follows = true};
}

template <typename Step>
std::vector<Shortcut> size_keys() {
  constexpr std::array<ShortcutKey, 2> kAcross{ImGuiKey_LeftArrow, ImGuiKey_RightArrow};
  constexpr std::array<ShortcutKey, 2> kDown{ImGuiKey_UpArrow, ImGuiKey_DownArrow};
  constexpr std::array<ShortcutKey, 2> kDeep{ImGuiKey_PageUp, ImGuiKey_PageDown};
  return {
      {"Left, Right", "The block's x; with Shift, by one", kAcross, size_step<Step, SizeAxis::X>},
      {"Up, Down", "Its y; in the calculator, registers", kDown, size_step<Step, SizeAxis::Y>},
      {"Page Up, Down", "Its z", kDeep, size_step<Step, SizeAxis::Z>},
      {"-, +", "Its dynamic shared memory", {"-_", "+="}, size_step<Step, SizeAxis::Shared>},
      {"Ctrl+Left, Right", "The grid's x", kAcross, size_step<Step, SizeAxis::GridX>, ImGuiMod_Ctrl},
      {"Ctrl+Up, Down", "Its y", kDown, size_step<Step, SizeAxis::GridY>, ImGuiMod_Ctrl},
      {"Ctrl+Page Up, Down", "Its z", kDeep, size_step<Step, SizeAxis::GridZ>, ImGuiMod_Ctrl},
      {"H", "Hold the grid, or let it follow", {unrepeated(ImGuiKey_H)}, toggle_grid},
  };
}

}  // namespace

bool draw_if_unsized(const Frame& frame, Rect area) {
  const LaunchBegin& own = frame.navigator.sizing().own().begin;
  if (own.grid.volume() != 0 || own.block.volume() != 0) return false;
  draw_shapeless_launch(frame, area);
  return true;
}

Rect draw_sizing_tabs(const Frame& frame, Rect& area) {
  Rect row = area.cut_top(size::kControl);
  area.cut_top(size::kGap);
  constexpr std::array kPages{"Shape", "Occupancy calculator"};
  const std::size_t page = frame.navigator.view() == View::Sizing ? 0 : 1;
  if (choices(frame.canvas, row.cut_left(choices_width(frame.canvas, kPages, font::kBody)), kPages, page,
              font::kBody) != page)
    frame.ask(action::Show{page == 0 ? View::Calculator : View::Sizing});
  row.cut_left(size::kGap);
  return row;
}

std::vector<Shortcut> shape_keys() {
  std::vector<Shortcut> keys = size_keys<action::StepSize>();
  // This page does not show the open finding, so Escape passes over it.
  keys.push_back({nullptr, nullptr, {ImGuiKey_Escape}, [](const Navigator& navigator, int) {
                    return navigator.selection().element ? Action{action::SelectElement{}}
                                                         : Action{action::SelectTrial{}};
                  }});
  return keys;
}

std::vector<Shortcut> calculator_keys() {
  std::vector<Shortcut> keys = size_keys<action::StepCalculator>();
  for (Shortcut& key : keys) key.keys = key.meaning = nullptr;
  return keys;
}

}  // namespace wg::viz
