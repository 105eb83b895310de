// Where the parts of a finding's picture go: a card for each party, and below them the block's threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/trace/events.h"
#include "viz/model/geometry.h"
#include "viz/model/response.h"

namespace wg::viz {

struct FindingLayout {
  std::vector<Rect> cards;  ///< For the first moment, and the second if there is one.
  Rect between;             ///< Empty with one card.
  /// Below the cards: for the array where the finding reaches memory, else for the threads.
  bool reaches_memory = false;
  Rect rest;

  /// The finding must have a moment.
  [[nodiscard]] static FindingLayout of(const Kernel& kernel, const Finding& finding, Rect area);

  /// Where the curves leave the cards.
  [[nodiscard]] std::vector<Point> sources() const;
  [[nodiscard]] std::optional<std::size_t> card_at(const Mouse& mouse) const;
};

/// A click on a card goes to that moment of the finding with this index.
[[nodiscard]] Response respond(const FindingLayout& layout, std::size_t finding, const Mouse& mouse);

/// Where each party is, and below that a row of threads for each warp.
struct FindingThreadsLayout {
  std::vector<Rect> bars;  ///< One under each card.
  Rect title;
  Rect labels;
  Rect cells;
  std::uint32_t warps = 1;
  std::uint32_t label_step = 1;  ///< Every how many warps are named.

  [[nodiscard]] static FindingThreadsLayout of(std::span<const Rect> cards, Dim3 block, Rect area);

  [[nodiscard]] Rect cell(std::uint32_t warp, std::uint32_t lane) const;
};

}  // namespace wg::viz
