#include "viz/views/panels/source_panel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "core/explain/headline.h"
#include "core/explain/wording.h"
#include "viz/model/cell_layout.h"
#include "viz/views/block/block_view.h"
#include "viz/views/panels/notices.h"

namespace wg::viz {
namespace {

constexpr float kSourceRowHeight = 27;
constexpr float kBadgeWidth = 58;
constexpr float kMarksWidth = 40;
constexpr Font kSourceFont{Face::Mono, 20};
constexpr std::size_t kWrapIndent = 4;
constexpr float kOutOfFocus = 0.55F;
constexpr float kRareDivergence = 0.01F;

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
  for (const Diagnostic& diagnostic : navigator.recording().diagnostics()) {
    const auto file = file_named(navigator.recording(), diagnostic.file_name);
    if (file && diagnostic.severity == Severity::Error) return SourceLine{*file, std::max(diagnostic.line, 4U) - 3};
  }
  return std::nullopt;
}

/// Each warp has a place of its own among the marks, which is lit on the line that it is at.
void draw_warp_marks(const Frame& frame, SourceLine line, Rect area) {
  const TracedBlock* block = frame.navigator.block();
  if (block == nullptr || !frame.navigator.cursor().is_in_block()) return;
  const double clock = frame.navigator.cursor().block_clock();
  const auto warps = static_cast<std::uint32_t>(block->trace().warps.size());
  const std::uint32_t columns = warps <= 4 ? 2 : warps <= 16 ? 4 : 8;
  const std::uint32_t rows = std::max(2U, divide_up(warps, columns));
  const auto place = [&](std::uint32_t warp) { return Tiling{columns, rows}.tile(area, warp, frame.canvas.pixel()); };
  std::vector<std::uint32_t> here;
  for (std::uint32_t warp = 0; warp < warps; ++warp) {
    if (block->order().state_at(warp, clock) != WarpState::Running) continue;
    const EventId id = *block->order().event_at(warp, clock);
    if (block->line(id) != line) continue;
    for (std::uint32_t other = 0; here.empty() && other < warps; ++other)
      frame.canvas.fill(place(other), frame.theme.waiting);
    here.push_back(warp);
    frame.canvas.fill(place(warp), event_color(frame, id));
  }
  if (std::ranges::binary_search(here, frame.selection().warp)) {
    const Rect own = place(frame.selection().warp);
    frame.canvas.fill(own.centered(std::max(own.w, size::kMeter), std::max(own.h, size::kMeter)),
                      frame.theme.selection);
  }
  if (!here.empty() && frame.canvas.pointer(area).hovered)
    frame.canvas.set_tooltip(fmt::format("{} here: {}", counted(here.size(), "warp"), fmt::join(here, ", ")));
}

void draw_legend(const Frame& frame, Rect row) {
  for (const Space space : {Space::Global, Space::Shared, Space::Local, Space::Constant}) {
    legend(frame.canvas, row, frame.theme.of(space), space_name(space));
  }
  legend(frame.canvas, row, frame.theme.waste, "waste");
}

}  // namespace

void SourcePanel::add_code(std::uint32_t line, std::size_t columns) {
  const std::string_view text = lines_[line - 1].text;
  const std::size_t margin = std::min(std::min(text.find_first_not_of(' '), columns) + kWrapIndent, columns / 2);
  Code code;
  do {
    code.end = code.begin + row_bytes(text.substr(code.begin), columns - code.indent);
    rows_.emplace_back(line, code);
    const std::size_t next = std::min(text.find_first_not_of(' ', code.end), text.size());
    code = {next, next, margin};
  } while (code.begin < text.size());
}

