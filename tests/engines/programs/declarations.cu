// Arrays whose names and types only debug information has. Most kernels overrun one, so that a finding names it.
#include <cuda_fp16.h>

#include <cstdlib>

struct Dot {
  float across, down;
};
struct Body {
  Dot at;
  short marks[2];
  double mass;
};
struct Scene {
  int frame;
  float* shade;
};
struct Job {
  const Dot* in;
  int* out;
};
using Real = double;
#define SIDE 12
#define TILE(name) __shared__ float name[SIDE][SIDE]

__constant__ Scene scene;
__constant__ Real weights[2][3];
__device__ Body bodies[4];

__global__ void member(const Dot* dots, float* out) { out[threadIdx.x] = dots[threadIdx.x + 1].down; }
__global__ void through_constant() { scene.shade[threadIdx.x + 1] = 1; }
__global__ void through_argument(Job job) { job.out[threadIdx.x + 1] = job.in[threadIdx.x].across; }
__global__ void through_table(float** rows) { rows[threadIdx.x / 8][threadIdx.x % 8 + threadIdx.x / 31] = 1; }
__global__ void through_pointer(const Scene* view) { view->shade[threadIdx.x + 1] = 1; }
__global__ void unwritten(float* out) {
  TILE(pad);
  pad[threadIdx.y][threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.y * 8 + threadIdx.x] = pad[threadIdx.y + 4][threadIdx.x + 4];
}
__global__ void past_a_tile(float* out) {
  __shared__ int box[2][3][4];
  box[threadIdx.x / 12][threadIdx.x / 4 % 3][threadIdx.x % 4] = 1;
  __syncthreads();
  out[threadIdx.x] = box[1][2][threadIdx.x % 4];
}
__global__ void carved(float* out, int len) {
  extern __shared__ char arena[];
  float* gains = reinterpret_cast<float*>(arena);
  int* line = reinterpret_cast<int*>(gains + (len + 3) / 4 * 4);
  Dot* last = reinterpret_cast<Dot*>(line + blockDim.x);
  if (threadIdx.x < len) gains[threadIdx.x] = 1;
  line[threadIdx.x / 2] = threadIdx.x;
  if (threadIdx.x == 0) last->down = 2;
  __syncthreads();
  out[threadIdx.x] = gains[0] + line[0] + last->down;
}
__global__ void shifted(float* out) {
  extern __shared__ float window[];
  float* middle = window + 1;
  middle[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = middle[31 - threadIdx.x];
}
struct Scratch {
  float tile[4][8];
  int counts[32];
};
__global__ void members(float* out) {
  __shared__ Scratch scratch;
  scratch.tile[threadIdx.x / 8][threadIdx.x % 8] = 1;
  scratch.counts[threadIdx.x] = 2;
  __syncthreads();
  out[threadIdx.x] = scratch.tile[3][threadIdx.x % 8] + scratch.counts[31 - threadIdx.x];
}
template <int kCount>
__global__ void locals(float* out, int which) {
  int first[kCount] = {};
  float second[kCount] = {};
  double grid[3][kCount] = {};
  for (int i = 0; i < which; ++i) {
    first[(i + threadIdx.x) % kCount] += i;
    second[(i * threadIdx.x) % kCount] += i;
    grid[i % 3][threadIdx.x % kCount] += i;
  }
  out[threadIdx.x] = first[which] + second[which] + grid[which % 3][which];
}
__global__ void typed(__half* halves, Real* reals) {
  halves[threadIdx.x] = __float2half(-1.5F);
  reals[threadIdx.x] = weights[1][threadIdx.x % 3] + bodies[threadIdx.x % 4].mass;
}

template <class T = float>
T* zeros(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

template <class T>
T* copied(const T* from, size_t count) {
  T* memory = zeros<T>(count);
  cudaMemcpy(memory, from, count * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

int main(int argc, char** argv) {
  const Scene own{1, zeros(32)};
  cudaMemcpyToSymbol(scene, &own, sizeof own);
  float* rows[4] = {zeros(8), zeros(8), zeros(8), zeros(8)};
  // A fault may end the program's use of the GPU, so each has a run of its own.
  switch (argc > 1 ? std::atoi(argv[1]) : 0) {
    case 1:
      member<<<1, 32>>>(zeros<Dot>(32), zeros(32));
      break;
    case 2:
      through_constant<<<1, 32>>>();
      break;
    case 3:
      through_argument<<<1, 32>>>({zeros<Dot>(32), zeros<int>(32)});
      break;
    case 4:
      through_table<<<1, 32>>>(copied(rows, 4));
      break;
    case 5:
      through_pointer<<<1, 32>>>(copied(&own, 1));
      break;
    case 6:
      past_a_tile<<<1, 25>>>(zeros(32));
      break;
    default:
      unwritten<<<1, dim3(8, 8)>>>(zeros(64));
      carved<<<1, 32, 12 * 4 + 32 * 4 + 8>>>(zeros(32), 10);
      shifted<<<1, 32, 34 * 4>>>(zeros(32));
      members<<<1, 32>>>(zeros(32));
      locals<10><<<1, 32>>>(zeros(32), 5);
      typed<<<1, 32>>>(zeros<__half>(32), zeros<Real>(32));
  }
  cudaDeviceSynchronize();
}
