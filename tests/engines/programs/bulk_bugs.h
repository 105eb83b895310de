// Bulk copies for the programs with faulty kernels. They are macros so that a finding names the kernel's own line.
#pragma once

#include "bugs.h"
#include "modern/barriers.h"

#define LOAD_BULK(to, from, bytes, barrier)                                                                  \
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"( \
                   shared_address(to)),                                                                      \
               "l"(from), "r"(bytes), "r"(shared_address(barrier))                                           \
               : "memory")

#define LOAD_FOR_PAIR(to, from, bytes, barrier)                                                            \
  asm volatile(                                                                                            \
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"               \
      " [%0], [%1], %2, [%3], %4;" ::"r"(shared_address(to)),                                              \
      "l"(from), "r"(bytes), "r"(shared_address(barrier)), "h"(uint16_t(3))                                \
      : "memory")

#define STORE_BULK(to, from, bytes)                                                                                 \
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "r"(shared_address(from)), \
               "r"(bytes)                                                                                           \
               : "memory")

__device__ inline void expect_bytes(uint64_t* barrier, unsigned bytes) {
  asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(bytes) : "memory");
}

/// For all threads of a block.
__device__ inline void set_up(uint64_t* barrier, unsigned count) {
  if (threadIdx.x == 0) init_barrier(barrier, count);
  fence_for_copies();
  __syncthreads();
}
