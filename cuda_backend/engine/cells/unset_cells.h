// The cells that earlier launches have passed over. UnwrittenMemory takes an allocation to be written up to its highest
// written byte, which would turn an image's untouched border into values at the next launch.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cuda_backend/engine/launch/executor.h"

namespace wg::engine {

/// In doubt it forgets, so that a cell counts as set. Arrays are known by their bases.
class UnsetCells {
 public:
  /// Before each launch of the program's own whose cells may be kept.
  void begin_launch(std::uint32_t launch);
  /// Takes kSetBefore from the cells that nothing had written before the launch.
  void refine(std::uint64_t base, const CellWindow& window, CellResult& cells) const;

  /// What the launch has left in a window. It counts from the next launch on, so that trials start as this one did.
  void note(std::uint64_t base, const CellWindow& window, const CellResult& cells);
  /// The launch may have written to the array, and its cells are not known.
  void note_unseen(std::uint64_t base) { changes_[base].reset(); }
  /// All the launch's arrays have been noted. Without this call, it may have written anywhere.
  void end_launch(std::uint32_t launch) { latest_launch_ = launch; }

  void note(const HostCall& call);

 private:
  struct Left {
    CellWindow window;
    /// A change shows a write that no call has told of.
    std::vector<std::uint8_t> values;
    std::vector<std::uint8_t> states;
  };

  std::map<std::uint64_t, Left> left_;
  std::map<std::uint64_t, std::optional<Left>> changes_;
  std::uint32_t latest_launch_ = 0;
};

}  // namespace wg::engine
