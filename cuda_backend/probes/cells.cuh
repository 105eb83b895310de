// The device's part of the cells pass: it notes who reads and writes the cells of some windows, and copies them out.
#pragma once

#include "cuda_backend/probes/cells.h"
#include "cuda_backend/probes/tools.cuh"

namespace wg::probes {

struct GlobalCells {
  static WG_INLINE void add(uint64_t* place, uint64_t amount) { probes::add(place, amount); }
  static WG_INLINE void raise(uint64_t* place, uint64_t value) { WG_REDUCE("max.u64", place, "l"(value)); }
  static WG_INLINE void set_bits(uint32_t* place, uint32_t bits) { WG_REDUCE("or.b32", place, "r"(bits)); }

  static WG_INLINE void store(uint64_t* place, uint64_t value) {
    asm volatile("st.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(place)), "l"(value) : "memory");
  }

  /// As fresh_byte().
  static WG_INLINE uint32_t load(const uint32_t* place) {
    uint32_t word;
    asm volatile("ld.global.L1::no_allocate.u32 %0, [%1];"
                 : "=r"(word)
                 : "l"(__cvta_generic_to_global(place))
                 : "memory");
    return word;
  }
};

/// For a general probe. `region` is Control::region_count for constant memory, and a suppressed access has no `used`
/// bytes.
WG_PROBE void warpglass_use_cells(uint32_t bits, uint32_t lanes, uint32_t region, uint64_t address, uint32_t used) {
  const Site site{0, bits};
  // Neighbours at one address go as one, since the GPU takes atomics on a word in turn.
  const bool is_first = (__shfl_sync(lanes, address, lane_before(lanes)) != address) | leads(lanes);
  const uint32_t later_firsts = __ballot_sync(lanes, is_first) & ~lanes_below() << 1;
  const uint32_t peers = lanes & ~lanes_below() & ((later_firsts & -later_firsts) - 1);
  if (is_first && used != 0) {
    const CellAccess access{site.kind(), address,         site.bytes(),
                            used,        bits_set(peers), 1 + block_index() * block_threads() + thread_index()};
    const uint32_t* firsts = WG_SETTING(first_jobs) + region;
#pragma unroll 1
    for (uint32_t job = __ldg(firsts); job < __ldg(firsts + 1); ++job)
      note_access<GlobalCells>(WG_SETTING(cell_jobs)[job], access);
  }
  __syncwarp(lanes);
}

extern "C" __global__ void warpglass_read_cells(const CellReading reading) {
  const CellJob& job = reading.jobs[blockIdx.y];
  const uint32_t cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell < job.count) read_cell(job, cell, reading.is_after);
}

}  // namespace wg::probes
