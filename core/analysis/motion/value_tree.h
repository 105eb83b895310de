// A block's reduction, scan or sort as rows of values, each made from some in the rows above.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/motion/block_flow.h"

namespace wg {

struct TreeNode {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  /// None for a value that was there before the launch, or for a cell that nothing has written.
  std::uint32_t thread = kNoIndex;
  std::uint32_t round = 0;
  /// None for a register.
  std::uint32_t slot = kNoIndex;
  Component type;
  std::optional<std::uint64_t> bits;
  std::vector<std::uint32_t> inputs;
  /// It is its first input, which the thread has compared with the second.
  bool is_choice = false;
  bool is_unwritten = false;
  /// In a reduction: no result depends on it.
  bool is_spare = false;
  bool is_result = false;
};

/// What parts a row from the one above.
enum class RowBreak : std::uint8_t { Start, Barrier, None, Shuffle };

struct TreeRow {
  RowBreak after = RowBreak::Start;
  std::uint32_t barriers = 0;
  std::uint32_t first_round = 0;
  /// None for registers.
  std::uint32_t array = kNoIndex;
  /// Rows with the same number show the same cells. The halves of a double buffer have two.
  std::uint32_t buffer = 0;
  /// By column. At most one for each.
  std::vector<std::uint32_t> nodes;
  /// Those that work in it, in order.
  std::vector<std::uint32_t> threads;
};

enum class TreeKind : std::uint8_t { Reduction, Scan, Sort, Other };

struct ValueTree {
  TreeKind kind = TreeKind::Other;
  std::vector<TreeRow> rows;
  std::vector<TreeNode> nodes;
  std::uint32_t columns = 0;
  /// How many values go in, how many a reduction leaves, and how many rows that takes.
  std::uint32_t values = 0;
  std::uint32_t results = 0;
  std::uint32_t steps = 0;
  /// In a reduction: values other than 0 that stand ready beside those, and are in no result.
  std::uint32_t lost = 0;

  /// Empty unless values pass from thread to thread, or cell to cell, in two steps or more. Empty too where a race
  /// has made threads read other values than the rows would show.
  [[nodiscard]] static std::optional<ValueTree> of(const BlockFlow& flow);

  /// Null if the row does not write the column.
  [[nodiscard]] const TreeNode* node_at(std::uint32_t row, std::uint32_t column) const;
  /// That one, or else what the cell still holds from a row above.
  [[nodiscard]] const TreeNode* held_at(std::uint32_t row, std::uint32_t column) const;
};

}  // namespace wg
