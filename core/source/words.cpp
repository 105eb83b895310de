#include "core/source/words.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace wg {
namespace {

bool is_name_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

/// The length of the raw string at the start of `text`; 0 if there is none.
std::size_t raw_string_length(std::string_view text) {
  constexpr std::size_t kMaxDelimiterBytes = 16;
  for (const std::string_view start : {"R\"", "LR\"", "uR\"", "UR\"", "u8R\""}) {
    if (!text.starts_with(start)) continue;
    const std::size_t delimiter = text.substr(start.size(), kMaxDelimiterBytes + 1).find('(');
    if (delimiter == std::string_view::npos) return 0;
    std::string close(1, ')');
    close.append(text.substr(start.size(), delimiter)).push_back('"');
    const std::size_t end = text.find(close, start.size() + delimiter);
    return end == std::string_view::npos ? text.size() : end + close.size();
  }
  return 0;
}

/// The length of the comment, literal or blank at the start of `text`.
std::size_t ignored_length(std::string_view text) {
  const auto through = [&](std::string_view end) {
    return std::min(text.find(end, 2), text.size() - end.size()) + end.size();
  };
  if (text.starts_with("//")) return through("\n");
  if (text.starts_with("/*")) return through("*/");
  if (const std::size_t length = raw_string_length(text); length != 0) return length;
  if (text.front() != '"' && text.front() != '\'')
    return std::isspace(static_cast<unsigned char>(text.front())) != 0 ? 1 : 0;
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front() && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// A number keeps its point and its digit separators.
std::size_t word_length(std::string_view text) {
  const bool is_number = std::isdigit(static_cast<unsigned char>(text.front())) != 0;
  const auto belongs = [&](char c) { return is_name_character(c) || (is_number && (c == '.' || c == '\'')); };
  return std::max<std::size_t>(1, std::ranges::find_if_not(text, belongs) - text.begin());
}

}  // namespace

bool is_name(std::string_view text) { return is_name_character(text.front()); }

std::vector<Word> words_of(std::string_view text, Quoted quoted) {
  std::vector<Word> words;
  std::uint32_t line = 1;
  while (!text.empty()) {
    std::size_t length = ignored_length(text);
    if (length == 0) {
      length = word_length(text);
      words.push_back({text.substr(0, length), line});
    } else if (quoted == Quoted::Kept && length > 1 && text.front() != '/') {
      words.push_back({text.substr(0, length), line});
    }
    line += static_cast<std::uint32_t>(std::ranges::count(text.substr(0, length), '\n'));
    text.remove_prefix(length);
  }
  return words;
}

std::vector<Words> list_at(Words words) {
  std::vector<Words> parts;
  std::size_t start = 0;
  int depth = 0;
  int angles = 0;
  bool in_value = false;  // Here `<` compares or shifts.
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view text = words[i].text;
    const bool ends = depth == 0 && (text == ")" || text == ";" || (text == "{" && !in_value));
    if (ends || (text == "," && depth == 0 && angles == 0)) {
      if (i > start) parts.push_back(words.subspan(start, i - start));
      if (ends) return parts;
      start = i + 1;
      in_value = false;
    }
    if (text == "(" || text == "[" || text == "{") ++depth;
    if (text == ")" || text == "]" || text == "}") --depth;
    if (depth != 0) continue;
    in_value = in_value || text == "=";
    if (!in_value) angles += text == "<" ? 1 : text == ">" ? -1 : 0;
  }
  if (start < words.size()) parts.push_back(words.subspan(start));
  return parts;
}

bool begins_with(Words words, std::initializer_list<std::string_view> texts) {
  return words.size() >= texts.size() && std::ranges::equal(words.first(texts.size()), texts, {}, &Word::text);
}

std::size_t bracketed_length(Words words) {
  const std::string_view open = words.front().text;
  const std::string_view close = open == "(" ? ")" : open == "{" ? "}" : open == "[" ? "]" : ">";
  int depth = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    depth += words[i].text == open ? 1 : words[i].text == close ? -1 : 0;
    if (depth == 0) return i + 1;
  }
  return words.size();
}

std::string_view text_of(Words words) {
  return words.empty() ? std::string_view() : std::string_view(words.front().text.begin(), words.back().text.end());
}

}  // namespace wg
