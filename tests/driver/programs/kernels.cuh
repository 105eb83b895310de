// The kernels of the scenarios. The fake driver runs the script of each one's name, from fake/scripts.cpp.
#pragma once

__device__ int digits;

/// Gives each element one more decimal digit, so that the result spells out which launches it has had, in their order.
__global__ void append(int* data, int count, int digit) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] = data[i] * 10 + digit;
}

__global__ void append_to_variable(int digit) { digits = digits * 10 + digit; }

/// The second store goes where no argument points.
__global__ void append_through(int* direct, int* const* table, int digit) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  direct[i] = direct[i] * 10 + digit;
  int* far = *table;
  far[i] = far[i] * 10 + digit;
}

__global__ void append_to_surface(cudaSurfaceObject_t surface, int digit) {
  surf1Dwrite(surf1Dread<int>(surface, threadIdx.x * 4) * 10 + digit, surface, threadIdx.x * 4);
}

__global__ void gather(const int* in, int* out, int stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride];
}

/// Its output depends on the launch's shape.
__global__ void number(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }

__global__ void meet(int* out, int block) {
  if (blockIdx.x == block) __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] *= 10;
}

__global__ void repeat(volatile int* out, int turns) {
  int turn = 0;
#pragma unroll 1
  do {
    out[threadIdx.x] = turn;
  } while (++turn < turns);
}
