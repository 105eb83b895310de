// Jumps, calls, locks, cooperative groups, printf and the heap. It is also built with -G, and must print the same.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "forms.h"

namespace cg = cooperative_groups;

__global__ void jumps() {
  const U t = threadIdx.x;
  U value = t;
  for (U i = 0; i < 2; ++i) {
    asm volatile(
        "{ .reg .pred p; list: .branchtargets zero, one, two; brx.idx %1, list;\n"
        "zero: add.u32 %0, %0, 100; one: shl.b32 %0, %0, 1; bra done;\n"
        "two: setp.lt.u32 p, %0, 300; @p mad.lo.u32 %0, %0, 3, 1; @p bra two; done: }"
        : "+r"(value) : "r"((t + i) % 3));
  }
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, 9; @p exit; @!p bra done; trap; done: }" ::"r"(t));
  // A loop with two ways in.
  if (t % 2) goto middle;
  while (value < 5000) {
    value += t + 1;
  middle:
    value *= 2;
  }
  results[t] = value;
}

struct Big { double d; char letters[11]; short s; };

__device__ __noinline__ U fibonacci(U n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ bool is_odd(U n);
__device__ __noinline__ bool is_even(U n) { return n == 0 || !is_odd(n) || !is_even(n - 1); }
__device__ __noinline__ bool is_odd(U n) { return n % 2; }
__device__ __noinline__ Big changed(Big big, U at, signed char by) {
  big.letters[at % 11] += by;
  big.d *= by;
  return big;
}
__device__ __noinline__ U nested(U depth, U* above) {
  U own[3] = {depth, *above, 7};
  own[depth % 3] += 5;
  return depth == 0 ? own[1] : nested(depth - 1, own + depth % 3) + own[(depth + 1) % 3];
}

struct Shape {
  __device__ virtual U area(U side) const = 0;
};
struct Square : Shape {
  __device__ U area(U side) const override { return side * side; }
};
struct Triangle : Shape {
  __device__ U area(U side) const override { return side * side / 2; }
};
__device__ U (*const kFunctions[])(U) = {fibonacci, scramble};

__global__ void calls() {
  U t = threadIdx.x;
  const Big big = changed({1.5, "abcdefghij", -4}, t, -3);
  const Square square;
  const Triangle triangle;
  const Shape* shapes[] = {&square, &triangle};
  const W all[] = {fibonacci(t % 12), is_even(t % 6), W(big.d * big.s) + big.letters[t * 5 % 11], nested(t % 5, &t),
                   shapes[t % 2]->area(t), kFunctions[t % 2](t % 9)};
  for (U i = 0; i < 6; ++i) results[64 * i + t] = all[i];
}

__device__ int global_lock;

// Every thread takes each lock in turn, in the way that hangs if a warp's lanes cannot wait for each other.
__global__ void locks() {
  __shared__ int lock;
  __shared__ volatile U count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {}
  count = count + threadIdx.x;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  while (atomicCAS(&global_lock, 0, 1) != 0) {}
  __threadfence();
  *(volatile W*)results = *(volatile W*)results + count;
  __threadfence();
  atomicExch(&global_lock, 0);
}

// Each thread waits for the one after it.
__global__ void relay() {
  __shared__ volatile U turn;
  if (threadIdx.x == 0) turn = blockDim.x - 1;
  __syncthreads();
  while (turn != threadIdx.x) {}
  results[threadIdx.x] = ((volatile W*)results)[threadIdx.x + 1] * 3 + 1;
  __threadfence_block();
  turn = threadIdx.x - 1;
}

// The first warp must get to do its atomic while the others keep busy, and all blocks wait for the last.
__global__ void busy_waits() {
  __shared__ volatile int stop;
  if (threadIdx.x == 0) stop = 0;
  __syncthreads();
  U x = threadIdx.x;
  if (threadIdx.x == 0) stop = atomicAdd(results, 1) + 1;
  while (threadIdx.x >= 32 && !stop) {
    for (U i = 0; i < 300 + threadIdx.x / 32 * 37; ++i) x = x * x + i;
  }
  while (!__syncthreads_and(*(volatile W*)results == gridDim.x)) {}
  if (x == 0x12345677) results[2] = 0;
}

__global__ void groups() {
  const cg::thread_block block = cg::this_thread_block();
  const U t = block.thread_rank();
  const auto eight = cg::tiled_partition<8>(block);
  const auto two_warps = cg::tiled_partition<64>(block);
  results[t] = cg::reduce(eight, t, cg::plus<U>()) + 1000 * eight.shfl_up(t, 2) + 1000000 * eight.ballot(t % 3 == 0);
  results[128 + t] = cg::inclusive_scan(cg::tiled_partition<32>(block), t);
  results[256 + t] = cg::reduce(two_warps, scramble(t), cg::greater<U>());
  block.sync();
  const auto labelled = cg::labeled_partition(cg::tiled_partition<32>(block), t % 5);
  results[384 + t] = labelled.size() * 100 + labelled.thread_rank() + 10000 * cg::reduce(labelled, t, cg::plus<U>());
}

__global__ void whole_grid() {
  const cg::grid_group grid = cg::this_grid();
  W value = grid.thread_rank();
  for (U round = 0; round < 3; ++round) {
    results[grid.thread_rank()] = value;
    grid.sync();
    value = 3 * value + results[(grid.thread_rank() + 3333) % grid.size()];
    grid.sync();
  }
}

__global__ void heap() {
  U* own = new U[threadIdx.x + 1];
  for (U i = 0; i <= threadIdx.x; ++i) own[i] = i * i;
  results[blockIdx.x * 40 + threadIdx.x] = own[threadIdx.x / 2] + (malloc(size_t(1) << 30) == nullptr) + W(own) % 16;
  delete[] own;
}

__global__ void prints(const char* nothing) {
  char letters[] = "local";
  letters[threadIdx.x] = 'L';
  int count = printf("%d|%5i|%-5u|%05x|%#X|%o|%+d|%c|%%|%hd\n", -1, 42, 7u, 0xbeefu, 0xabu, 8, 3, 'q', short(-2));
  count += 100 * printf("%ld %lld %llu %llx\n", -5L, 1LL << 40, ~0ULL, 0xabcdef012345ULL);
  printf("%f %.2f %10.3e %g %G %a %lf|%*d|\n", 1.5f, 2.675, -12345.678, 1e-5, 1e20, 0.75, 1.0 / threadIdx.x, 6, 12);
  printf("%s %8s %-8s| %.3s %s %p %p\n", "literal", letters, "left", "precision", nothing, (void*)0x1234, (void*)nothing);
  printf("no arguments, and no end of line; ");
  printf("%d\n", count);
}

__global__ void prints_in_lane_order() { printf("%u ", threadIdx.x); }

int main() {
  RUN(heap, 2, 40);
  cudaDeviceSetLimit(cudaLimitStackSize, 8192);
  RUN(jumps, 1, 40);
  RUN(calls, 1, 50);
  RUN(locks, 3, 70);
  RUN(relay, 1, 70);
  RUN(busy_waits, 100, 96);
  RUN(groups, 1, 128);
  cudaLaunchCooperativeKernel(whole_grid, 100, 64, nullptr);
  show("whole_grid");
  RUN(prints, 1, 1, nullptr);
  RUN(prints_in_lane_order, 1, 32);
}
