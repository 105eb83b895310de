#include "viz/widgets/plot.h"

#include <imgui.h>
#include <implot.h>

#include <array>
#include <bit>

#include "core/explain/wording.h"

namespace wg {
namespace {

/// Keeps the end labels of each axis inside the plot.
constexpr double kHeadroom = 1.12;

ImVec4 to_imgui(Color color) { return ImGui::ColorConvertU32ToFloat4(std::bit_cast<ImU32>(color)); }

void label_ends(ImAxis axis, double end, const std::string& label) {
  const std::array ticks{0.0, end};
  const std::array labels{"0", label.c_str()};
  ImPlot::SetupAxisLimits(axis, 0, end * kHeadroom, ImPlotCond_Always);
  ImPlot::SetupAxisTicks(axis, ticks.data(), static_cast<int>(ticks.size()), labels.data());
}

}  // namespace

void time_plot(Canvas& canvas, const char* id, Rect area, const TimeSeries& series, Color color) {
  const Theme& theme = canvas.theme();
  ImPlotStyle& style = ImPlot::GetStyle();
  style.PlotPadding = {0, 0};
  style.PlotMinSize = {0, 0};
  style.PlotBorderSize = 0;
  style.Colors[ImPlotCol_PlotBg] = to_imgui(theme.panel.faded(0));
  style.Colors[ImPlotCol_AxisText] = to_imgui(theme.muted);
  style.Colors[ImPlotCol_AxisGrid] = to_imgui(theme.faint);
  const Rect at = canvas.to_pixels(area);
  ImGui::SetCursorScreenPos({at.x, at.y});
  canvas.push_font(font::kTiny);
  if (ImPlot::BeginPlot(id, {at.w, at.h}, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs | ImPlotFlags_NoFrame)) {
    constexpr ImPlotAxisFlags kAxis = ImPlotAxisFlags_NoTickMarks | ImPlotAxisFlags_NoHighlight;
    ImPlot::SetupAxes(nullptr, nullptr, kAxis, kAxis);
    const double end = std::max(1.0, series.times.back());
    const double top = std::max({1.0, series.ceiling, std::ranges::max(series.values)});
    label_ends(ImAxis_X1, end, series.end_label);
    label_ends(ImAxis_Y1, top, grouped(static_cast<std::uint64_t>(top)));
    const auto count = static_cast<int>(series.times.size());
    const float weight = size::kLine / canvas.pixel();
    ImPlot::SetNextFillStyle(to_imgui(color), 0.22F);
    ImPlot::PlotShaded("area", series.times.data(), series.values.data(), count);
    ImPlot::SetNextLineStyle(to_imgui(color), weight);
    ImPlot::PlotLine("line", series.times.data(), series.values.data(), count);
    if (series.cursor) {
      ImPlot::SetNextLineStyle(to_imgui(theme.selection), weight);
      ImPlot::PlotInfLines("cursor", &*series.cursor, 1);
    }
    ImPlot::EndPlot();
  }
  ImGui::PopFont();
}

}  // namespace wg
