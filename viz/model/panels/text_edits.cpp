#include "viz/model/panels/text_edits.h"

#include <algorithm>
#include <ranges>
#include <vector>

namespace wg::viz {
namespace {

constexpr std::string_view kBlanks = " \t";

std::size_t line_start(std::string_view text, std::size_t at) { return text.substr(0, at).rfind('\n') + 1; }

std::string_view indentation_at(std::string_view text, std::size_t start) {
  return text.substr(start, std::min(text.find_first_not_of(kBlanks, start), text.size()) - start);
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  return lines;
}

/// The file's own: that of its first indented line after an opening brace.
std::string_view level_of(std::string_view text) {
  for (std::size_t at = 0; (at = text.find("{\n", at)) != std::string_view::npos; ++at) {
    const std::string_view outer = indentation_at(text, line_start(text, at));
    const std::string_view inner = indentation_at(text, line_start(text, text.find_first_not_of(" \t\n", at + 1)));
    if (inner.size() > outer.size()) return inner.substr(outer.size());
  }
  return "  ";
}

}  // namespace

std::optional<TextEdit> indentation_after_typing(std::string_view text, std::size_t caret) {
  if (caret == 0) return std::nullopt;
  const std::size_t start = line_start(text, caret - 1);
  const std::string_view own = indentation_at(text, start);
  const std::string_view before = text.substr(start + own.size(), caret - 1 - std::min(caret - 1, start + own.size()));
  if (text[caret - 1] == '\n') {
    const std::size_t last = before.find_last_not_of(kBlanks);
    const bool opens = last != std::string_view::npos && before[last] == '{';
    const std::string_view carried = indentation_at(text, caret);
    const bool closes = text.substr(caret + carried.size()).starts_with('}');
    return TextEdit{caret, caret + carried.size(), std::string(own).append(opens && !closes ? level_of(text) : "")};
  }
  if (text[caret - 1] != '}' || !before.empty()) return std::nullopt;
  // As the line with the brace that it closes.
  int depth = 1;
  for (std::size_t at = start; at-- > 0;) {
    depth += text[at] == '}' ? 1 : text[at] == '{' ? -1 : 0;
    if (depth == 0) return TextEdit{start, caret - 1, std::string(indentation_at(text, line_start(text, at)))};
  }
  return std::nullopt;
}

TextEdit indented(std::string_view text, std::size_t begin, std::size_t end, bool is_back) {
  const std::string_view level = level_of(text);
  if (begin == end && !is_back) return {begin, end, std::string(level)};
  // A selection that ends at a line's start leaves that line out.
  const std::size_t last = end > begin ? end - 1 : end;
  TextEdit edit{line_start(text, begin), std::min(text.find('\n', last), text.size())};
  for (std::string_view line : split_lines(text.substr(edit.begin, edit.end - edit.begin))) {
    if (is_back)
      line.remove_prefix(line.starts_with('\t') ? 1 : std::min(level.size(), indentation_at(line, 0).size()));
    edit.text.append(is_back || line.empty() ? "" : level).append(line) += '\n';
  }
  if (!edit.text.empty()) edit.text.pop_back();
  return edit;
}

std::uint32_t moved_line(std::string_view before, std::string_view after, std::uint32_t line) {
  const std::vector<std::string_view> old_lines = split_lines(before);
  const std::vector<std::string_view> new_lines = split_lines(after);
  const auto same_first = static_cast<std::size_t>(std::ranges::mismatch(old_lines, new_lines).in1 - old_lines.begin());
  if (line <= same_first) return line;
  const auto same_last = static_cast<std::size_t>(
      std::mismatch(old_lines.rbegin(), old_lines.rend(), new_lines.rbegin(), new_lines.rend()).first -
      old_lines.rbegin());
  if (line + same_last > old_lines.size())
    return static_cast<std::uint32_t>(line + new_lines.size() - old_lines.size());
  const std::size_t changed_end = new_lines.size() - std::min(same_last, new_lines.size());
  return static_cast<std::uint32_t>(std::clamp<std::size_t>(changed_end, same_first + 1, line));
}

}  // namespace wg::viz
