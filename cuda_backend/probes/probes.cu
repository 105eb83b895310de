// The functions that instrumented kernels call. This is compiled to PTX, which the instrumenter appends to each module.
//
// A probe is called by all the lanes that reach its site (`present`), whatever their guard, and they leave it together.
// So the instruction after it runs with the same lanes as it would have without it.
//
// No probe may use an atomic that returns a value, or a volatile or otherwise strong load. ptxas takes those for
// possible spin loops and adds a YIELD, after which the branches of the user's kernel no longer rejoin.
#include "cuda_backend/probes/compare.cuh"
#include "cuda_backend/probes/copies.cuh"
#include "cuda_backend/probes/edges.cuh"
#include "cuda_backend/probes/general.cuh"
#include "cuda_backend/probes/inlined.cuh"
#include "cuda_backend/probes/quick.cuh"
#include "cuda_backend/probes/schedule.cuh"
#include "cuda_backend/probes/twin.cuh"

namespace wg::probes {

WG_INLINE bool told_to_stop() { return fresh_byte(WG_SETTING(stop_flags) + sm_id() % kMaxShards) != 0; }

WG_INLINE uint32_t own_place() {
  const bool closely = WG_SETTING(mark_use) != MarkUse::Writes || traced_place() != WG_SETTING(traced_count);
  const auto entry = static_cast<uint32_t>(block_index() >> WG_SETTING(footprint_shift));
  return entry << place::kEntryShift | (closely ? place::kClosely : 0) | own_shard();
}

/// Comes at the start of every function but the kernel.
WG_PROBE uint32_t warpglass_place() { return own_place(); }

/// Comes at the start of the kernel.
WG_PROBE uint32_t warpglass_enter() {
  const uint32_t present = __activemask();
  const bool stop = told_to_stop();
  const uint32_t place = own_place();
  add_if(!stop & counting() & is_first_thread(), shard_of(place) + WG_SETTING(started_word), 1);
  __syncwarp(present);
  exit_if(stop | ((WG_SETTING(runs_traced_only) != 0) & ((place & place::kClosely) == 0)));
  return place;
}

/// Comes before a backward branch, now and then.
WG_PROBE void warpglass_loop(uint64_t position) {
  const uint32_t present = __activemask();
  const bool stop = told_to_stop();
  if (stop) WG_SETTING(status)->stopped_in_loop = position;
  __syncwarp(present);
  exit_if(stop);
}

WG_PROBE void warpglass_variable(uint32_t index, uint64_t address) {
  // Each lane has a word of its own. ptxas takes a load from one address to give all lanes one value, and would not
  // rejoin them after the branch; but another warp's store can come between the halves of a 64-bit load.
  uint64_t& known = WG_SETTING(variables)[index * 32 + lane_id()];
  if (known == 0) known = address + 1;
}

/// Stands in for vprintf.
WG_PROBE int warpglass_print(uint64_t /*format*/, uint64_t /*arguments*/) { return 0; }

/// Keeps the GPU busy while the host queues a kernel between two events, so that they time the kernel and not the host.
extern "C" __global__ void warpglass_hold(uint64_t duration_ns) {
  const uint64_t start = now_ns();
  while (now_ns() - start < duration_ns) {
  }
}

}  // namespace wg::probes
