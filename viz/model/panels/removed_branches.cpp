#include "viz/model/panels/removed_branches.h"

#include <algorithm>
#include <optional>

namespace wg::viz {
namespace {

std::optional<Removed> construct_on(const CodeLine& line) {
  std::vector<std::string_view> keywords;
  for (std::size_t begin = 0, end = 0; begin < line.text.size(); begin = end) {
    while (end < line.text.size() && line.syntax[end] == line.syntax[begin]) ++end;
    if (line.syntax[begin] == Syntax::Keyword)
      keywords.push_back(std::string_view(line.text).substr(begin, end - begin));
  }
  const auto has = [&](std::string_view word) { return std::ranges::count(keywords, word) != 0; };
  if (has("if") && !has("constexpr")) return Removed::Branch;
  if (has("for") || has("while")) return Removed::Loop;
  return std::nullopt;
}

/// The index of the line on which the parentheses that open on line `first` close.
std::size_t end_of_condition(std::span<const CodeLine> lines, std::size_t first) {
  std::ptrdiff_t depth = 0;
  for (; first + 1 < lines.size(); ++first) {
    depth += std::ranges::count(lines[first].text, '(') - std::ranges::count(lines[first].text, ')');
    if (depth <= 0) break;
  }
  return first;
}

}  // namespace

std::map<std::uint32_t, Removed> removed_branches(const Kernel& kernel, std::span<const CodeLine> lines) {
  std::map<std::uint32_t, Removed> removed;
  if (kernel.debug || kernel.sites.empty() || kernel.line == 0) return removed;
  const std::size_t end = std::min(lines.size(), closing_line(lines, kernel.line - 1) + 1);
  for (std::size_t index = kernel.line - 1; index < end; ++index) {
    const std::optional<Removed> construct = construct_on(lines[index]);
    if (!construct) continue;
    std::size_t last = end_of_condition(lines, index);
    // A loop without a condition is left by a branch in its body.
    if (construct == Removed::Loop && lines[last].text.find('{') != std::string::npos) {
      const std::string& text = lines[index].text;
      const bool endless = text.find("(true)") != std::string::npos || text.find("(1)") != std::string::npos ||
                           text.find(";;") != std::string::npos;
      if (endless) last = closing_line(lines, index);
    }
    const bool remains = std::ranges::any_of(kernel.sites, [&](const Site& site) {
      return site.kind == SiteKind::Branch && site.file == kernel.file && site.line > index && site.line <= last + 1;
    });
    if (!remains) removed[static_cast<std::uint32_t>(index + 1)] = *construct;
  }
  return removed;
}

}  // namespace wg::viz
