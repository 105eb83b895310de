// The Race picture: a card for each order, with the two threads on either side of the cell that they race for.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/analysis/motion/race_orders.h"
#include "core/explain/headline.h"
#include "viz/model/response.h"

namespace wg::viz {

struct RaceRow {
  /// The cell after the move, and the thread's part beside it. The first row is the start, and has no move.
  Rect cell;
  std::string value;
  bool is_unwritten = false;
  const RaceMove* move = nullptr;
  Rect deed;
  /// "reads 0", and "line 5".
  std::string words;
  std::string place;
};

struct RaceCard {
  Rect card;
  Rect title_row;
  std::string title;
  /// Whether this order was recorded or is worked out.
  std::string source;
  bool is_recorded = false;
  /// The first thread, the cell and the second thread.
  std::array<Rect, 3> heads;
  std::vector<RaceRow> rows;
  Rect result_row;
  std::string result;
  bool is_known = false;
};

struct RaceLayout {
  std::array<RaceCard, 2> cards;
  std::string cell_name;
  /// "thread 3", and "of block 1" if the blocks differ.
  std::array<std::array<std::string, 2>, 2> parties;

  /// It refers to the race.
  [[nodiscard]] static RaceLayout of(const RaceOrders& race, const Launch& launch, Rect area);
};

[[nodiscard]] Headline race_headline(const RaceOrders& race, const Launch& launch);
/// Why a value is missing, or else what is left out.
[[nodiscard]] std::string race_remark(const RaceOrders& race);

/// The launch's races that have two orders to show.
[[nodiscard]] std::vector<const Finding*> races_to_show(const Kernel& kernel, const Launch& launch);

/// A click on a thread's side selects it.
[[nodiscard]] Response respond(const RaceLayout& layout, const RaceOrders& race, const Launch& launch,
                               const Mouse& mouse);

}  // namespace wg::viz
