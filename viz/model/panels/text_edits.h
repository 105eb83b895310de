// What the editor does to a text besides typing: indenting, and following lines as they move.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wg::viz {

/// Replaces the bytes from `begin` to `end`.
struct TextEdit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

/// Once a new line or a closing brace has been typed just before `caret`: the indentation that the line should have.
[[nodiscard]] std::optional<TextEdit> indentation_after_typing(std::string_view text, std::size_t caret);
/// Tab, or Shift+Tab if `is_back`: moves the selected lines by one level. With no selection, Tab types a level.
[[nodiscard]] TextEdit indented(std::string_view text, std::size_t begin, std::size_t end, bool is_back);

/// Where a line of `before`, from 1, is in `after`. One among the changed lines stays among them.
[[nodiscard]] std::uint32_t moved_line(std::string_view before, std::string_view after, std::uint32_t line);

}  // namespace wg::viz
