// What one block's trace tells of one array: each element's accesses in order, and so its value at any moment.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/arrays/components.h"
#include "core/analysis/arrays/writers.h"
#include "core/trace/recording.h"
#include "viz/model/block/event_order.h"

namespace wg::viz {

/// A cell at one moment.
struct CellState {
  std::optional<std::uint64_t> bits;  ///< Empty where the trace does not tell.
  std::uint32_t accesses = 0;         ///< So far.
  /// The thread that wrote it last, or else read it first.
  std::optional<std::uint32_t> owner;
  bool covered = false;  ///< The block touches it at some time.
  /// Nothing has written it so far, so it has no bits.
  bool is_unwritten = false;
  /// Only other blocks write it, at a time that the trace does not tell. The bits are what the launch leaves.
  bool is_of_others = false;

  bool operator==(const CellState&) const = default;
};

/// A cell is an element, or one component of a vector or struct. Cell 0 lies at the array's origin. Each thread has its
/// own local array, and their cells follow one another.
class ArrayHistory {
 public:
  /// One lane's access to one cell.
  struct Touch {
    std::int64_t cell = 0;
    std::uint32_t rank = 0;  ///< In EventOrder::interleaved().
    std::uint16_t thread = 0;
    std::uint16_t owner = 0;
    SiteKind kind = SiteKind::Load;
    /// The cell's bytes that the lane reached, as a mask.
    std::uint8_t reached = 0;
    /// The block has written the cell by the end of this access.
    bool has_written = false;
    std::optional<std::uint64_t> before;
    std::optional<std::uint64_t> after;
  };

  /// The array's place in a launch, whose Cells tell what the trace does not.
  struct InLaunch {
    const Launch* launch;
    std::size_t index;
  };

  /// The launch must outlive this.
  ArrayHistory(const Kernel& kernel, const Array& array, Dim3 block, const BlockTrace& trace, const EventOrder& order,
               std::optional<InLaunch> in_launch = std::nullopt);

  [[nodiscard]] Component component() const { return component_; }
  /// The members of a struct may differ in their types.
  [[nodiscard]] Component component_at(std::int64_t cell) const;
  /// Its cell has all the channels of a colour.
  [[nodiscard]] bool is_pixel() const { return is_pixel_; }
  [[nodiscard]] std::int64_t first_cell() const { return first_cell_; }
  [[nodiscard]] std::int64_t cell_count() const { return cell_count_; }
  /// More than 1 for vectors, structs and channels.
  [[nodiscard]] std::int64_t cells_per_element() const { return cells_per_element_; }
  /// 0 unless the array is local.
  [[nodiscard]] std::int64_t cells_per_thread() const { return cells_per_thread_; }
  [[nodiscard]] std::int64_t cell_of(std::uint64_t address, std::uint32_t thread) const;
  [[nodiscard]] std::uint64_t address_of(std::int64_t cell) const;

  /// Those that the block touches, in order.
  [[nodiscard]] const std::vector<std::int64_t>& cells() const { return cells_; }
  /// By time.
  [[nodiscard]] std::span<const Touch> touches_of(std::int64_t cell) const;
  /// For a walk over rising cells, which seldom needs a search. `place` starts at 0, and keeps where the walk is.
  [[nodiscard]] std::span<const Touch> touches_of(std::int64_t cell, std::size_t& place) const;
  /// Once `begun` events of the block have begun.
  [[nodiscard]] CellState state_of(std::int64_t cell, std::size_t begun) const {
    return state_after(cell, touches_of(cell), begun);
  }
  [[nodiscard]] CellState state_after(std::int64_t cell, std::span<const Touch> touches, std::size_t begun) const;

  /// Of any one cell, over the whole trace.
  [[nodiscard]] std::size_t most_accesses() const { return most_accesses_; }

 private:
  void choose_cells(const Site& site, const Array& array);
  void add_kept(CellState& state, std::int64_t cell) const;
  void add_touches(const Site& site, std::uint32_t rank, std::uint32_t thread, std::uint64_t address,
                   std::span<const std::uint32_t> words);
  void follow_cell(std::span<Touch> touches, const Kernel& kernel, const BlockTrace& trace, const EventOrder& order);

  Space space_;
  std::uint64_t origin_;
  std::uint64_t block_;
  std::optional<InLaunch> in_launch_;
  /// While fewer events than this have begun, the trace has every write to shared and local memory.
  std::size_t sees_writes_until_ = 0;
  Component component_;
  /// By the cell's place in its element. Empty if all are alike.
  std::vector<Component> members_;
  bool is_pixel_ = false;
  std::int64_t first_cell_ = 0;
  std::int64_t cell_count_ = 0;
  std::int64_t cells_per_element_ = 1;
  std::int64_t cells_per_thread_ = 0;
  std::vector<Touch> touches_;  ///< By cell, and then by time.
  std::vector<std::int64_t> cells_;
  /// Where the touches of each of cells_ start, and where the last one's end.
  std::vector<std::size_t> firsts_{0};
  std::size_t most_accesses_ = 1;
};

}  // namespace wg::viz
