// Every form of shuffle, vote, match, reduction, barrier and special register that the CPU engine decodes.
#include "forms.h"

#define KEEP                                                               \
  const U t = threadIdx.x, lane = t % 32;                                  \
  W* out = results + blockIdx.x * blockDim.x + t;                          \
  const auto keep = [&](W value) { *out = value, out += gridDim.x * blockDim.x; }

// Every distance and segment, and operands with stray bits that differ from lane to lane.
#define SHUFFLE(mode)                                                                                        \
  __global__ void shuffle_##mode() {                                                                         \
    KEEP;                                                                                                    \
    for (U i = 0; i < 1200; ++i) {                                                                           \
      const U b = i < 1000 ? i % 40 : scramble(i + t), width = 1 << i / 40 % 6;                              \
      const U c = i < 480 ? (32 - width) << 8 | (i < 240 ? 31 : 0) : scramble(i < 1000 ? i / 8 : i * t);     \
      U value, inside, alone;                                                                                \
      asm volatile("{ .reg .pred p; shfl.sync." #mode ".b32 %0|p, %3, %4, %5, -1; selp.u32 %1, 1, 0, p;"     \
                   "shfl.sync." #mode ".b32 %2, %3, 3, 31, -1; }"                                            \
                   : "=&r"(value), "=&r"(inside), "=&r"(alone) : "r"(t + 100), "r"(b), "r"(c));              \
      keep(value | inside << 8 | alone << 16);                                                               \
    }                                                                                                        \
  }
SHUFFLE(up) SHUFFLE(down) SHUFFLE(bfly) SHUFFLE(idx)

// The lanes split into two groups, each with its own mask. The last warp is not full.
#define IN_GROUPS(name, expression)                                                   \
  __global__ void name() {                                                            \
    KEEP;                                                                             \
    const U live = t < 32 ? ~0u : 0x7ffff;                                            \
    for (U i = 0; i < 60; ++i) {                                                      \
      const U split = i % 3 == 0 ? ~0u : i % 3 == 1 ? 0xffff : scramble(i);           \
      const U m = (split >> lane & 1 ? split : ~split) & live;                        \
      const U x = i < 6 ? i / 3 : i < 12 ? lane == 5 : i < 36 ? scramble(i * t) % 3 : scramble(i * t); \
      keep(expression);                                                               \
      __syncwarp(live);                                                               \
    }                                                                                 \
  }

__device__ W negated_ballot(U m, U x) {
  U result;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, !p, %2; }" : "=r"(result) : "r"(x), "r"(m));
  return result;
}

template <class T> __device__ W match_all(U m, T x) {
  int same;
  const W lanes = __match_all_sync(m, x, &same);
  return lanes << 1 | same;
}

IN_GROUPS(vote_all, __all_sync(m, x))
IN_GROUPS(vote_any, __any_sync(m, x))
IN_GROUPS(vote_uniform, __uni_sync(m, x))
IN_GROUPS(ballot, __ballot_sync(m, x) | negated_ballot(m, x) << 32)
IN_GROUPS(match_any_32, __match_any_sync(m, x))
IN_GROUPS(match_any_64, __match_any_sync(m, W(x) << 32))
IN_GROUPS(match_all_32, match_all(m, x))
IN_GROUPS(match_all_64, match_all(m, W(x) << 32))
IN_GROUPS(reduce_add, __reduce_add_sync(m, x) + __reduce_add_sync(m, int(x)))
IN_GROUPS(reduce_min, __reduce_min_sync(m, x) | W(__reduce_min_sync(m, int(x))) << 32)
IN_GROUPS(reduce_max, __reduce_max_sync(m, x) | W(__reduce_max_sync(m, int(x))) << 32)
IN_GROUPS(reduce_and, __reduce_and_sync(m, x))
IN_GROUPS(reduce_or, __reduce_or_sync(m, x))
IN_GROUPS(reduce_xor, __reduce_xor_sync(m, x))

// The two sides of a branch meet at different instructions.
__global__ void across_a_branch() {
  KEEP;
  __shared__ U tile[32];
  U value;
  if (lane % 3 == 0) {
    tile[lane] = 5 * lane;
    __syncwarp();
    value = __shfl_xor_sync(~0u, tile[31 - lane], 1);
    asm volatile("// one side");
  } else {
    tile[lane] = lane + 1000;
    __syncwarp();
    value = 2 * __shfl_xor_sync(~0u, lane, 2);
    asm volatile("// the other");
  }
  keep(value);
}

