// The words of the field that the window explains wherever they stand. docs/glossary.md has the same sentences.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace wg {

struct GlossaryTerm {
  std::string_view name;
  /// Its other forms, in lower case, with a comma after each. The name and each of these may also end in "s".
  std::string_view forms;
  std::string_view meaning;
};

[[nodiscard]] std::span<const GlossaryTerm> terms();

struct TermInText {
  const GlossaryTerm* term = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The longest that covers the byte. A word in quotes, or in a name or an index expression, is the program's own.
[[nodiscard]] std::optional<TermInText> term_at(std::string_view text, std::size_t byte);

}  // namespace wg
