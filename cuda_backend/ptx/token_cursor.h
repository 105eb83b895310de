// Walks a range of tokens for the parser.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cuda_backend/ptx/lexer.h"

namespace wg::ptx {

using Tokens = std::span<const Token>;

/// The text from the first token to the last, with whatever lies between them.
[[nodiscard]] std::string_view text_of(Tokens tokens);

/// Splits at each `separator` that is outside brackets of any kind.
[[nodiscard]] std::vector<Tokens> split(Tokens tokens, std::string_view separator);

/// Every method that takes tokens throws SyntaxError if they are not there.
class TokenCursor {
 public:
  explicit TokenCursor(Tokens tokens) : rest_(tokens) {}

  [[nodiscard]] bool at_end() const { return rest_.empty() || rest_.front().kind == Token::Kind::End; }
  /// The text of a coming token; empty past the end.
  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
    return ahead < rest_.size() ? rest_[ahead].text : std::string_view();
  }
  [[nodiscard]] Tokens rest() const { return rest_; }
  /// The tokens taken since rest() returned `mark`.
  [[nodiscard]] Tokens since(Tokens mark) const { return mark.first(mark.size() - rest_.size()); }

  const Token& take();
  bool take_if(std::string_view text);
  void expect(std::string_view text);
  std::string_view take_word();
  std::uint64_t take_number();
  /// A bracket and everything up to its partner. Returns what lies between them.
  Tokens take_group();
  /// Up to and with the next semicolon outside brackets. Returns what lies before it.
  Tokens take_statement();
  /// What is left of the line of the last token taken.
  Tokens take_rest_of_line();

  [[noreturn]] void fail(const std::string& message) const;

 private:
  Tokens rest_;
  std::uint32_t line_ = 0;
};

}  // namespace wg::ptx
