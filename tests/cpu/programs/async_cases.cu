// Asynchronous work and clusters, rightly and wrongly used. The first argument chooses one case.
#include <mma.h>

#include <string>

#include "../../engines/programs/modern/tensor_maps.h"

__device__ void sync_cluster() { asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory"); }

__device__ bool tries(uint64_t* barrier) {
  unsigned result;
  asm volatile("{\n.reg .pred p;\nmbarrier.try_wait.parity.shared.b64 p, [%1], 0;\nselp.u32 %0, 1, 0, p;\n}"
               : "=r"(result)
               : "r"(shared_address(barrier))
               : "memory");
  return result;
}

// in[0] is 11, and in[1] is 48.
__global__ void early(const int* in) {
  __shared__ __align__(16) volatile int words[2], row[4];
  __shared__ uint64_t barrier;
  words[0] = words[1] = row[0] = -1;
  for (int i = 0; i < 2; ++i) {
    asm volatile(
        "cp.async.ca.shared.global [%0], [%1], 4;\ncp.async.commit_group;" ::"r"(shared_address((int*)words + i)),
        "l"(in + i)
        : "memory");
  }
  init_barrier(&barrier, 1);
  arrive_expecting(&barrier, 16);
  load_bulk((int*)row, in, 16, &barrier);
  printf("%d %d %d,", words[0], words[1], row[0]);
  asm volatile("cp.async.wait_group 1;" ::: "memory");
  printf("%d %d %d,", words[0], words[1], row[0]);
  wait(&barrier, 0);
  printf("%d %d %d,", words[0], words[1], row[0]);
}

__global__ void fetch(const int* in, int arrivals, int expected, int bytes, int to, int* out) {
  __shared__ __align__(16) int row[64];
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0 && arrivals > 0) init_barrier(&barrier, arrivals);
  __syncthreads();
  if (threadIdx.x == 0) {
    arrive_expecting(&barrier, expected);
    load_bulk(row + to, in, bytes, &barrier);
  }
  while (!tries(&barrier)) __nanosleep(20);
  out[threadIdx.x] = row[threadIdx.x];
}

__global__ void gives_up() {
  __shared__ uint64_t barrier;
  init_barrier(&barrier, 1);
  int failures = 0;
  for (; !tries(&barrier); ++failures) {
    if (failures == 99) arrive(&barrier);
  }
  printf("%d,", failures);
}

// Whichever side of the branch comes first in the code waits for the other.
__global__ void within_a_warp(int* out) {
  __shared__ uint64_t first, second;
  if (threadIdx.x == 0) init_barrier(&first, 31), init_barrier(&second, 1);
  __syncwarp();
  if (threadIdx.x == 0) {
    wait(&first, 0);
    arrive(&second);
  } else {
    arrive(&first);
    wait(&second, 0);
  }
  out[threadIdx.x] = 1;
}

__global__ void one_lane_waits(int* out) {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) init_barrier(&barrier, 1);
  __syncthreads();
  if (threadIdx.x == 0) wait(&barrier, 0);
  if (threadIdx.x == 32) arrive(&barrier);
  out[threadIdx.x] = 1;
}

__global__ void half_a_warp(float* out) {
  using namespace nvcuda::wmma;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 1);
  if (threadIdx.x < 16) store_matrix_sync(out, sums, 16, mem_row_major);
  __syncthreads();
}

__global__ void __cluster_dims__(2) peek(int rank, int index, bool stays, int* out) {
  __shared__ int words[8];
  words[0] = 0;
  sync_cluster();
  if (blockIdx.x == 0) {
    for (int turn = 0; turn < 2000; ++turn) __nanosleep(1);
    *out = static_cast<int*>(__cluster_map_shared_rank(words, rank))[index];
  }
  if (stays) sync_cluster();
}

