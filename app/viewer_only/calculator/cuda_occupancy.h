// Stands in for the toolkit's header where there is none, as far as occupancy_on() uses it. A test holds the two equal.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <optional>

// NOLINTBEGIN(readability-identifier-naming): the names are the toolkit's.
enum { CUDA_OCC_SUCCESS, CUDA_OCC_ERROR_INVALID_INPUT };
enum { OCC_LIMIT_WARPS = 1, OCC_LIMIT_REGISTERS = 2, OCC_LIMIT_SHARED_MEMORY = 4, OCC_LIMIT_BLOCKS = 8 };
enum { FUNC_SHMEM_LIMIT_OPTIN = 1 };

struct cudaOccDeviceProp {
  int computeMajor = 0, computeMinor = 0, warpSize = 0, numSms = 0;
  int maxThreadsPerMultiprocessor = 0, maxThreadsPerBlock = 0, regsPerMultiprocessor = 0, regsPerBlock = 0;
  std::size_t sharedMemPerMultiprocessor = 0, reservedSharedMemPerBlock = 0, sharedMemPerBlockOptin = 0,
              sharedMemPerBlock = 0;
};

struct cudaOccFuncAttributes {
  int maxThreadsPerBlock = 0, numRegs = 0, shmemLimitConfig = 0, numBlockBarriers = 0;
  std::size_t maxDynamicSharedSizeBytes = 0;
};

struct cudaOccDeviceState {
  int carveoutConfig = -1;
};

struct cudaOccResult {
  int activeBlocksPerMultiprocessor = 0, allocatedRegistersPerBlock = 0;
  unsigned limitingFactors = 0;
  std::size_t allocatedSharedMemPerBlock = 0;
};

namespace wg::calculator {

struct Generation {
  int capability;  ///< Such as 90.
  int blocks_per_sm;
  std::size_t most_shared_kib;
};

inline constexpr std::array<Generation, 13> kGenerations{{{75, 16, 64},
                                                          {80, 32, 164},
                                                          {86, 16, 100},
                                                          {87, 16, 164},
                                                          {88, 16, 100},
                                                          {89, 24, 100},
                                                          {90, 32, 228},
                                                          {100, 32, 228},
                                                          {101, 24, 228},
                                                          {103, 32, 228},
                                                          {110, 24, 228},
                                                          {120, 24, 100},
                                                          {121, 24, 100}}};

inline const Generation* generation_of(const cudaOccDeviceProp& gpu) {
  const auto found = std::ranges::find(kGenerations, 10 * gpu.computeMajor + gpu.computeMinor, &Generation::capability);
  return found == kGenerations.end() ? nullptr : &*found;
}

/// The smallest share of the SM's on-chip memory that can be set aside and holds `bytes`.
inline std::optional<std::size_t> carveout_for(const cudaOccDeviceProp& gpu, std::size_t bytes) {
  const Generation* generation = generation_of(gpu);
  for (const std::size_t kib : {0, 8, 16, 32, 64, 100, 132, 164, 196, 228}) {
    if (generation == nullptr || kib > generation->most_shared_kib) break;
    if (kib << 10 >= bytes && (gpu.computeMajor >= 8 || kib >= 32)) return kib << 10;
  }
  return std::nullopt;
}

template <class Number>
constexpr Number rounded_up(Number number, Number unit) {
  return (number + unit - 1) / unit * unit;
}

}  // namespace wg::calculator

inline int cudaOccSMemPerMultiprocessor(std::size_t* bytes, const cudaOccDeviceProp* gpu,
                                        const cudaOccDeviceState* state) {
  const int percent = state->carveoutConfig == -1 ? 100 : state->carveoutConfig;
  const auto size = wg::calculator::carveout_for(*gpu, percent * gpu->sharedMemPerMultiprocessor / 100);
  *bytes = size.value_or(0);
  return size && percent >= 0 && percent <= 100 ? CUDA_OCC_SUCCESS : CUDA_OCC_ERROR_INVALID_INPUT;
}

inline int cudaOccMaxActiveBlocksPerMultiprocessor(cudaOccResult* result, const cudaOccDeviceProp* gpu,
                                                   const cudaOccFuncAttributes* kernel, const cudaOccDeviceState* state,
                                                   int threads, std::size_t shared_bytes) {
  using namespace wg::calculator;
  constexpr int kSchedulers = 4;
  constexpr int kRegisterUnit = 256;
  constexpr int kMostThreadRegisters = 256;
  std::size_t preferred = 0;
  if (std::min({threads, gpu->maxThreadsPerBlock, gpu->regsPerBlock, gpu->numSms}) <= 0 ||
      gpu->sharedMemPerMultiprocessor == 0 ||
      cudaOccSMemPerMultiprocessor(&preferred, gpu, state) != CUDA_OCC_SUCCESS) {
    return CUDA_OCC_ERROR_INVALID_INPUT;
  }
  const int warps = rounded_up(threads, gpu->warpSize) / gpu->warpSize;
  const int by_warps = threads > gpu->maxThreadsPerBlock ? 0 : gpu->maxThreadsPerMultiprocessor / gpu->warpSize / warps;

  // Each scheduler has a quarter of the registers, and holds whole warps.
  const int warp_registers = rounded_up(kernel->numRegs * gpu->warpSize, kRegisterUnit);
  int by_registers = INT_MAX;
  if (warp_registers > 0)
    by_registers = gpu->regsPerMultiprocessor / kSchedulers / warp_registers * kSchedulers / warps;
  if (kernel->numRegs > kMostThreadRegisters) by_registers = 0;

  const std::size_t taken =
      rounded_up<std::size_t>(shared_bytes + gpu->reservedSharedMemPerBlock, gpu->computeMajor >= 8 ? 128 : 256);
  int by_shared = INT_MAX;
  if (taken > 0) by_shared = static_cast<int>(std::max(preferred, carveout_for(*gpu, taken).value_or(0)) / taken);
  if (taken > gpu->sharedMemPerMultiprocessor) by_shared = 0;

  const int by_blocks = generation_of(*gpu)->blocks_per_sm;
  const int blocks = std::min({by_warps, by_registers, by_shared, by_blocks});
  *result = {blocks, warp_registers * warps, 0, taken};
  for (const auto& [limit, factor] : {std::pair{by_warps, OCC_LIMIT_WARPS},
                                      {by_registers, OCC_LIMIT_REGISTERS},
                                      {by_shared, OCC_LIMIT_SHARED_MEMORY},
                                      {by_blocks, OCC_LIMIT_BLOCKS}}) {
    if (limit == blocks) result->limitingFactors |= factor;
  }
  return CUDA_OCC_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
