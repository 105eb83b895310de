// Tells from one walk what shape an array has. All lengths are in elements.
#pragma once

#include <cstdint>
#include <optional>

#include "core/analysis/arrays/array_walks.h"
#include "core/analysis/arrays/size_arguments.h"

namespace wg {

/// From the weakest to the strongest.
enum class ShapeProof : std::uint8_t {
  /// The threads go through it in one run, which the block's own width or the arguments cut into rows.
  OneRun,
  /// Each block has a row.
  Blocks,
  /// A thread's loop goes along a row or down a column.
  Loop,
  /// Neighbouring threads are in different rows.
  Threads,
};

struct ShapeClaim {
  ShapeProof proof = ShapeProof::OneRun;
  /// From a row to the next, and from a slice to the next; 0 where there are none.
  std::int64_t row = 0;
  std::int64_t slice = 0;
  std::int64_t channels = 1;
};

class ShapeRules {
 public:
  /// The array's elements have a size. It and `sizes` must outlive this.
  ShapeRules(const Array& array, Dim3 grid, Dim3 block, const SizeArguments& sizes);

  /// Empty if the walk is as likely that of a vector.
  [[nodiscard]] std::optional<ShapeClaim> claim_of(const Walk& walk) const;
  /// Whether the array is two or more whole pieces of this length.
  [[nodiscard]] bool divides(std::int64_t length) const {
    return length > 1 && length < count_ && count_ % length == 0;
  }

 private:
  [[nodiscard]] bool is_planar() const { return grid_.volume() > grid_.x || block_.volume() > block_.x; }
  [[nodiscard]] bool is_named_width(std::int64_t row) const;
  [[nodiscard]] std::optional<ShapeClaim> across_threads(const Walk& walk, std::vector<WalkAxis> moving) const;
  [[nodiscard]] std::optional<ShapeClaim> along_loop(const Walk& walk, WalkAxis threads) const;
  [[nodiscard]] std::optional<ShapeClaim> across_blocks(const Walk& walk) const;
  [[nodiscard]] std::optional<ShapeClaim> from_one_run(const Walk& walk, WalkAxis threads) const;
  [[nodiscard]] bool has_piece_each(const Walk& walk, std::int64_t length, Dim3 weights) const;
  [[nodiscard]] std::int64_t channels_of(const Walk& walk, std::int64_t step, std::int64_t row) const;
  [[nodiscard]] std::int64_t finest_row(const Walk& walk, WalkAxis across, WalkAxis down) const;
  [[nodiscard]] std::int64_t slice_of(const Walk& walk, std::int64_t row) const;

  const Array* array_;
  Dim3 grid_;
  Dim3 block_;
  const SizeArguments* sizes_;
  std::int64_t count_;
};

}  // namespace wg
