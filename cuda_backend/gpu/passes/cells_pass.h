// The cells pass: what windows of arrays hold before and after a launch, and who reads and writes each cell.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/engine/launch/executor.h"
#include "cuda_backend/gpu/passes/access_guard.h"

namespace wg::engine::gpu {

/// A window of an array that the guard knows, or of a __constant__ variable.
struct PlacedWindow {
  CellWindow window;
  Space space = Space::Global;
  /// The array's: as accesses have it, and in global memory.
  std::uint64_t base = 0;
  std::uint64_t global_base = 0;
};

/// One replay. The states say only what the probes have seen. Empty if the replay was stopped.
[[nodiscard]] std::optional<std::vector<CellResult>> run_cells_pass(KernelRunner& runner, AccessGuard& guard,
                                                                    std::span<const PlacedWindow> windows);

}  // namespace wg::engine::gpu
