// The rows at the top of the Block view: the block's warps, and the selected warp's lanes over their event's picture.
#pragma once

#include <cstddef>
#include <cstdint>

#include "viz/model/block/traced_block.h"
#include "viz/model/geometry.h"
#include "viz/model/response.h"

namespace wg::viz {

/// Up to this many sectors lie on their side, as the bytes do in memory; more stand side by side.
inline constexpr std::size_t kMaxLyingSectors = 8;

struct WarpStripLayout {
  Rect title;
  Rect keys;
  CellRow warps;

  /// Cuts its room off the top of `area`.
  [[nodiscard]] static WarpStripLayout of(std::uint32_t warp_count, Rect& area);
};

/// A click selects the same lane of another warp.
[[nodiscard]] Response respond(const WarpStripLayout& layout, std::uint32_t lane, const Mouse& mouse);

enum class EventPicture {
  Sectors,  ///< Global and local requests, with their used and wasted bytes.
  Banks,    ///< Shared requests, served wavefront by wavefront.
  Phases,   ///< Shared requests whose lanes give the rows of matrices.
  Queues,   ///< Global atomics in which lanes name the same address, and are not merged.
  Box,      ///< Bulk copies, with both their ends.
  Barrier,
  Shuffle,
  Destinations,  ///< Constant requests, branches and the rest.
};

struct LanesLayout {
  CellRow lanes;
  std::uint32_t threads = kWarpSize;  ///< The lanes from this one on are idle.
  EventPicture picture = EventPicture::Destinations;
  Rect area;  ///< For the picture, below the band that the curves cross.

  [[nodiscard]] static LanesLayout of(const EventDetail& event, Dim3 block, Rect area);
};

/// A click selects a lane of `warp` that has a thread.
[[nodiscard]] Response respond(const LanesLayout& layout, std::uint32_t warp, const Mouse& mouse);

}  // namespace wg::viz
