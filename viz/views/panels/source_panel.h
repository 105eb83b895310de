// The user's source, highlighted, with each line's cost and messages under it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "viz/model/panels/removed_branches.h"
#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class SourcePanel {
 public:
  void draw(const Frame& frame, Rect area);
  /// A bare panel shows the code alone. Unless it shows the cursor's line, it gives no answer away.
  void set_bare(bool is_bare, bool shows_cursor) {
    is_bare_ = is_bare;
    shows_cursor_ = shows_cursor;
  }
  /// Whether the line under the mouse is the one that is lit, here and in the view.
  void set_linked(bool is_linked) { is_linked_ = is_linked; }

 private:
  /// Part of a line that was too long for the panel, or all of it.
  struct Code {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t indent = 0;
  };
  struct Cost {
    std::string badge;
    std::string text;
    std::string tip;
    Color color;
  };
  struct Message {
    std::string text;
    Color color;
    /// For a finding.
    std::optional<action::ShowFinding> link;
  };
  struct Row {
    std::uint32_t line = 0;
    std::variant<Code, Cost, Message, Removed> content;
  };

  void draw_tabs(const Frame& frame, Rect row);
  void lay_out(const Frame& frame, std::size_t columns);
  void add_code(std::uint32_t line, std::size_t columns);
  void add_costs(const Frame& frame, std::uint32_t line, const Totals& totals);
  void add_message(std::uint32_t line, const Message& message, std::size_t columns);
  void add_findings(const Frame& frame, std::multimap<std::uint32_t, Message>& messages) const;
  void scroll_to(std::uint32_t line, bool to_top, float height);
  /// The warps that are at the line, or its breakpoint; and what a click there does.
  void draw_gutter(const Frame& frame, std::uint32_t line, Rect marks, Rect number) const;
  void draw_row(const Frame& frame, const Row& row, Rect rect, float gutter) const;

  std::int32_t file_ = 0;
  std::optional<std::int32_t> highlighted_file_;
  std::vector<CodeLine> lines_;
  std::vector<Row> rows_;
  /// The first and last line that are drawn at full strength: the kernel, where it is in this file.
  std::pair<std::size_t, std::size_t> focus_;
  /// The recording's revision, the launch, the file, the width, the theme and the bareness that rows_ is for.
  std::tuple<std::uint64_t, std::uint32_t, std::int32_t, std::size_t, bool, bool> rows_key_;
  std::optional<SourceLine> followed_;
  Scroll scroll_;
  bool is_bare_ = false;
  bool is_linked_ = false;
  bool shows_cursor_ = true;
};

}  // namespace wg::viz
