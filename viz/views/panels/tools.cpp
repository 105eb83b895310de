#include "viz/views/panels/tools.h"

#include <imgui.h>

#include <array>

#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

struct ToolKey {
  Tool tool;
  ImGuiKey key;
  const char* label;
  const char* tip;
};

constexpr std::array<ToolKey, 9> kTools{{
    {Tool::Large, ImGuiKey_F2, "F2: Large", "All text and drawing, a quarter larger"},
    {Tool::Light, ImGuiKey_F3, "F3: Light theme", "For a projector that washes dark colours out"},
    {Tool::Calm, ImGuiKey_F4, "F4: Reduced motion", "Nothing moves until you ask"},
    {Tool::FullScreen, ImGuiKey_F5, "F5: Full screen", "Also F11"},
    {Tool::AddStep, ImGuiKey_F6, "F6: Add a step", "Adds this moment to a lesson of your own"},
    {Tool::SavePicture, ImGuiKey_F7, "F7: Save PNG", "The screen, into the current folder"},
    {Tool::SaveAnimation, ImGuiKey_F8, "F8: Save GIF",
     "From the cursor to the end, into the current folder. With Shift, an MP4"},
    {Tool::Alone, ImGuiKey_F12, "F12: Picture alone", "Without the panels around it, on screen and in what is saved"},
    {Tool::ExportPage, ImGuiKey_None, "Export page", "The run or lesson as one HTML file, for any browser"},
}};

}  // namespace

Tool pressed_tool() {
  for (const ToolKey& one : kTools) {
    if (one.key != ImGuiKey_None && ImGui::IsKeyPressed(one.key, false)) return one.tool;
  }
  return ImGui::IsKeyPressed(ImGuiKey_F11, false) ? Tool::FullScreen : Tool::None;
}

bool asks_for_panels(Canvas& canvas) {
  canvas.begin_layer();
  Rect corner = canvas.bounds().inset(size::kGap).cut_top(size::kControl);
  return button_at_right(canvas, corner, "Show panels", Look::Quiet, "F12. This button is left out of what is saved");
}

Tool draw_tools(Canvas& canvas, Rect& area) {
  Tool clicked = Tool::None;
  Rect row;
  for (const ToolKey& one : kTools) {
    if (row.w < button_width(canvas, one.label)) {
      row = area.cut_top(size::kControl);
      area.cut_top(size::kRadius);
    }
    if (button_at_left(canvas, row, one.label, Look::Normal, one.tip)) clicked = one.tool;
  }
  return clicked;
}

}  // namespace wg::viz