void SourcePanel::add_costs(const Frame& frame, std::uint32_t line, const Totals& totals) {
  for (const CostRow& cost : cost_rows(totals)) {
    const std::string_view unit = cost_unit(cost.space);
    rows_.emplace_back(line, Cost{short_number(cost_ratio(cost.tally)) + "×",
                                  fmt::format("{}: {}", cost.label, counted(cost.tally.cost, unit)),
                                  fmt::format("{} cost {}; with an ideal layout, {}. All threads, {}.",
                                              counted(cost.tally.requests, "request"), counted(cost.tally.cost, unit),
                                              grouped(cost.tally.ideal), frame.provenance()),
                                  is_wasteful(cost.tally) ? frame.theme.waste : frame.theme.of(cost.space)});
  }
  if (totals.branch.cost == 0) return;
  const bool rare = fraction(totals.branch.cost, totals.branch.requests) < kRareDivergence;
  rows_.emplace_back(
      line,
      Cost{"split",
           fmt::format("Divergent: {} of {}", grouped(totals.branch.cost), counted(totals.branch.requests, "branch")),
           "How often the lanes of a warp went different ways here.", rare ? frame.theme.control : frame.theme.waste});
}

void SourcePanel::add_message(std::uint32_t line, const Message& message, std::size_t columns) {
  for (std::string_view text = message.text; !text.empty();) {
    const std::size_t bytes = row_bytes(text, columns);
    rows_.emplace_back(line, Message{std::string(text.substr(0, bytes)), message.color, message.link});
    text.remove_prefix(bytes);
  }
}

void SourcePanel::add_findings(const Frame& frame, std::multimap<std::uint32_t, Message>& messages) const {
  const std::vector<Finding>& findings = frame.navigator.findings().all();
  std::set<std::pair<std::uint32_t, std::string_view>> listed;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    if (finding.file != file_) continue;
    for (const std::uint32_t line : finding.lines) {
      if (!listed.emplace(line, finding.kind.name()).second) continue;
      const auto here = std::ranges::find(finding.moments, line, [&](const Moment& moment) {
        return frame.navigator.kernel().sites[moment.site()].line;
      });
      messages.emplace(line,
                       Message{finding_title(finding), frame.theme.of(finding.severity),
                               action::ShowFinding{index, static_cast<std::size_t>(here - finding.moments.begin())}});
    }
  }
}

void SourcePanel::lay_out(const Frame& frame, std::size_t columns) {
  const Recording& recording = frame.navigator.recording();
  const std::tuple key{recording.revision(), frame.selection().shown(), file_, columns, frame.theme.is_light, is_bare_};
  if (std::exchange(rows_key_, key) == key) return;

  std::map<SourceLine, Totals> costs;
  std::multimap<std::uint32_t, Message> messages;
  for (const Diagnostic& diagnostic : recording.diagnostics()) {
    if (diagnostic.file_name != recording.files()[file_].name) continue;
    const bool note = diagnostic.severity == Severity::Advice;
    const char* kind = diagnostic.severity == Severity::Error ? "error" : "warning";
    messages.emplace(diagnostic.line, Message{fmt::format("{}: {}", note ? "note" : kind, diagnostic.message),
                                              note ? frame.theme.muted : frame.theme.of(diagnostic.severity)});
  }
  if (const Launch* launch = frame.navigator.launch()) {
    if (launch->counts) costs = totals_by_line(frame.navigator.kernel(), *launch->counts);
    add_findings(frame, messages);
  }
  std::map<std::uint32_t, Removed> removed;
  focus_ = {1, lines_.size()};
  if (frame.navigator.launch() != nullptr && frame.navigator.kernel().file == file_) {
    const std::size_t first = std::max(1U, frame.navigator.kernel().line);
    focus_ = {first, closing_line(lines_, first - 1) + 1};
    removed = removed_branches(frame.navigator.kernel(), lines_);
  }
  rows_.clear();
  for (std::uint32_t line = 1; line <= lines_.size(); ++line) {
    add_code(line, columns);
    if (is_bare_) continue;
    for (auto [message, end] = messages.equal_range(line); message != end; ++message) {
      add_message(line, message->second, columns);
    }
    if (const auto gone = removed.find(line); gone != removed.end()) rows_.emplace_back(line, gone->second);
    if (const auto cost = costs.find({file_, line}); cost != costs.end()) add_costs(frame, line, cost->second);
  }
}

