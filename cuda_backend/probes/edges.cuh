// Turns an array's marks into the edges of its marked stretches, which are far fewer.
#pragma once

#include "cuda_backend/probes/edges.h"

namespace wg::probes {

/// Each thread takes one word.
extern "C" __global__ void warpglass_edges(const EdgeSearch job) {
  const std::uint64_t word = job.first + std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  std::uint32_t bits = word <= job.end ? job.edges_in(word) : 0;
  if (bits == 0) return;
  std::uint64_t place = atomicAdd(reinterpret_cast<unsigned long long*>(job.edges), __popc(bits));
  for (; bits != 0 && place < job.room; bits &= bits - 1) job.edges[++place] = word * kBytesPerMark + __ffs(bits) - 1;
}

}  // namespace wg::probes
