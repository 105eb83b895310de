// Where the bars of the two timelines go: the blocks on each SM, and the events of each warp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "viz/model/navigation/navigator.h"
#include "viz/model/panels/time_page.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

/// Which rows of a timeline are in sight. It follows the selection, and the wheel.
struct RowWindow {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::optional<std::uint32_t> followed;

  void update(std::uint32_t selected, std::uint32_t shown, std::uint32_t total, float wheel);
};

/// The launch must have a schedule.
struct SmTimelineLayout {
  struct Bar {
    Rect rect;
    std::uint32_t block = 0;
  };
  struct Row {
    std::uint32_t sm = 0;
    Rect label;
    Rect band;
    std::vector<Bar> bars;  ///< Slot by slot.
  };

  TimePage page;
  std::vector<Row> rows;

  /// How many SMs an area has room for.
  [[nodiscard]] static std::uint32_t rows_in(const Navigator& navigator, Rect area);
  [[nodiscard]] static SmTimelineLayout of(const Navigator& navigator, const RowWindow& window, Rect area,
                                           const ScreenMetrics& metrics);

  [[nodiscard]] std::optional<std::uint32_t> block_at(Point point) const;
};

/// A drag moves the cursor, and a double click selects a block.
[[nodiscard]] Response respond(const SmTimelineLayout& layout, const Navigator& navigator, const Mouse& mouse);

/// The block must have a trace.
struct WarpTimelineLayout {
  struct Bar {
    Rect rect;
    std::size_t event = 0;
  };
  struct Row {
    std::uint32_t warp = 0;
    Rect label;
    Rect track;
    /// But for the selected warp's and for faults, at most one to a pixel.
    std::vector<Bar> bars;
    std::optional<Rect> untraced;  ///< Where the warp ran on after its trace was capped.
  };

  TimePage page;
  std::vector<Row> rows;
  std::vector<Rect> barriers;

  [[nodiscard]] static std::uint32_t rows_in(const Navigator& navigator, Rect area);
  [[nodiscard]] static WarpTimelineLayout of(const Navigator& navigator, const RowWindow& window, Rect area,
                                             const ScreenMetrics& metrics);

  [[nodiscard]] std::optional<EventId> event_at(Point point) const;
};

/// A drag moves the cursor, and a click on a warp's name selects it.
[[nodiscard]] Response respond(const WarpTimelineLayout& layout, const Navigator& navigator, const Mouse& mouse);

}  // namespace wg::viz
