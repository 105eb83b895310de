// C++ source as a list of words, for the simple readers that need no compiler.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace wg {

/// A name, a number, or one other character.
struct Word {
  std::string_view text;  ///< Points into the source.
  std::uint32_t line = 0;
};

using Words = std::span<const Word>;

enum class Quoted { LeftOut, Kept };

/// Leaves out comments. A string or character that is kept is one word.
[[nodiscard]] std::vector<Word> words_of(std::string_view text, Quoted quoted = Quoted::LeftOut);

/// True of a number too.
[[nodiscard]] bool is_name(std::string_view text);

/// The comma-separated parts of `words`, up to the semicolon, brace or unmatched bracket that ends them.
[[nodiscard]] std::vector<Words> list_at(Words words);

[[nodiscard]] bool begins_with(Words words, std::initializer_list<std::string_view> texts);

/// From the opening bracket that `words` start with through its partner; all of them if it has none.
[[nodiscard]] std::size_t bracketed_length(Words words);

/// The source from the first word through the last.
[[nodiscard]] std::string_view text_of(Words words);

}  // namespace wg