void SourcePanel::scroll_to(std::uint32_t line, bool to_top, float height) {
  const auto rows = std::ranges::equal_range(rows_, line, {}, &Row::line);
  const float top = static_cast<float>(rows.begin() - rows_.begin()) * kSourceRowHeight;
  if (to_top) {
    scroll_.jump_to(top);
  } else {
    scroll_.reveal(top, top + static_cast<float>(rows.size()) * kSourceRowHeight, height);
  }
}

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

void SourcePanel::draw_gutter(const Frame& frame, std::uint32_t line, Rect marks, Rect number) const {
  Canvas& canvas = frame.canvas;
  const Rect gutter{marks.x, marks.y, number.right() - marks.x, marks.h};
  const Pointer pointer = canvas.pointer(gutter);
  const auto declares = [&](std::uint32_t at) {
    return at >= 1 && lines_[at - 1].text.find("__global__") != std::string::npos;
  };
  const auto has_parameters = [&](std::uint32_t at) { return lines_[at - 1].text.find('(') != std::string::npos; };
  // A kernel is known by the line that has its name.
  if (has_parameters(line) && (declares(line) || (declares(line - 1) && !has_parameters(line - 1)))) {
    const Breakpoint breakpoint{{file_, line}};
    breakpoint_mark(canvas, marks, frame.navigator.control().breakpoints().contains(breakpoint), pointer.hovered);
    if (pointer.clicked) frame.ask(action::ToggleBreakpoint{breakpoint});
  } else if (frame.navigator.block() != nullptr) {
    if (pointer.hovered) canvas.set_tooltip("Run to this line");
    if (pointer.clicked) frame.ask(action::RunToLine{{file_, line}});
  }
  if (!is_bare_) draw_warp_marks(frame, {file_, line}, marks.inset(size::kLine));
  canvas.text(number, std::to_string(line), kSourceFont, pointer.hovered ? frame.theme.accent : frame.theme.faint,
              Align::Right);
}

void SourcePanel::draw_row(const Frame& frame, const Row& row, Rect rect, float gutter) const {
  Canvas& canvas = frame.canvas;
  const SourceLine here{file_, row.line};
  const bool is_current = shows_cursor_ && (is_linked_ && frame.hover.last ? frame.hover.last->line
                                                                           : current_line(frame.navigator)) == here;
  if (is_current) canvas.fill(rect, frame.theme.highlight);
  if (is_linked_ && canvas.pointer(rect).hovered) frame.hover.next = {here};
  const Rect marks = rect.cut_left(kMarksWidth);
  const Rect number = rect.cut_left(gutter);
  rect.cut_left(size::kGap);
  if (const auto* message = std::get_if<Message>(&row.content)) {
    const Pointer pointer = message->link ? canvas.pointer(rect) : Pointer{};
    canvas.fill(rect.inset(-size::kTight, 0),
                pointer.hovered ? frame.theme.half(message->color) : frame.theme.dim(message->color));
    if (message->link)
      rect.cut_right(canvas.text(rect.inset(size::kRadius, 0), "Show ›", font::kSmall, message->color, Align::Right));
    if (pointer.clicked) frame.ask(*message->link);
    canvas.text(rect, message->text, kSourceFont, message->color);
  } else if (const auto* removed = std::get_if<Removed>(&row.content)) {
    if (canvas.pointer(rect).hovered)
      canvas.set_tooltip(
          "The compiled code has no branch here, so the lanes cannot split. With --debug, every branch is kept.");
    std::string text =
        *removed == Removed::Loop ? "The optimiser unrolled this loop" : "The optimiser removed this branch";
    if (*removed == Removed::Branch && frame.navigator.live()) {
      rect.cut_right(offer_debug(frame, rect.inset(0, 1)) + size::kGap);
    } else if (*removed == Removed::Branch) {
      text += "; see --debug";
    }
    canvas.text(rect, text, font::kSmall, frame.theme.muted, Align::Right);
  } else if (const auto* cost = std::get_if<Cost>(&row.content)) {
    if (canvas.pointer(rect).hovered) canvas.set_tooltip(cost->tip);
    const Rect badge = rect.cut_right(kBadgeWidth).inset(0, size::kHair);
    canvas.fill(badge, cost->color, badge.h / 2);
    canvas.text(badge, cost->badge, font::kSmallBold, frame.theme.on_color, Align::Center);
    rect.cut_right(size::kGap);
    canvas.text(rect, cost->text, font::kSmall, cost->color, Align::Right);
  } else {
    const Code& code = std::get<Code>(row.content);
    const CodeLine& line = lines_[row.line - 1];
    if (code.begin == 0) draw_gutter(frame, row.line, marks, number);
    rect.cut_left(static_cast<float>(code.indent) * canvas.text_width(" ", kSourceFont));
    rect.cut_right(-size::kPad);
    const bool in_focus = (row.line >= focus_.first && row.line <= focus_.second) || is_current;
    for (std::size_t begin = code.begin, end = begin; begin < code.end; begin = end) {
      while (end < code.end && line.syntax[end] == line.syntax[begin]) ++end;
      const std::string_view run = std::string_view(line.text).substr(begin, end - begin);
      rect.cut_left(
          canvas.text(rect, run, kSourceFont, frame.theme.of(line.syntax[begin]).faded(in_focus ? 1 : kOutOfFocus)));
    }
  }
}

