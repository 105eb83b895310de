// Compares a trial's output with that of the program's own launch, where both lie.
#pragma once

#include "cuda_backend/probes/differences.h"

namespace wg::probes {

__device__ __forceinline__ void add_to(std::uint64_t& total, std::uint64_t amount) {
  if (amount != 0) atomicAdd(reinterpret_cast<unsigned long long*>(&total), amount);
}

/// Doubles that are not negative order as their bits do.
template <class T>
__device__ __forceinline__ void raise_to(T& most, T value) {
  unsigned long long bits;
  memcpy(&bits, &value, sizeof bits);
  if (bits != 0) atomicMax(reinterpret_cast<unsigned long long*>(&most), bits);
}

extern "C" __global__ void warpglass_compare(const Comparison job) {
  const ElementLayout layout = job.layout;
  const std::uint64_t first = blockIdx.x * layout.per_part;
  const std::uint64_t end = first + layout.per_part < layout.count ? first + layout.per_part : layout.count;
  DifferenceSums sums;
#pragma unroll 1
  for (std::uint64_t index = first + threadIdx.x; index < end; index += blockDim.x)
    sums.add(layout, index, job.expected.at(index, layout.bytes), job.actual.at(index, layout.bytes));

  DifferenceSums& part = job.parts[blockIdx.x];
  __builtin_assume(__isGlobal(&part));
  add_to(part.changed, sums.changed);
  add_to(part.missing, sums.missing);
  add_to(part.extra, sums.extra);
  add_to(part.written, sums.written);
  if (sums.magnitudes != 0) atomicAdd(&part.magnitudes, sums.magnitudes);
  raise_to(part.first_inverted, sums.first_inverted);
  raise_to(part.worst_gap, sums.worst_gap);
  raise_to(part.worst_share, sums.worst_share);
}

}  // namespace wg::probes
