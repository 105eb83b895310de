// Turns an array's marks into the edges of its marked stretches, which are far fewer.
#pragma once

#include "cuda_backend/probes/edges.h"

namespace wg::probes {

extern "C" __global__ void warpglass_edges(const EdgeSearch job) {
  auto* count = reinterpret_cast<unsigned long long*>(job.edges);
  const std::uint64_t threads = std::uint64_t{gridDim.x} * blockDim.x;
#pragma unroll 1
  for (std::uint64_t word = job.first + blockIdx.x * blockDim.x + threadIdx.x; word <= job.end; word += threads) {
#pragma unroll 1
    for (std::uint32_t bits = job.edges_in(word); bits != 0; bits &= bits - 1) {
      const std::uint64_t place = atomicAdd(count, 1);
      if (place >= job.room) return;
      job.edges[1 + place] = word * kBytesPerMark + __ffs(bits) - 1;
    }
  }
}

}  // namespace wg::probes
