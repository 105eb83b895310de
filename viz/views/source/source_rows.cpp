#include "viz/views/source/source_rows.h"

#include <algorithm>
#include <cmath>

#include "viz/model/variables/code_text.h"
#include "viz/views/source/gutter.h"

namespace wg::viz {
namespace {

constexpr float kWarpMarksWidth = 40;
constexpr float kBreakpointWidth = 20;
constexpr Font kSmallCode{Face::Mono, font::kSmall.size};
constexpr std::size_t kWrapIndent = 4;
constexpr std::size_t kWorkingIndent = 2;
constexpr std::size_t kMostWorkingRows = 8;
constexpr float kOutOfFocus = 0.5F;
constexpr float kSkipped = 0.38F;
constexpr float kOldWorking = 0.45F;

std::size_t margin_of(const CodeLine& line, std::size_t more, std::size_t most) {
  return std::min(std::min(line.text.find_first_not_of(' '), most) + more, most);
}

}  // namespace

float SourceRows::marks_width() const { return look_.is_large ? kBreakpointWidth : kWarpMarksWidth; }

void SourceRows::choose_font(const Frame& frame, float width) {
  const Canvas& canvas = frame.canvas;
  number_width_ = canvas.text_width(std::to_string(std::max<std::size_t>(lines_.size(), 10)), kLineNumberFont);
  const auto columns_in = [&](Font font) {
    const float room = width - number_width_ - marks_width() - size::kGap;
    return std::max<std::size_t>(kWrapIndent * 2, std::max(0.0F, room / canvas.text_width(" ", font)));
  };
  // A signature may well wrap.
  std::size_t longest = 0;
  for (std::size_t line = focus_.first + 1; line <= std::min(focus_.second, lines_.size()); ++line)
    longest = std::max(longest, lines_[line - 1].text.size());
  font_ = !look_.is_large ? kSmallCode : longest <= columns_in(font::kLargeCode) ? font::kLargeCode : font::kCode;
  columns_ = columns_in(font_);
}

void SourceRows::add_code(std::uint32_t line) {
  const std::string_view text = lines_[line - 1].text;
  const std::size_t margin = margin_of(lines_[line - 1], kWrapIndent, columns_ / 2);
  Code code;
  // A line that is pushed far right to stand under a bracket moves left, where that saves a wrap.
  if (const std::size_t lead = text.find_first_not_of(' ');
      text.size() > columns_ && lead < text.size() && 5 * lead > 2 * columns_)
    code = {lead, lead, std::max(columns_ / 5, columns_ - std::min(columns_, text.size() - lead))};
  do {
    code.end = code.begin + row_bytes(text.substr(code.begin), columns_ - code.indent);
    rows_.emplace_back(line, code);
    const std::size_t next = std::min(text.find_first_not_of(' ', code.end), text.size());
    code = {next, next, margin};
  } while (code.begin < text.size());
}

std::vector<std::string> SourceRows::working_rows(const StepWorking& working) const {
  const std::size_t first = std::clamp<std::size_t>(working.first_line, 1, lines_.size());
  const std::size_t margin = margin_of(lines_[first - 1], kWorkingIndent, columns_ / 4);
  std::vector<std::string> rows;
  for (const std::string& part : working.parts) {
    for (const std::string& row : wrapped(part, columns_ - margin, kWorkingIndent))
      rows.push_back(std::string(margin, ' ') + row);
  }
  // The end has the result.
  if (rows.size() > kMostWorkingRows)
    *rows.erase(rows.begin() + kMostWorkingRows / 2, rows.end() - kMostWorkingRows / 2) =
        std::string(margin, ' ') + "…";
  return rows;
}

bool SourceRows::reserve_slots() {
  bool has_grown = false;
  for (const auto& [line, steps] : thread_.slots()) {
    if (line.file != file_ || line.line == 0 || line.line > lines_.size()) continue;
    std::size_t& rows = slots_[line.line];
    for (const std::uint32_t step : steps) {
      const std::size_t needed = working_rows(thread_.step(step)).size();
      has_grown = has_grown || needed > rows;
      rows = std::max(rows, needed);
    }
  }
  return has_grown;
}

bool SourceRows::lay_out(const Frame& frame, std::int32_t file, float width, Look look) {
  const Navigator& navigator = frame.navigator;
  const Recording& recording = navigator.recording();
  const std::tuple key{recording.revision(), frame.selection().shown(), frame.theme.is_light, frame.is_drawer_open};
  const auto old_key = std::exchange(key_, key);
  const bool is_new_look = std::exchange(look_, look) != look;
  const std::pair old_focus = focus_;
  const bool is_new_file = std::exchange(file_, file) != file;
  // Sources can be sent again before the first launch, once the compiler has named the headers.
  const bool may_have_changed = recording.launches().empty() && std::get<0>(old_key) != std::get<0>(key);
  if (is_new_file || is_new_look || may_have_changed || std::get<1>(old_key) != std::get<1>(key)) {
    lines_ = highlight(recording.files()[file].text);
    focus_ = {1, lines_.size()};
    if (look.stresses_kernel && navigator.launch() != nullptr && navigator.kernel().file == file) {
      const std::size_t first = std::max(1U, navigator.kernel().line);
      focus_ = {first, closing_line(lines_, first - 1) + 1};
    }
  }
  const std::size_t old_columns = columns_;
  choose_font(frame, width);
  const bool is_rewrapped = is_new_file || is_new_look || columns_ != old_columns;
  const LaunchSteps* steps = navigator.map().steps();
  const bool has_twin = steps != nullptr && steps->twin() != nullptr;
  // The steps of a trace, which stand in until the twin's arrive, can need far more rows.
  const bool twin_arrives = steps != nullptr && !std::exchange(had_twin_, has_twin) && has_twin;
  const bool starts_over = is_rewrapped || focus_ != old_focus || twin_arrives;
  if (starts_over) slots_.clear();
  if (!look.follows_thread) thread_.clear();
  const bool is_new_thread = look.follows_thread && thread_.follow(navigator);
  const bool has_grown = (is_new_thread || starts_over) && reserve_slots();
  if (!starts_over && !has_grown && old_key == key) return false;

  std::multimap<std::uint32_t, LineNote> notes;
  if (look.has_notes) notes = line_notes(frame, file, lines_, columns_, look.has_costs);
  rows_.clear();
  for (std::uint32_t line = 1; line <= lines_.size(); ++line) {
    add_code(line);
    const auto slots = slots_.find(line);
    for (std::size_t index = 0; slots != slots_.end() && index < slots->second; ++index)
      rows_.emplace_back(line, Slot{index});
    for (auto [note, end] = notes.equal_range(line); note != end; ++note)
      rows_.emplace_back(line, std::move(note->second));
  }
  return is_rewrapped || has_grown;
}

std::pair<float, float> SourceRows::stretch(std::uint32_t first, std::uint32_t last) const {
  const auto top_of = [&](std::uint32_t line) {
    return static_cast<float>(std::ranges::lower_bound(rows_, line, {}, &Row::line) - rows_.begin()) * row_height();
  };
  return {top_of(first), top_of(last + 1)};
}

void SourceRows::explain_name(const Frame& frame, std::uint32_t line, const Code& code, Rect rect) const {
  Canvas& canvas = frame.canvas;
  const Pointer pointer = canvas.pointer(rect);
  const Workings* workings = frame.navigator.map().workings();
  if (!pointer.hovered || workings == nullptr) return;
  const std::string_view text = lines_[line - 1].text;
  const auto left_of = [&](std::size_t byte) {
    return rect.x +
           canvas.text_width(text.substr(code.begin, std::clamp(byte, code.begin, code.end) - code.begin), font_);
  };
  std::size_t byte = code.begin;
  while (byte < code.end && left_of(byte + 1) <= pointer.position.x) ++byte;
  const std::optional<NameInLine> name = byte < code.end ? name_at(lines_[line - 1], byte) : std::nullopt;
  const std::optional<Meaning> meaning =
      name ? workings->meaning(name->text, {file_, line}, frame.selection().thread_id(), thread_.taken())
           : std::nullopt;
  if (!meaning) return;
  const float left = left_of(name->begin);
  canvas.fill({left, rect.bottom() - size::kLine, left_of(name->begin + name->text.size()) - left, size::kHair},
              frame.theme.working);
  canvas.set_tooltip(meaning_text(name->text, *meaning));
}

void SourceRows::draw_code(const Frame& frame, std::uint32_t line, const Code& code, Rect rect, bool is_lit) const {
  Canvas& canvas = frame.canvas;
  const CodeLine& text = lines_[line - 1];
  rect.cut_left(static_cast<float>(code.indent) * canvas.text_width(" ", font_));
  if (look_.follows_thread) explain_name(frame, line, code, rect);
  const bool in_focus =
      (line >= focus_.first && line <= focus_.second) || is_lit || thread_.is_in_its_functions({file_, line});
  const float strength = thread_.has_skipped({file_, line}) ? kSkipped : in_focus ? 1 : kOutOfFocus;
  for (std::size_t begin = code.begin, end = begin; begin < code.end; begin = end) {
    while (end < code.end && text.syntax[end] == text.syntax[begin]) ++end;
    const std::string_view run = std::string_view(text.text).substr(begin, end - begin);
    rect.cut_left(canvas.text(rect, run, font_, frame.theme.of(text.syntax[begin]).faded(strength)));
  }
}

void SourceRows::draw_slot(const Frame& frame, std::uint32_t line, Slot slot, Rect rect) const {
  const std::optional<ThreadLines::Shown> shown = thread_.under({file_, line});
  if (!shown) return;
  const std::vector<std::string> rows = working_rows(*shown->working);
  if (slot.index >= rows.size()) return;
  const std::string_view row = rows[slot.index];
  const std::size_t margin = std::min(row.find_first_not_of(' '), row.size());
  rect.cut_left(frame.canvas.text_width(row.substr(0, margin), font_));
  frame.canvas.text(rect, row.substr(margin), font_, frame.theme.working.faded(shown->is_old ? kOldWorking : 1));
}

void SourceRows::draw(const Frame& frame, Rect area, Scroll& scroll, std::optional<SourceLine> lit) const {
  Canvas& canvas = frame.canvas;
  std::pair<std::uint32_t, std::uint32_t> lit_lines;
  if (lit && lit->file == file_) {
    const Workings* workings = look_.follows_thread ? frame.navigator.map().workings() : nullptr;
    lit_lines =
        (workings != nullptr ? workings->statements_at(*lit) : std::nullopt).value_or(std::pair(lit->line, lit->line));
  }
  // Blank rows after the end let a kernel near it sit at the top.
  const auto fitting = static_cast<std::size_t>(std::max(0.0F, std::round(area.h / row_height())));
  const auto before_focus =
      static_cast<std::size_t>(std::lround(stretch(focus_.first, focus_.first).first / row_height()));
  const std::size_t count = rows_.size() > fitting ? std::max(rows_.size(), before_focus + fitting) : rows_.size();
  scroll.rows(canvas, area, count, row_height(), [&](std::size_t index, Rect rect) {
    if (index >= rows_.size()) return;
    const Row& row = rows_[index];
    const bool is_lit = row.line >= lit_lines.first && row.line <= lit_lines.second;
    if (is_lit) canvas.fill(rect, frame.theme.highlight);
    if (look_.is_linked && canvas.pointer(rect).hovered) frame.hover.next = {{{file_, row.line}}};
    const Gutter gutter{{file_, row.line},
                        rect.cut_left(marks_width()),
                        rect.cut_left(number_width_),
                        look_.has_notes && !look_.is_large,
                        look_.follows_thread ? &thread_ : nullptr};
    rect.cut_left(size::kGap);
    if (const auto* note = std::get_if<LineNote>(&row.content)) return draw_line_note(frame, *note, rect, font_);
    rect.cut_right(-size::kPad);
    if (const auto* slot = std::get_if<Slot>(&row.content)) return draw_slot(frame, row.line, *slot, rect);
    const Code& code = std::get<Code>(row.content);
    if (index == 0 || rows_[index - 1].line != row.line) draw_gutter(frame, gutter, lines_);
    draw_code(frame, row.line, code, rect, is_lit);
  });
}

}  // namespace wg::viz
