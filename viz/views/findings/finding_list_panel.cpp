#include "viz/views/findings/finding_list_panel.h"

#include <fmt/format.h>

#include "core/explain/findings.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr std::size_t kMaxFindingRows = 5;
constexpr float kFindingRowHeight = 38;
constexpr float kMaxMessageHeight = 180;

const char* severity_word(Severity severity) {
  return severity == Severity::Advice ? "advice" : severity == Severity::Warning ? "warning" : "error";
}

std::string tally_text(const std::vector<Finding>& findings) {
  std::string text;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Advice}) {
    const auto count = static_cast<std::uint64_t>(std::ranges::count(findings, severity, &Finding::severity));
    if (count == 0) continue;
    text += text.empty() ? "" : ", ";
    text += counted(count, severity == Severity::Advice ? "tip" : severity_word(severity));
  }
  return text;
}

void draw_row(const Frame& frame, Rect& column, std::size_t index) {
  Canvas& canvas = frame.canvas;
  const FindingList& list = frame.navigator.findings();
  const Finding& finding = list.all()[index];
  const Color color = frame.theme.of(finding.severity);
  // The worst speaks for itself until one is opened.
  const bool has_message = index == 0 && finding.severity != Severity::Advice && list.opened() == nullptr;
  const float text_width = column.w - 2 * size::kGap - size::kLine;
  const std::string heading = finding_heading(finding);
  const float title_width = text_width - size::kPad;
  const float title_height = canvas.paragraph_height(heading, font::kSmallBold, title_width);
  const Rect box = column.cut_top(
      title_height + size::kGap +
      (has_message ? canvas.paragraph_height(finding.message, font::kSmall, text_width) + size::kTight : 0));
  column.cut_top(size::kLine);
  const Pointer pointer = canvas.pointer(box);
  const bool is_open = list.open_index() == index;
  canvas.fill(box, is_open || pointer.hovered ? frame.theme.dim(color) : frame.theme.raised.faded(0.4F),
              size::kCellRadius);
  canvas.fill(Rect{box}.cut_left(size::kTight), color);
  Rect inside{box.x + size::kGap + size::kLine, box.y, text_width, box.h};
  canvas.text(Rect{inside}.cut_top(kFindingRowHeight), "›", font::kSmallBold, color, Align::Right);
  Rect title = inside.cut_top(title_height + size::kGap).inset(0, size::kTight);
  title.w = title_width;
  canvas.paragraph(title, heading, font::kSmallBold, color);
  if (has_message) canvas.paragraph(inside, finding.message, font::kSmall, frame.theme.text);
  if (pointer.hovered && !has_message && !is_open) canvas.set_tooltip(finding.message);
  if (pointer.clicked) frame.ask(action::ShowFinding{index});
}

}  // namespace

void draw_finding_list(const Frame& frame, Rect& column) {
  const FindingList& list = frame.navigator.findings();
  const std::size_t count = list.all().size();
  if (count == 0) return;
  heading(frame.canvas, column, "Findings", tally_text(list.all()));
  const std::size_t first = list.open_index().value_or(0) / kMaxFindingRows * kMaxFindingRows;
  const std::size_t end = std::min(first + kMaxFindingRows, count);
  for (std::size_t index = first; index < end; ++index) draw_row(frame, column, index);
  if (count > kMaxFindingRows && link_fact(frame.canvas, column.cut_top(size::kTextRow),
                                           fmt::format("{} to {} of {}", first + 1, end, grouped(count)),
                                           end < count ? "the next" : "the first", font::kSmall, frame.theme.text))
    frame.ask(action::ShowFinding{end % count});
  column.cut_top(size::kGap);
}

void draw_finding_banner(const Frame& frame, Rect& area) {
  const FindingList& list = frame.navigator.findings();
  const Finding* finding = list.opened();
  if (finding == nullptr) return;
  Canvas& canvas = frame.canvas;
  const Color color = frame.theme.of(finding->severity);
  const float width = area.w - 2 * size::kPad;
  const bool is_long = canvas.paragraph_height(finding->message, font::kBody, width) > kMaxMessageHeight / 2;
  const Font font = finding->severity == Severity::Advice || is_long ? font::kSmall : font::kBody;
  const float height = std::min(canvas.paragraph_height(finding->message, font, width), kMaxMessageHeight);
  const Rect banner = area.cut_top(size::kControl + height + 2 * size::kRadius);
  area.cut_top(size::kGap);
  canvas.fill(banner, frame.theme.dim(color), size::kPanelRadius);
  Rect inside = banner.inset(size::kPad, size::kTight);
  Rect row = inside.cut_top(size::kControl).inset(0, size::kHair);
  if (button_at_right(canvas, row, "Close", Look::Quiet, "Close the finding (Escape)"))
    frame.ask(action::ShowFinding{});
  if (list.all().size() > 1) {
    if (button_at_right(canvas, row, "›", Look::Normal, "Next finding (K)")) frame.ask(action::StepFinding{1});
    if (button_at_right(canvas, row, "‹", Look::Normal, "Previous finding (J)")) frame.ask(action::StepFinding{-1});
    row.cut_right(canvas.text(row, fmt::format("{} of {}", *list.open_index() + 1, grouped(list.all().size())),
                              font::kSmall, frame.theme.text, Align::Right) +
                  size::kPad);
  }
  if (!frame.navigator.is_at_finding() && frame.navigator.has_shape() &&
      button_at_right(canvas, row, "Back to it", Look::Normal))
    frame.ask(action::ShowFinding{list.open_index(), list.moment_index()});
  row.cut_left(fitted_text(canvas, row, finding_heading(*finding), font::kLarge, color) + size::kGap + size::kLine);
  if (canvas.text_width(severity_word(finding->severity), font::kSmall) <= row.w)
    canvas.text(row, severity_word(finding->severity), font::kSmall, frame.theme.muted);
  if (canvas.pointer(inside).hovered && height == kMaxMessageHeight) canvas.set_tooltip(finding->message);
  const Canvas::Clip clip(canvas, inside);
  canvas.paragraph(inside, finding->message, font, frame.theme.text);
}

}  // namespace wg::viz
