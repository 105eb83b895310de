// Text in a CSV file.
#pragma once

#include <string>
#include <string_view>

namespace wg {

/// Quoted. A spreadsheet takes a cell that starts with a sign for a formula, even in quotes, so that gets a ' first.
[[nodiscard]] inline std::string text_cell(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r\n") == 0 ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace wg
