// What each form of mbarrier does to a phase, and copies that arrive at one.
#include "arrays.h"
#include "barriers.h"

__device__ unsigned has_passed(unsigned barrier, unsigned parity) {
  unsigned result;
  asm volatile("{\n.reg .pred p;\nmbarrier.test_wait.parity.shared.b64 p, [%1], %2;\nselp.u32 %0, 1, 0, p;\n}"
               : "=r"(result)
               : "r"(barrier), "r"(parity)
               : "memory");
  return result;
}

__global__ void phases(unsigned* out) {
  __shared__ uint64_t barrier;
  const unsigned at = shared_address(&barrier);
  uint64_t state;
  init_barrier(&barrier, 5);
  out[0] = 2 * has_passed(at, 1) + has_passed(at, 0);
  asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;" : "=l"(state) : "r"(at) : "memory");
  asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(out[1]) : "l"(state));
  asm volatile("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 1;" : "=l"(state) : "r"(at) : "memory");
  asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(out[2]) : "l"(state));
  asm volatile("mbarrier.expect_tx.shared.b64 [%0], 48;" ::"r"(at) : "memory");
  asm volatile("mbarrier.arrive.b64 %0, [%1], 2;" : "=l"(state) : "l"(&barrier) : "memory");
  out[3] = has_passed(at, 0);
  asm volatile("mbarrier.complete_tx.shared.b64 [%0], 48;" ::"r"(at) : "memory");
  asm volatile("{\n.reg .pred p;\nmbarrier.try_wait.b64 p, [%1], %2, 100000;\nselp.u32 %0, 1, 0, p;\n}"
               : "=r"(out[4])
               : "l"(&barrier), "l"(state)
               : "memory");
  asm volatile("mbarrier.arrive.shared.b64 _, [%0], 3;" ::"r"(at) : "memory");
  out[5] = has_passed(at, 1);
  arrive(&barrier);
  out[6] = has_passed(at, 1);
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(at) : "memory");
  init_barrier(&barrier, 1);
  arrive(&barrier);
  out[7] = has_passed(at, 0);
}

// The first warp fetches for the second. Its copies arrive for it at one barrier, and hold the other up.
__global__ void handed_over(const int4* in, int* out) {
  __shared__ uint64_t counted, held;
  __shared__ int4 first[32], second[32];
  const int lane = threadIdx.x % 32;
  unsigned is_leader, leader;
  asm volatile("{\n.reg .pred p;\nelect.sync %1|p, 0xffffffff;\nselp.u32 %0, 1, 0, p;\n}"
               : "=r"(is_leader), "=r"(leader));
  if (threadIdx.x < 32 && is_leader) {
    init_barrier(&counted, 32);
    init_barrier(&held, 32);
  }
  __syncthreads();
  if (threadIdx.x < 32) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(first + lane)), "l"(in + lane));
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(&counted)) : "memory");
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(second + lane)), "l"(in + 32 + lane));
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(shared_address(&held)) : "memory");
    arrive(&held);
    asm volatile("cp.async.wait_all;" ::: "memory");
  } else {
    wait(&counted, 0);
    const int early = first[31 - lane].y;
    wait(&held, 0);
    out[lane] = 1000 * early + second[31 - lane].w + 1000000 * (leader + is_leader);
  }
}

int main() {
  int* out = zeros<int>(32);
  phases<<<1, 1>>>((unsigned*)out);
  show("phases", out, 8);
  handed_over<<<1, 64>>>((int4*)numbers<int>(256), out);
  show("handed_over", out, 32);
}