void SourcePanel::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Recording& recording = frame.navigator.recording();
  area = panel(canvas, area);
  if (recording.files().empty()) {
    heading(canvas, area, "Source");
    return;
  }
  const std::optional<SourceLine> home = home_line(frame.navigator);
  const std::optional<SourceLine> current = shows_cursor_ ? current_line(frame.navigator) : std::nullopt;
  const std::optional<SourceLine> target = current ? current : home;
  const bool moved = target && target != followed_;
  const bool new_launch = std::get<1>(rows_key_) != frame.selection().shown();
  followed_ = target;
  if (moved || (target && new_launch)) file_ = target->file;
  file_ = std::min(file_, static_cast<std::int32_t>(recording.files().size()) - 1);

  draw_tabs(frame, area.cut_top(size::kHeading));
  if (!is_bare_) draw_legend(frame, area.cut_bottom(size::kTextRow));
  area = area.inset(0, size::kTight);
  area.h = std::floor(area.h / kSourceRowHeight) * kSourceRowHeight;
  area.cut_left(-size::kPad);

  // Sources can be sent again before the first launch, once the compiler has named the headers.
  const bool may_have_changed = recording.launches().empty() && std::get<0>(rows_key_) != recording.revision();
  if (std::exchange(highlighted_file_, file_) != file_ || may_have_changed || new_launch) {
    lines_ = highlight(recording.files()[file_].text);
  }
  const float gutter = canvas.text_width(std::to_string(std::max<std::size_t>(lines_.size(), 10)), kSourceFont);
  const std::size_t columns_before = std::get<3>(rows_key_);
  const bool was_bare = std::get<5>(rows_key_);
  lay_out(frame,
          static_cast<std::size_t>((area.w - gutter - kMarksWidth - size::kGap) / canvas.text_width(" ", kSourceFont)));
  const bool is_rewrapped = std::get<3>(rows_key_) != columns_before || std::get<5>(rows_key_) != was_bare;
  if (home && home->file == file_ && (new_launch || is_rewrapped || (moved && !current)))
    scroll_to(home->line, true, area.h);
  if (current && (moved || new_launch || is_rewrapped)) scroll_to(current->line, false, area.h);
  // Blank rows after the end let a kernel near it sit at the top.
  const std::size_t spare =
      rows_.size() * kSourceRowHeight > area.h ? static_cast<std::size_t>(area.h / kSourceRowHeight / 2) : 0;
  scroll_.rows(canvas, area, rows_.size() + spare, kSourceRowHeight, [&](std::size_t index, Rect rect) {
    if (index < rows_.size()) draw_row(frame, rows_[index], rect, gutter);
  });
}

}  // namespace wg::viz