__global__ void after_exits() {
  KEEP;
  if (lane % 4 == 1 || t >= 70) return;
  keep(__ballot_sync(~0u, true));
  keep(__activemask());
  keep(__syncthreads_count(t % 2 == 0));
  keep(__syncthreads_and(lane % 4 != 1));
  keep(__syncthreads_or(t == 69) + 2 * __syncthreads_or(t == 71));
}

__global__ void named_barriers() {
  KEEP;
  __shared__ U box[32];
  for (U round = 0; round < 3; ++round) {
    if (t < 32) {
      box[lane] = round * 100 + lane;
      asm volatile("bar.arrive 1, 64; barrier.sync 2, 64;" ::: "memory");
    } else if (t < 64) {
      asm volatile("barrier.sync.aligned %0, %1;" ::"r"(blockDim.x / 128), "r"(blockDim.x / 2) : "memory");
      keep(((volatile U*)box)[31 - lane]);
      asm volatile("barrier.arrive 2, 64;" ::: "memory");
    } else {
      U count;
      asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 80; barrier.cta.red.popc.u32 %0, 15, 64, !p; }" : "=r"(count) : "r"(t + round));
      keep(count);
    }
  }
}

#define SPECIAL(name) { U value; asm volatile("mov.u32 %0, " name ";" : "=r"(value)); hash = hash * 31 + value; }
#define AXES(name) SPECIAL(name ".x") SPECIAL(name ".y") SPECIAL(name ".z")

__global__ void special_registers() {
  W hash = 0;
  AXES("%%tid") AXES("%%ntid") AXES("%%ctaid") AXES("%%nctaid") SPECIAL("%%laneid") SPECIAL("WARP_SZ") SPECIAL("%%nwarpid")
  SPECIAL("%%lanemask_eq") SPECIAL("%%lanemask_lt") SPECIAL("%%lanemask_le") SPECIAL("%%lanemask_gt") SPECIAL("%%lanemask_ge")
  SPECIAL("%%dynamic_smem_size")
  const W block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  results[((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = hash;
}

// These differ from run to run on a GPU, so only what must hold of them is kept.
__global__ void places_and_clocks() {
  KEEP;
  U sm, sms, warp, low;
  W before, after, launch;
  asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid; mov.u32 %2, %%warpid;" : "=r"(sm), "=r"(sms), "=r"(warp));
  asm volatile("mov.u64 %0, %%globaltimer; mov.u32 %1, %%globaltimer_lo; mov.u64 %2, %%gridid;" : "=l"(before), "=r"(low), "=l"(launch));
  const long long start = clock64();
  const U short_start = clock();
  while (clock64() - start < 1000) {}
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(after));
  keep((sm < sms) + 2 * (warp < 64) + 4 * (after >= before) + 8 * (U(clock()) - short_start > 500) + 16 * (low - U(before) < 1u << 31) + 32 * (launch > 0));
}

int main() {
  RUN(shuffle_up, 1, 32);
  RUN(shuffle_down, 1, 32);
  RUN(shuffle_bfly, 1, 32);
  RUN(shuffle_idx, 1, 32);
  RUN(vote_all, 1, 51);
  RUN(vote_any, 1, 51);
  RUN(vote_uniform, 1, 51);
  RUN(ballot, 1, 51);
  RUN(match_any_32, 1, 51);
  RUN(match_any_64, 1, 51);
  RUN(match_all_32, 1, 51);
  RUN(match_all_64, 1, 51);
  RUN(reduce_add, 1, 51);
  RUN(reduce_min, 1, 51);
  RUN(reduce_max, 1, 51);
  RUN(reduce_and, 1, 51);
  RUN(reduce_or, 1, 51);
  RUN(reduce_xor, 1, 51);
  RUN(across_a_branch, 1, 32);
  RUN(after_exits, 2, 128);
  RUN(named_barriers, 2, 128);
  special_registers<<<dim3(2, 3, 4), dim3(5, 6, 7), 384>>>();
  show("special_registers");
  RUN(places_and_clocks, 3, 64);
}
