// Where the block being tried is drawn and dragged, and the bars of the waves that its grid makes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "viz/model/geometry.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"
#include "viz/model/sizing/sizing.h"

namespace wg::viz {

/// How much the picture of a block has room for.
struct ShapeScale {
  Dim3 threads;
  bool by_warps = false;  ///< One warp to a row, for a block of one dimension.

  [[nodiscard]] static ShapeScale fitting(const Sizing& sizing);
};

struct ShapeLayout {
  static constexpr float kHandle = 20;

  /// A row with a name on its left and a value on its right.
  struct NamedRow {
    Rect name;
    Rect value;
    Rect middle;
  };

  Dim3 block;
  ShapeScale scale;
  Rect title;

  /// One layer of the block.
  Rect field;
  std::vector<Rect> threads;   ///< Those that the limits allow, of which there are 1,024 at most.
  std::vector<Rect> too_many;  ///< The rest, as a few stretches.
  std::optional<Rect> idle_lanes;
  std::optional<Rect> beyond_any_block;
  Point corner;  ///< By which it is dragged.

  Rect stack;
  Rect stack_label;
  std::uint32_t plates = 1;
  Point stack_handle;

  NamedRow last_warp;
  /// Its scale is a square root, so that both a few KiB and more than the SM has are within reach.
  NamedRow shared;
  double most_shared_bytes = 0;
  float shared_filled = 0;

  [[nodiscard]] static ShapeLayout of(const Sizing& sizing, const Device& device, ShapeScale scale, Rect area,
                                      const ScreenMetrics& metrics);

  /// A rectangle of the field, in threads.
  [[nodiscard]] Rect cells(float column, float row, float across = 1, float down = 1) const;
  /// The block whose corner is nearest to a point, among those that a hand can hit.
  [[nodiscard]] Dim3 block_at(Point point) const;
};

/// Dragging changes x and y in the field of threads, z in the stack beside it, and shared memory in the bar below.
[[nodiscard]] Response respond(const ShapeLayout& layout, const Mouse& mouse);

struct WavesLayout {
  Rect title;
  CellRow bars;  ///< Of the last waves.
  Rect words;

  [[nodiscard]] static WavesLayout of(std::uint64_t waves, Rect area);
};

[[nodiscard]] Response respond(const WavesLayout& layout, Dim3 grid, const Mouse& mouse);

}  // namespace wg::viz
