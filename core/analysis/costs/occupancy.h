// How many blocks fit on an SM, by the toolkit's calculator, and how a grid then falls into waves.
#pragma once

#include <cstdint>

#include "core/trace/events.h"

// NOLINTBEGIN(readability-identifier-naming): these are cuda_occupancy.h's.
struct cudaOccDeviceProp;
struct cudaOccDeviceState;
struct cudaOccFuncAttributes;
// NOLINTEND(readability-identifier-naming)

namespace wg {

/// For an engine, which knows every attribute of the GPU and the kernel. No block fits where the calculator does not
/// know the GPU.
[[nodiscard]] Occupancy calculate_occupancy(const cudaOccDeviceProp& gpu, const cudaOccFuncAttributes& kernel,
                                            const cudaOccDeviceState& state, int threads,
                                            std::size_t dynamic_shared_bytes);

struct BlockNeeds {
  std::uint32_t threads = 0;
  std::uint32_t registers = 0;     ///< Of one thread.
  std::uint64_t shared_bytes = 0;  ///< Static and dynamic.
  /// The percentage of the SM's shared memory that the kernel prefers to have; -1 for no preference.
  int carveout = -1;

  bool operator==(const BlockNeeds&) const = default;
};

[[nodiscard]] BlockNeeds needs_of(const Device& device, const LaunchBegin& begin);

/// For a kernel that is allowed all the shared memory that a block can have.
[[nodiscard]] Occupancy occupancy_on(const Device& device, const BlockNeeds& needs);

/// The part of the SM's warp slots that resident blocks fill, from 0 to 1.
[[nodiscard]] double warp_share(const Device& device, const Occupancy& occupancy, std::uint64_t threads);

/// A grid, were all its blocks to take equally long.
struct Waves {
  std::uint64_t blocks_each = 0;  ///< What all SMs hold together.
  std::uint64_t count = 0;        ///< 0 if no block fits.
  std::uint64_t last_blocks = 0;
};

[[nodiscard]] Waves waves_of(const Device& device, const Occupancy& occupancy, std::uint64_t blocks);

}  // namespace wg
