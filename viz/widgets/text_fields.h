// Controls that take typing.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "viz/widgets/controls.h"

namespace wg::viz {

/// Returns whether Enter was pressed in it.
[[nodiscard]] bool text_field(Canvas& canvas, const char* id, Rect rect, std::string& text);
/// The same for several lines. Ctrl+Enter starts a new one.
[[nodiscard]] bool text_area(Canvas& canvas, const char* id, Rect rect, std::string& text);

/// Values that become a text field when they are clicked, one at a time.
class ValueFields {
 public:
  /// Returns the new value once Enter is pressed or the field is left.
  [[nodiscard]] std::optional<std::string> draw(Canvas& canvas, const std::string& id, Rect rect,
                                                const std::string& value);

 private:
  std::string open_id_;
  std::string typed_;
  bool wants_focus_ = false;
  bool has_had_focus_ = false;
};

/// An editor for one file, with line numbers, colours, indenting, and messages beside their lines.
class CodeEditor {
 public:
  struct Mark {
    std::string text;
    Color color;
  };

  /// Returns the text if the user has changed it. `marks` are by line. While not `interactive` it only shows the text.
  [[nodiscard]] std::optional<std::string> draw(Canvas& canvas, const std::string& id, Rect area,
                                                const std::string& text, const std::map<std::uint32_t, Mark>& marks,
                                                bool interactive);
  /// Puts the caret at the start of the line.
  void go_to(std::uint32_t line) { wanted_line_ = line; }

 private:
  [[nodiscard]] bool take_input(Canvas& canvas, const std::string& id, Rect area, std::string& text, bool is_new);

  std::string shown_;
  std::vector<CodeLine> lines_;
  Point scroll_;
  std::optional<std::uint32_t> wanted_line_;
};

}  // namespace wg::viz
