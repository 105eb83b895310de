#include "cuda_backend/ptx/token_cursor.h"

#include <algorithm>
#include <cstdlib>
#include <string>

namespace wg::ptx {
namespace {

/// +1 for an opening bracket and -1 for a closing one.
int nesting_change(std::string_view text) {
  if (text == "(" || text == "[" || text == "{") return 1;
  return text == ")" || text == "]" || text == "}" ? -1 : 0;
}

}  // namespace

std::string_view text_of(Tokens tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

std::vector<Tokens> split(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> pieces;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    depth += nesting_change(tokens[i].text);
    if (depth != 0 || tokens[i].text != separator) continue;
    pieces.push_back(tokens.subspan(start, i - start));
    start = i + 1;
  }
  if (start < tokens.size()) pieces.push_back(tokens.subspan(start));
  return pieces;
}

const Token& TokenCursor::take() {
  if (at_end()) fail("the text ends too early");
  const Token& token = rest_.front();
  rest_ = rest_.subspan(1);
  line_ = token.line;
  return token;
}

bool TokenCursor::take_if(std::string_view text) {
  if (at_end() || peek() != text) return false;
  take();
  return true;
}

void TokenCursor::expect(std::string_view text) {
  if (!take_if(text)) fail("expected '" + std::string(text) + "', not '" + std::string(peek()) + "'");
}

std::string_view TokenCursor::take_word() {
  if (at_end() || rest_.front().kind != Token::Kind::Word) fail("expected a name, not '" + std::string(peek()) + "'");
  return take().text;
}

std::uint64_t TokenCursor::take_number() {
  if (at_end() || rest_.front().kind != Token::Kind::Number)
    fail("expected a number, not '" + std::string(peek()) + "'");
  return std::strtoull(std::string(take().text).c_str(), nullptr, 0);
}

Tokens TokenCursor::take_group() {
  const Tokens mark = rest_;
  if (nesting_change(take().text) != 1) fail("expected a bracket");
  for (int depth = 1; depth > 0;) depth += nesting_change(take().text);
  return mark.subspan(1, since(mark).size() - 2);
}

Tokens TokenCursor::take_statement() {
  const Tokens mark = rest_;
  while (peek() != ";") {
    if (nesting_change(peek()) == -1) fail("expected ';', not '" + std::string(peek()) + "'");
    if (nesting_change(peek()) == 1) {
      take_group();
    } else {
      take();
    }
  }
  const Tokens statement = since(mark);
  take();
  return statement;
}

Tokens TokenCursor::take_rest_of_line() {
  const Tokens mark = rest_;
  while (!at_end() && rest_.front().line == line_) take();
  return since(mark);
}

void TokenCursor::fail(const std::string& message) const {
  throw SyntaxError(rest_.empty() ? line_ : rest_.front().line, message);
}

}  // namespace wg::ptx
