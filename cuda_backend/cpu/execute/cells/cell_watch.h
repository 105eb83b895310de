// Follows a run of a launch for the Cells of some windows.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/cpu/execute/cells/window_uses.h"
#include "cuda_backend/cpu/execute/observer.h"
#include "cuda_backend/cpu/execute/state.h"

namespace wg::engine::cpu {

class CellWatch final : public LaunchObserver {
 public:
  /// Memory is as before the run. `launch` must outlive this. A window of memory that is gone is left out.
  CellWatch(const LaunchState& launch, std::span<const Array> arrays, std::span<const CellRequest> requests);
  CellWatch(const CellWatch&) = delete;
  CellWatch& operator=(const CellWatch&) = delete;

  [[nodiscard]] std::unique_ptr<BlockObserver> for_block(BlockState& block) override;

  /// Once, while memory is as the run has left it. Empty unless it has followed all of these windows.
  [[nodiscard]] std::optional<std::vector<CellResult>> take(std::span<const Array> arrays,
                                                            std::span<const CellRequest> requests);

 private:
  class OfBlock;

  struct Watched {
    Space space = Space::None;
    std::uint64_t base = 0;
    CellWindow window;
    std::vector<std::uint8_t> before;
    WindowUses uses;
  };

  /// Those in one region of global memory, or in constant memory.
  using Windows = std::vector<WindowUses*>;

  /// A run of lanes that loads several times, each `step` bytes further on.
  struct Sweep {
    const Windows* windows = nullptr;
    LaneRun run;
    std::int64_t step = 0;
    std::uint32_t turns = 1;

    auto operator<=>(const Sweep&) const = default;
  };

  /// Where the array's bytes really are; null if the window is not all there.
  [[nodiscard]] const std::byte* data_of(Space space, std::uint64_t base, const CellWindow& window) const;
  [[nodiscard]] CellResult result_of(Watched& watched, const std::byte* data) const;
  void add(const Sweep& sweep);
  static void count_reads(const Sweep& sweep, std::uint64_t times);
  void count_long_sweeps();

  const LaunchState& launch_;
  std::deque<Watched> watched_;
  /// By the region's base.
  std::map<std::uint64_t, Windows> global_;
  Windows constant_;
  /// How often each was made. Many warps of a matrix product go down the same column, which is then counted once.
  std::map<Sweep, std::uint64_t> long_sweeps_;
};

}  // namespace wg::engine::cpu
