// The Tree picture: a row of values for each step, and arrows from those that were read to the one that was written.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/motion/value_tree.h"
#include "viz/model/map/map_cursor.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct TreeCell {
  Rect rect;
  /// What it holds: this row's own node, or one from above that stays as it is.
  const TreeNode* node = nullptr;
  bool is_written = false;
  /// The selected thread writes or reads it.
  bool is_own = false;
  /// Empty where there is no room.
  std::string label;
};

struct TreeArrow {
  Point from;
  Point to;
  bool is_own = false;
  /// It leads to no result, or is the side of a comparison that was not taken.
  bool is_faint = false;
  /// It belongs to the current round, and so is still growing.
  bool is_current = false;
};

struct TreeRowLayout {
  std::uint32_t row = 0;
  bool is_reached = false;
  bool is_registers = false;
  Space space = Space::Shared;
  Rect band;
  Rect caption;
  /// "s", and "4 of 8 threads".
  std::string name;
  std::string workers;
  /// All the block's threads from left to right, and the runs of them that work. Empty where there is no room.
  Rect threads;
  std::vector<Rect> working;
  /// Empty unless a barrier comes before the row.
  Rect barrier;
  std::vector<TreeCell> cells;
};

/// The part of a large tree that is in sight.
struct TreeSight {
  /// Only the columns around the selected thread's, with their numbers.
  bool is_close = false;
  /// Where there are too many rows: the first one at the launch's end.
  std::uint32_t first_row = 0;
};

struct TreeLayout {
  std::vector<TreeRowLayout> rows;
  std::vector<TreeArrow> arrows;
  std::vector<std::pair<Rect, std::string>> indices;
  /// Beside a reduction's result, where its cell is too small for it.
  std::optional<std::pair<Rect, std::string>> result;
  Rect legend;
  Font font{Face::Mono, 0};
  float arrow_width = 1;
  /// Whether a close view would show more; and how many nodes there are for each that has its arrows.
  bool is_crowded = false;
  std::uint32_t thinning = 1;

  /// It refers to the tree.
  [[nodiscard]] static TreeLayout of(const ValueTree& tree, const BlockFlow& flow, StepMoment moment,
                                     std::uint32_t thread, TreeSight sight, Rect area, const ScreenMetrics& metrics);
};

[[nodiscard]] Response respond(const TreeLayout& layout, const ValueTree& tree, const BlockFlow& flow,
                               const LaunchBegin& launch, const Mouse& mouse);

}  // namespace wg::viz
