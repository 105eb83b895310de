// One file of the source as rows: its code, wrapped, and what stands under each line.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "viz/model/variables/thread_lines.h"
#include "viz/views/source/line_notes.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class SourceRows {
 public:
  struct Look {
    /// Whether the selected thread's working stands under the lines.
    bool follows_thread = false;
    bool is_large = false;
    /// Otherwise the host's code is drawn as strongly as the kernel.
    bool stresses_kernel = true;
    bool has_notes = true;
    bool has_costs = false;
    bool is_linked = false;

    bool operator==(const Look&) const = default;
  };

  /// Does its work again only where something has changed. Returns whether rows have moved.
  bool lay_out(const Frame& frame, std::int32_t file, float width, Look look);
  void draw(const Frame& frame, Rect area, Scroll& scroll, std::optional<SourceLine> lit) const;

  [[nodiscard]] bool follows_thread() const { return look_.follows_thread; }
  [[nodiscard]] float row_height() const { return font_.size + size::kTight + (look_.is_large ? size::kLine : 0); }
  /// The top and bottom of some lines, with all that is under them.
  [[nodiscard]] std::pair<float, float> stretch(std::uint32_t first, std::uint32_t last) const;

 private:
  /// Part of a line that was too long for the panel, or all of it.
  struct Code {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t indent = 0;
  };
  /// Room for one row of a working.
  struct Slot {
    std::size_t index = 0;
  };
  struct Row {
    std::uint32_t line = 0;
    std::variant<Code, Slot, LineNote> content;
  };

  [[nodiscard]] float marks_width() const;
  void choose_font(const Frame& frame, float width);
  [[nodiscard]] std::vector<std::string> working_rows(const StepWorking& working) const;
  /// Returns whether it needs more than there was.
  bool reserve_slots();
  void add_code(std::uint32_t line);
  void draw_code(const Frame& frame, std::uint32_t line, const Code& code, Rect rect, bool is_lit) const;
  void draw_slot(const Frame& frame, std::uint32_t line, Slot slot, Rect rect) const;
  void explain_name(const Frame& frame, std::uint32_t line, const Code& code, Rect rect) const;

  std::int32_t file_ = -1;
  Look look_;
  Font font_ = font::kCode;
  float number_width_ = 0;
  std::size_t columns_ = 0;
  std::vector<CodeLine> lines_;
  std::vector<Row> rows_;
  /// The first and last line that are drawn at full strength: the kernel, where it is in this file.
  std::pair<std::size_t, std::size_t> focus_;
  ThreadLines thread_;
  /// By line. They only grow, so that the code stays where it is from step to step and from thread to thread.
  std::map<std::uint32_t, std::size_t> slots_;
  bool had_twin_ = false;
  /// The recording's revision, the launch, the theme and the drawer that rows_ is for.
  std::tuple<std::uint64_t, std::uint32_t, bool, bool> key_;
};

}  // namespace wg::viz
