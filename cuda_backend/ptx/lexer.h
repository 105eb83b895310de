// Splits PTX text into tokens.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace wg::ptx {

class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(std::uint32_t line, const std::string& message)
      : std::runtime_error("PTX line " + std::to_string(line) + ": " + message) {}
};

struct Token {
  enum class Kind {
    Word,  ///< A name, register, directive or opcode, with all its dotted parts: `ld.shared::cta.f32`, `%tid.x`.
    Number,
    String,
    Symbol,  ///< One punctuation character.
    End,
  };

  Kind kind = Kind::End;
  std::string_view text;  ///< Points into the text that was split.
  std::uint32_t line = 0;
};

/// Drops comments. The last token is End. Throws SyntaxError.
[[nodiscard]] std::vector<Token> tokenize(std::string_view text);

}  // namespace wg::ptx
