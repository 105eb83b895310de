// What the Map knows of one launch, whatever the moment and the selection.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "viz/model/map/map_array.h"
#include "viz/model/map/wrong_cells.h"

namespace wg::viz {

struct MapSubject {
  const Launch* launch = nullptr;
  /// The global and constant arrays that it uses: those that are only read, and then those that are written.
  std::vector<MapArray> arrays;
  /// As series_of(), if it is one of a series; else empty.
  std::vector<std::uint32_t> series;
  /// What it was worked out from.
  std::array<std::size_t, 7> stamp{};
  /// Tells it from any other that the same navigator has had.
  std::uint64_t revision = 0;
  /// The same, but it stays while only detail is added.
  std::uint64_t overview_revision = 0;

  /// The launch has a shape.
  [[nodiscard]] static MapSubject of(const Recording& recording, const Launch& launch, const WrongCells& wrong = {});
  /// A copy with the detail that has arrived since, which saves going over the overviews again. Empty if more than that
  /// has changed.
  [[nodiscard]] std::optional<MapSubject> with_new_detail(const Recording& recording, const Launch& shown) const;
  [[nodiscard]] bool is_current(const Recording& recording, const Launch& shown) const;

  /// The array on which the grid is drawn: the one named `focus`, else one on which each thread has a cell of its own.
  /// Null if there are none.
  [[nodiscard]] const MapArray* home(std::string_view focus = {}) const;
  [[nodiscard]] const MapArray* with_base(Space space, std::uint64_t base) const;
  /// The launch's first error of a kind, or null.
  [[nodiscard]] const Finding* error(const FindingKind& kind) const;
  /// The first thread that this error names.
  [[nodiscard]] std::optional<ThreadId> culprit(const FindingKind& kind) const;
  /// One that goes out of bounds or races; or one at work that shows much, such as the last before those that stop. Its
  /// block has a trace.
  [[nodiscard]] std::optional<ThreadId> telling_thread(ThreadId usual) const;
};

}  // namespace wg::viz
