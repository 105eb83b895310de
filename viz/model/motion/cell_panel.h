// An array, or the part of it around a block's work, as a titled grid of cells.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "viz/model/geometry.h"
#include "viz/model/motion/followed_block.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct PanelCell {
  Spot spot;
  Rect rect;
  CellContent::State state = CellContent::State::Unknown;
  /// Empty where there is no room.
  std::string label;
  /// Under a cell of a single row: its index, or in shared memory how many threads use it.
  std::string footnote;
  /// Its value among those in sight, from 0 to 1.
  float shade = 1;
  /// The block is working on it.
  bool is_lit = false;
  /// A tile is taken from it, or written to it.
  bool is_framed = false;
  /// The selected thread uses it; touches it in this round; has put it into shared memory.
  bool is_own = false;
  bool is_current = false;
  bool is_brought = false;
  bool is_halo = false;
  /// In a tile, but not fetched: it stands for a value beyond an edge.
  bool is_filler = false;
  bool is_never_read = false;
  bool is_read_unwritten = false;
  /// The selected thread reads it in this round and, in a race, finds an older value. That one is its label.
  bool is_read_early = false;
};

struct CellPanel {
  std::uint32_t array = 0;
  Space space = Space::Global;
  std::string name;
  std::string note;
  /// The whole array's size, and the part that is shown.
  Spot whole;
  SpotBox window;
  bool is_line = false;
  /// The longest of its numbers.
  std::size_t letters = 1;

  Rect title;
  Rect grid;
  Point pitch;
  /// The columns of a vector's rows, or else how many slices stand side by side.
  std::int64_t across = 1;
  /// Its size is 0 where numbers do not fit.
  Font font{Face::Mono, 0};
  bool has_footnotes = false;
  /// In the order of their addresses.
  std::vector<PanelCell> cells;

  /// With no place yet. The window has at most this size, and lies around `focus`, or else around `centre`.
  [[nodiscard]] static CellPanel of(const BlockMoment& now, std::uint32_t array, Spot size, SpotBox focus, Spot centre);

  [[nodiscard]] bool is_whole() const { return window.size() == whole; }
  /// Of a cell in the window.
  [[nodiscard]] Rect rect_of(Spot spot) const;
  /// Null outside the window.
  [[nodiscard]] PanelCell* find(Spot spot);
  [[nodiscard]] const PanelCell* cell_at(Point point) const;

  /// Once it has its place: makes the cells, with what they hold.
  void fill(const BlockMoment& now);
};

/// How large cells are to be. With numbers, a cell is as much wider than high as they need.
struct CellScale {
  float pitch = 1;
  bool has_numbers = false;

  /// From the largest to the smallest.
  [[nodiscard]] static std::span<const CellScale> all();
};

/// Sets panels side by side from the top of `area`, in as many rows as they need, and returns the height that takes.
/// It is infinite if one is too wide.
float shelve(std::span<CellPanel> panels, Rect area, CellScale scale, const ScreenMetrics& metrics);

/// The strokes of a frame that runs just outside some cells of one panel, whatever their shape.
[[nodiscard]] std::vector<Rect> outline_of(std::span<const Rect> cells, float width);

/// The block's arrays in or outside shared memory that are worth a panel.
[[nodiscard]] std::vector<std::uint32_t> arrays_to_show(const BlockMoment& now, bool shared);
/// As much of a shared array as can be drawn.
[[nodiscard]] CellPanel shared_panel(const BlockMoment& now, std::uint32_t array);

/// Hovering a cell tells its story, and a click selects the thread that wrote it, or else one that reads it.
[[nodiscard]] Response respond(std::span<const CellPanel> panels, const BlockMoment& now, const Mouse& mouse);

}  // namespace wg::viz
