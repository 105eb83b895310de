#include "cuda_backend/ptx/lexer.h"

#include <algorithm>

namespace wg::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '.';
}

std::size_t word_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size()) {
    if (is_word_character(text[end])) {
      ++end;
    } else if (text.substr(end, 2) == "::") {
      end += 2;
    } else {
      break;
    }
  }
  return end;
}

std::size_t string_length(std::string_view text, std::uint32_t line) {
  for (std::size_t end = 1; end < text.size() && text[end] != '\n'; ++end) {
    if (text[end] == '"') return end + 1;
    if (text[end] == '\\') ++end;
  }
  throw SyntaxError(line, "a string does not end");
}

/// The length of the white space or comment at the start of `text`.
std::size_t blank_length(std::string_view text, std::uint32_t line) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) {
    const std::size_t end = text.find("*/", 2);
    if (end == std::string_view::npos) throw SyntaxError(line, "a comment does not end");
    return end + 2;
  }
  return std::min(text.find_first_not_of(" \t\r\n\f\v"), text.size());
}

Token first_token(std::string_view text, std::uint32_t line) {
  const char first = text.front();
  if (first == '"') return {Token::Kind::String, text.substr(0, string_length(text, line)), line};
  if (is_digit(first)) return {Token::Kind::Number, text.substr(0, word_length(text)), line};
  if (first == '%' || is_word_character(first)) return {Token::Kind::Word, text.substr(0, word_length(text)), line};
  return {Token::Kind::Symbol, text.substr(0, 1), line};
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  std::uint32_t line = 1;
  while (!text.empty()) {
    if (const std::size_t blank = blank_length(text, line); blank > 0) {
      line += static_cast<std::uint32_t>(std::ranges::count(text.substr(0, blank), '\n'));
      text.remove_prefix(blank);
    } else {
      tokens.push_back(first_token(text, line));
      text.remove_prefix(tokens.back().text.size());
    }
  }
  tokens.push_back({Token::Kind::End, text, line});
  return tokens;
}

}  // namespace wg::ptx