// Only the first block has a barrier.
__global__ void __cluster_dims__(2) one_sided(const int* in, bool arrives) {
  __shared__ __align__(16) int row[4];
  __shared__ uint64_t barrier;
  if (blockIdx.x == 0) init_barrier(&barrier, 1);
  sync_cluster();
  if (blockIdx.x == 0) {
    if (arrives) {
      asm volatile(
          "mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(shared_address(__cluster_map_shared_rank(&barrier, 1))));
    }
    arrive_expecting(&barrier, 16);
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 16, [%2], "
        "3;" ::"r"(shared_address(row)),
        "l"(in), "r"(shared_address(&barrier))
        : "memory");
    wait(&barrier, 0);
  }
  sync_cluster();
  printf("%d,", row[blockIdx.x]);
}

__global__ void __cluster_dims__(2) split() {
  if (threadIdx.x < 32) sync_cluster();
  __syncthreads();
}

__global__ void __cluster_dims__(1, 2) pairs(int* out) {
  __shared__ int word;
  const int block = blockIdx.y * gridDim.x + blockIdx.x;
  word = block;
  sync_cluster();
  const int theirs = *static_cast<int*>(__cluster_map_shared_rank(&word, __clusterRelativeBlockRank() ^ 1));
  out[block] = theirs;
  sync_cluster();
}

__global__ void move_box(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to, int y) {
  __shared__ __align__(128) int tile[4][8];
  __shared__ uint64_t barrier;
  if (threadIdx.x != 3) return;
  init_barrier(&barrier, 1);
  fence_for_copies();
  arrive_expecting(&barrier, sizeof tile);
  load_box(tile, &from, 4, y, &barrier);
  wait(&barrier, 0);
  store_box(&to, 12, 0, tile);
  finish_bulk_stores();
}

__global__ void sample(cudaTextureObject_t texture, int* out) {
  if (threadIdx.x < 40) out[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x);
}

int main(int, char** arguments) {
  const std::string what = arguments[1];
  int *in = numbers<int>(16 * 16), *out = zeros<int>(16 * 16);
  const auto map = [](int* array, unsigned rows) {
    return map_of({CU_TENSOR_MAP_DATA_TYPE_INT32, array, {16, rows}, {64}, {8, 4}});
  };
  if (what == "early") early<<<1, 1>>>(in);
  if (what == "fetch") fetch<<<1, 64>>>(in, 1, 256, 256, 0, out);
  if (what == "arrivals") fetch<<<200, 64>>>(in, 3, 256, 256, 0, out);
  if (what == "too few bytes") fetch<<<1, 64>>>(in, 1, 256, 64, 0, out);
  if (what == "too many bytes") fetch<<<1, 64>>>(in, 1, 64, 256, 0, out);
  if (what == "no barrier") fetch<<<1, 64>>>(in, 0, 256, 256, 0, out);
  if (what == "global overrun") fetch<<<1, 64>>>(in + 200, 1, 256, 256, 0, out);
  if (what == "shared overrun") fetch<<<1, 64>>>(in, 1, 256, 256, 4, out);
  if (what == "misaligned") fetch<<<1, 64>>>(in + 1, 1, 256, 256, 0, out);
  if (what == "gives up") gives_up<<<1, 1>>>();
  if (what == "lanes") within_a_warp<<<1, 32>>>(out), one_lane_waits<<<1, 64>>>(out);
  if (what == "half a warp") half_a_warp<<<1, 32>>>((float*)out);
  if (what == "exited") peek<<<2, 1>>>(1, 0, false, out);
  if (what == "no rank") peek<<<2, 1>>>(2, 0, true, out);
  if (what == "remote overrun") peek<<<2, 1>>>(1, 8, true, out);
  if (what == "one-sided") one_sided<<<2, 1>>>(in, false);
  if (what == "no remote barrier") one_sided<<<2, 1>>>(in, true);
  if (what == "split") split<<<2, 64>>>();
  if (what == "pairs") pairs<<<dim3(16, 16), 1>>>(out);
  if (what == "box") move_box<<<1, 32>>>(map(in, 16), map(out, 16), 2);
  if (what == "large map") move_box<<<1, 32>>>(map(in, 32), map(out, 16), 14);
  if (what == "no map") move_box<<<1, 32>>>(CUtensorMap{}, map(out, 16), 0);
  if (what == "texture") {
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {in, cudaCreateChannelDesc<int>(), 256};
    const cudaTextureDesc sampling{};
    cudaTextureObject_t texture;
    check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    sample<<<1, 64>>>(texture, out);
  }
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
