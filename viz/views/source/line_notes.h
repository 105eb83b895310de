// What stands under the source's lines in every view: errors, and with the drawer open, advice and costs.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "viz/model/panels/removed_branches.h"
#include "viz/views/frame.h"

namespace wg::viz {

struct CostNote {
  std::string badge;
  std::string text;
  std::string tip;
  Color color;
};

/// One row of a message.
struct MessageNote {
  std::string text;
  Color color;
  /// For a finding.
  std::optional<action::ShowFinding> link;
};

using LineNote = std::variant<MessageNote, Removed, CostNote>;

/// By line, each a row of at most `columns` characters. `lines` are those of the file.
[[nodiscard]] std::multimap<std::uint32_t, LineNote> line_notes(const Frame& frame, std::int32_t file,
                                                                std::span<const CodeLine> lines, std::size_t columns,
                                                                bool has_costs);

void draw_line_note(const Frame& frame, const LineNote& note, Rect row, Font code_font);
/// What the colours of costs mean.
void draw_cost_key(const Frame& frame, Rect row);

}  // namespace wg::viz
