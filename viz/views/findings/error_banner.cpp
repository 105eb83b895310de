#include "viz/views/findings/error_banner.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "core/explain/findings.h"
#include "core/explain/headline.h"
#include "core/explain/wording.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// Returns whether it was clicked.
bool draw_error_strip(const Frame& frame, Rect& area, const Finding& finding, std::string_view title,
                      std::string_view label) {
  Canvas& canvas = frame.canvas;
  const Color color = frame.theme.of(finding.severity);
  const Rect strip = area.cut_top(size::kControl + 2 * size::kTight);
  canvas.fill(strip, frame.theme.dim(color), size::kPanelRadius);
  Rect row = strip.inset(size::kTight);
  row.cut_left(size::kGap);
  if (canvas.pointer(strip).hovered) canvas.set_tooltip(finding.message);
  const bool is_asked = button_at_right(canvas, row, label);
  fitted_text(canvas, row, title, font::kTitle, color);
  return is_asked || canvas.pointer(strip).clicked;
}

}  // namespace

void ErrorBanner::look_for_errors(const Recording& recording) {
  if (std::exchange(revision_, recording.revision()) == recording.revision()) return;
  const auto faulty = std::ranges::find_if(recording.launches(), [](const Launch& launch) {
    return std::ranges::count(launch.findings, Severity::Error, &Finding::severity) != 0;
  });
  first_faulty_launch_ = faulty == recording.launches().end() ? 0 : faulty->begin.launch;
}

void ErrorBanner::draw(const Frame& frame, Rect& area, bool is_finding_told) {
  const FindingList& list = frame.navigator.findings();
  if (is_finding_told && list.opened() != nullptr && list.opened()->severity != Severity::Advice) return;
  const Recording& recording = frame.navigator.recording();
  look_for_errors(recording);
  const auto& all = list.all();
  const auto gravest = std::ranges::max_element(all, {}, &Finding::severity);
  const Severity here = gravest == all.end() ? Severity::Advice : gravest->severity;
  if (here != Severity::Advice) {
    const auto others =
        std::ranges::count_if(all, [](const Finding& each) { return each.severity != Severity::Advice; }) - 1;
    const std::string title =
        fmt::format("{}: {}{}", here == Severity::Error ? "Error" : "Warning", finding_heading(*gravest),
                    others > 0 ? fmt::format(", and {} more", others) : "");
    if (draw_error_strip(frame, area, *gravest, title, "Show it"))
      frame.ask(action::ShowFinding{static_cast<std::size_t>(gravest - all.begin())});
  }
  if (here == Severity::Error || first_faulty_launch_ == 0 || first_faulty_launch_ == frame.selection().launch) return;
  if (here != Severity::Advice) area.cut_top(size::kTight);
  const Finding& other =
      *std::ranges::max_element(recording.launches()[first_faulty_launch_ - 1].findings, {}, &Finding::severity);
  const std::string title = fmt::format("Error in launch {}: {}", grouped(first_faulty_launch_), finding_title(other));
  if (draw_error_strip(frame, area, other, title, "Go there")) frame.ask(action::SelectLaunch{first_faulty_launch_});
}

}  // namespace wg::viz
