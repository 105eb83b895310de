// The probes that only the clone of a twin calls.
#pragma once

#include "cuda_backend/probes/general.cuh"

namespace wg::probes {

/// Returns as trace().
WG_PROBE uint64_t warpglass_mark(uint32_t site, uint32_t present, uint32_t guard) {
  const uint32_t lanes = __ballot_sync(present, guard != 0);
  const uint64_t result = guard != 0 ? trace({site, 0}, Space::Local, lanes, 0, 0) : 0;
  __syncwarp(present);
  return result;
}

/// The address to use for the __device__ variable that the twin has at `own`.
WG_PROBE uint64_t warpglass_linked(uint64_t own) {
  const VariableLink* links = WG_SETTING(links);
  uint64_t used = own;
#pragma unroll 1
  for (uint32_t index = 0; index < WG_SETTING(link_count); ++index) {
    if (__ldg(&links[index].own) == own) used = __ldg(&links[index].used);
  }
  return used;
}

/// The kernel's stack reaches at least up to `top`, which is the same in all threads.
WG_PROBE void warpglass_stack_top(uint64_t top) {
  const uint32_t present = __activemask();
  WG_REDUCE_IF(leads(present), "max.u32", &WG_SETTING(status)->stack_top, "r"(static_cast<uint32_t>(top)));
  __syncwarp(present);
}

WG_INLINE void leave_if(bool condition, TwinTrouble trouble) {
  const uint32_t present = __activemask();
  if (condition) WG_SETTING(status)->twin_trouble = trouble;
  __syncwarp(present);
  exit_if(condition);
}

/// The bytes from a function's stack pointer to the top.
WG_PROBE uint64_t warpglass_stack_below_top(uint64_t pointer) {
  const uint32_t bytes = WG_SETTING(status)->stack_top - static_cast<uint32_t>(pointer);
  leave_if(WG_SETTING(stack_bytes) != 0 && bytes > WG_SETTING(stack_bytes), TwinTrouble::StackTooDeep);
  return bytes;
}

/// Stands in for a call through a pointer that leads to none of the twin's functions.
WG_PROBE void warpglass_astray() { leave_if(true, TwinTrouble::UnknownFunction); }

}  // namespace wg::probes
