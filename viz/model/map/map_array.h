// One of a launch's arrays, as the Map draws it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/arrays/kept_cells.h"
#include "core/analysis/placement/placement.h"

namespace wg::viz {

/// A window of an array, in the array's own rows and columns.
struct Patch {
  KeptCells cells;
  Spot first;
  Spot step{1, 1, 1};
  Spot count;

  /// Empty if the window is no lattice of that shape.
  [[nodiscard]] static std::optional<Patch> of(const KeptCells& cells, const Geometry& geometry);

  /// A sample stands for the cells up to the next.
  [[nodiscard]] SpotBox box() const {
    return {first, first + Spot{count.x * step.x, count.y * step.y, count.z * step.z}};
  }
  [[nodiscard]] std::int64_t cells_per_sample() const { return step.x * step.y * step.z; }
  [[nodiscard]] Spot spot_of(std::uint64_t index) const;
  /// Of the sample that stands for a cell in the box.
  [[nodiscard]] std::uint64_t index_of(Spot spot) const;
};

struct Sample {
  const Patch* patch = nullptr;
  std::uint64_t index = 0;
};

/// What makes a cell stand out, the worst last. A cell that is Kept has a value and a thread, which leaves it alone, as
/// on a stencil's border.
enum class CellMark : std::uint8_t { None, Kept, WrittenTwice, Unread, Skipped, Contested, Wrong };
inline constexpr std::size_t kCellMarks = 7;

/// Of the first patch.
struct CellCensus {
  std::uint64_t cells = 0;
  std::uint64_t written = 0;
  std::uint32_t most_reads = 0;
  std::array<std::uint64_t, kCellMarks> marks{};
  /// The indices of the cells that have a mark.
  std::vector<std::uint32_t> marked;
  /// Nothing reads any of what the launch wrote, so no cell stands out for it.
  bool is_all_unread = false;

  [[nodiscard]] std::uint64_t count(CellMark mark) const { return marks[static_cast<std::size_t>(mark)]; }
};

struct MapArray {
  /// In the launch's arrays.
  std::uint32_t index = 0;
  Array array;
  Geometry geometry;
  std::vector<Field> fields;
  bool is_read = false;
  bool is_written = false;
  /// A race has been found on it.
  bool is_raced = false;
  /// The recording holds no whole arrays, so the patches have only what its traces show.
  bool is_from_traces = false;
  /// The coarsest first.
  std::vector<Patch> patches;
  /// Of a sampled array: what the traces add between the samples.
  std::vector<Patch> traced;
  std::optional<Placement> placement;
  CellCensus census;
  /// As unread_cells(), for the first patch.
  std::vector<bool> unread;
  /// What the cells that an exercise has found wrong should hold.
  std::map<Spot, std::string> wanted;

  [[nodiscard]] SpotBox box() const { return {{}, geometry.size}; }
  [[nodiscard]] bool is_sampled() const { return !patches.empty() && patches.front().cells_per_sample() > 1; }
  /// The closest that there is.
  [[nodiscard]] std::optional<Sample> sample_at(Spot spot) const;
  /// In `traced`, if that has what the launch leaves there.
  [[nodiscard]] std::optional<Sample> traced_at(Spot spot) const;
  [[nodiscard]] CellMark mark_of(Sample sample, const CellFacts& facts) const;
  /// Where the rule of its placement puts a thread; the spot may be outside the array.
  [[nodiscard]] std::optional<PlacedThread> thread_at(Spot spot) const;
  [[nodiscard]] std::string index_text(Spot spot) const { return geometry.index_text(spot); }

  void take_census(const LaunchBegin& launch);
};

}  // namespace wg::viz
