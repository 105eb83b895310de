#include "viz/views/panels/source_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "viz/views/source/source_rows.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

std::optional<std::int32_t> file_named(const Recording& recording, const std::string& name) {
  const auto found = std::ranges::find(recording.files(), name, &SourceFile::name);
  if (found == recording.files().end()) return std::nullopt;
  return static_cast<std::int32_t>(found - recording.files().begin());
}

std::optional<SourceLine> current_line(const Navigator& navigator) {
  if (navigator.draws_finding()) {
    const FindingList& findings = navigator.findings();
    const Site& site = navigator.kernel().sites[findings.opened()->moments[findings.moment_index()].site()];
    if (site.file >= 0) return SourceLine{site.file, site.line};
  }
  if (navigator.view() == View::Map) return line_of_round(navigator);
  if (const std::optional<SourceLine> line = navigator.axis_line()) return line;
  const EventDetail* event = navigator.inside_block() ? navigator.event() : nullptr;
  if (event == nullptr || event->site->file < 0) return std::nullopt;
  return SourceLine{event->site->file, event->site->line};
}

/// Where the panel should look when no event leads it: the kernel, or the first compile error.
std::optional<SourceLine> home_line(const Navigator& navigator) {
  if (navigator.launch() != nullptr) {
    if (navigator.kernel().file < 0) return std::nullopt;
    return SourceLine{navigator.kernel().file, navigator.kernel().line};
  }
  for (const Finding& finding : navigator.recording().findings()) {
    if (!finding.lines.empty() && finding.file >= 0)
      return SourceLine{finding.file, std::max(finding.lines.front(), 4U) - 3};
  }
  for (const Diagnostic& diagnostic : navigator.recording().diagnostics()) {
    const auto file = file_named(navigator.recording(), diagnostic.file_name);
    if (file && diagnostic.severity == Severity::Error) return SourceLine{*file, std::max(diagnostic.line, 4U) - 3};
  }
  return std::nullopt;
}

void draw_remark(const Frame& frame, Rect& area) {
  const Headline remark = variables_remark(frame.navigator);
  if (remark.text.empty()) return;
  Rect place = area.cut_bottom(frame.canvas.paragraph_height(remark.text, font::kSmall, area.w));
  frame.canvas.paragraph(place, remark.text, font::kSmall,
                         remark.tone == Tone::Neutral ? frame.theme.muted : frame.theme.warning);
}

}  // namespace

SourcePanel::SourcePanel() : rows_(std::make_unique<SourceRows>()) {}

SourcePanel::~SourcePanel() = default;

void SourcePanel::draw_tabs(const Frame& frame, Rect row) {
  Canvas& canvas = frame.canvas;
  const auto& files = frame.navigator.recording().files();
  const auto count = static_cast<std::int32_t>(files.size());
  if (count > 1 && !is_bare_) {
    if (button_at_right(canvas, row, "›", Look::Quiet, "Next file")) file_ = (file_ + 1) % count;
    canvas.text(row.cut_right(size::kControl * 2), fmt::format("{} of {}", file_ + 1, count), font::kSmall,
                frame.theme.muted, Align::Center);
    row.cut_right(-size::kGap);
    if (button_at_right(canvas, row, "‹", Look::Quiet, "Previous file")) file_ = (file_ + count - 1) % count;
  }
  canvas.text(row, files[file_].name, font::kTitle, frame.theme.text);
}

void SourcePanel::reveal(const Frame& frame, SourceLine line, float height) {
  const Workings* workings = rows_->follows_thread() ? frame.navigator.map().workings() : nullptr;
  const auto show = [&](std::pair<std::uint32_t, std::uint32_t> lines) {
    const auto [top, bottom] = rows_->stretch(lines.first, lines.second);
    scroll_.reveal(top, bottom, height);
  };
  const std::pair own(line.line, line.line);
  // A call shows as much of its function as there is room for, and so does the return from it.
  const auto function = workings != nullptr ? workings->function_around(line) : std::nullopt;
  if (function && std::exchange(followed_function_, {line.file, function->first}) != followed_function_)
    show(*function);
  // A host call often goes on for a line or two.
  if (frame.navigator.view() == View::Timeline) {
    const auto last =
        static_cast<std::uint32_t>(std::ranges::count(frame.navigator.recording().files()[file_].text, '\n'));
    show({line.line, std::max(line.line, std::min(line.line + 3, last))});
  }
  show(workings != nullptr ? workings->statements_at(line).value_or(own) : own);
}

void SourcePanel::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Navigator& navigator = frame.navigator;
  area = panel(canvas, area);
  if (navigator.recording().files().empty()) {
    heading(canvas, area, "Source");
    return;
  }
  const std::optional<SourceLine> home = home_line(navigator);
  const std::optional<SourceLine> current = shows_cursor_ ? current_line(navigator) : std::nullopt;
  const std::optional<SourceLine> target = current ? current : home;
  const bool moved = target && target != followed_;
  const bool is_new_launch = std::exchange(launch_, frame.selection().shown()) != launch_;
  followed_ = target;
  if (moved || (target && is_new_launch)) file_ = target->file;
  file_ = std::min(file_, static_cast<std::int32_t>(navigator.recording().files().size()) - 1);

  const bool is_map = navigator.view() == View::Map && navigator.has_shape();
  const SourceRows::Look look{.follows_thread = is_map && shows_cursor_,
                              .is_large = is_map,
                              .stresses_kernel = navigator.view() != View::Timeline,
                              .has_notes = !is_bare_,
                              .has_costs = !is_bare_ && !is_map && frame.is_drawer_open,
                              .is_linked = is_linked_};
  draw_tabs(frame, area.cut_top(size::kHeading));
  if (look.has_costs) draw_cost_key(frame, area.cut_bottom(size::kTextRow));
  if (look.follows_thread && !is_bare_) draw_remark(frame, area);
  area = area.inset(0, size::kTight);
  area.cut_left(-size::kPad);

  const bool is_rewrapped = rows_->lay_out(frame, file_, area.w, look);
  area.h = std::floor(area.h / rows_->row_height()) * rows_->row_height();
  if (home && home->file == file_ && (is_new_launch || is_rewrapped || (moved && !current))) {
    scroll_.jump_to(rows_->stretch(home->line, home->line).first);
    followed_function_ = {};
  }
  if (current && current->file == file_ && (moved || is_new_launch || is_rewrapped)) reveal(frame, *current, area.h);
  std::optional<SourceLine> lit = current;
  if (shows_cursor_ && is_linked_ && frame.hover.last) lit = frame.hover.last->line;
  rows_->draw(frame, area, scroll_, lit);
}

}  // namespace wg::viz
