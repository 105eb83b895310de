#include "viz/model/variables/code_text.h"

#include <algorithm>
#include <cctype>

namespace wg::viz {
namespace {

bool is_in_name(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

}  // namespace

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
}

std::vector<std::string> wrapped(std::string_view text, std::size_t columns, std::size_t indent) {
  std::vector<std::string> rows;
  for (std::size_t margin = 0; !text.empty(); margin = std::min(indent, columns / 2)) {
    const std::size_t bytes = row_bytes(text, columns - margin);
    const std::string_view row = text.substr(0, bytes);
    rows.push_back(std::string(margin, ' ').append(row.substr(0, row.find_last_not_of(' ') + 1)));
    text.remove_prefix(bytes);
  }
  return rows;
}

std::string cut_to_fit(std::string_view text, float width, Font font, const ScreenMetrics& metrics) {
  if (metrics.text_width(text, font) <= width) return std::string(text);
  for (std::size_t columns = characters_in(text); columns > 1; --columns) {
    std::string cut = std::string(text.substr(0, row_bytes(text, columns - 1))).append("…");
    if (metrics.text_width(cut, font) <= width) return cut;
  }
  return "…";
}

std::optional<NameInLine> name_at(const CodeLine& line, std::size_t byte) {
  const std::string_view text = line.text;
  if (byte >= text.size() ||
      (line.syntax[byte] != Syntax::Plain && line.syntax[byte] != Syntax::Cuda && line.syntax[byte] != Syntax::Type)) {
    return std::nullopt;
  }
  if (text[byte] == '.') ++byte;
  if (byte == text.size() || !is_in_name(text[byte])) return std::nullopt;
  std::size_t begin = byte;
  std::size_t end = byte;
  while (begin > 0 && (is_in_name(text[begin - 1]) || text[begin - 1] == '.')) --begin;
  while (end < text.size() && is_in_name(text[end])) ++end;
  // One coordinate says more than all three.
  if (line.syntax[byte] == Syntax::Cuda && end + 1 < text.size() && text[end] == '.') end += 2;
  if (text[begin] == '.' || text.substr(0, begin).ends_with("->")) return std::nullopt;
  return NameInLine{text.substr(begin, end - begin), begin};
}

}  // namespace wg::viz
