// Fits short pieces of code and working into rows, and finds the name under the mouse.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "viz/model/panels/text_lines.h"
#include "viz/model/sizes.h"

namespace wg::viz {

/// Of UTF-8.
[[nodiscard]] std::size_t characters_in(std::string_view text);

/// Rows of at most `columns` characters, all but the first indented.
[[nodiscard]] std::vector<std::string> wrapped(std::string_view text, std::size_t columns, std::size_t indent = 0);

/// Ends it after a word and with an ellipsis, if it is too wide.
[[nodiscard]] std::string cut_to_fit(std::string_view text, float width, Font font, const ScreenMetrics& metrics);

struct NameInLine {
  /// With what it is a member of, as in "threadIdx.x".
  std::string_view text;
  /// In bytes.
  std::size_t begin = 0;
};

/// The one that a byte of the line is in. Empty in comments, strings and keywords, and for a member of an element.
[[nodiscard]] std::optional<NameInLine> name_at(const CodeLine& line, std::size_t byte);

}  // namespace wg::viz
