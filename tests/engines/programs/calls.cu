// Generic addresses, recursion and virtual calls.
#include <cstdio>
#include <new>

__constant__ int constants[32];

__device__ __noinline__ int read(const int* from, int index) { return from[index]; }

__global__ void every_space(const int* in, int* out, int one) {
  __shared__ int tile[32];
  int mine[32];
  tile[threadIdx.x] = 100;
#pragma unroll 1
  for (int i = 0; i < 32; ++i) mine[i] = 1000 * one;
  __syncwarp();
  const int quarter = threadIdx.x / 8 * one;
  const int* from = quarter == 0 ? in : quarter == 1 ? tile : quarter == 2 ? mine : constants;
  out[threadIdx.x] = read(from, threadIdx.x);
}

__device__ __noinline__ int sum_to(const int* in, int last) { return last < 0 ? 0 : 2 * sum_to(in, last - 1) % 1000 + in[last]; }

__global__ void recursive(const int* in, int* out) { out[threadIdx.x] = sum_to(in, 9); }

struct Reader {
  __device__ virtual int get(const int* in) const { return in[threadIdx.x]; }
};

struct Strider : Reader {
  __device__ int get(const int* in) const override { return in[8 * threadIdx.x]; }
};

__global__ void make(Reader* reader, bool strided) {
  if (strided) new (reader) Strider;
  else new (reader) Reader;
}

__global__ void use(const Reader* reader, const int* in, int* out) { out[threadIdx.x] = reader->get(in); }

__device__ __noinline__ int reversed(const int* in) {
  __shared__ int stage[32];
  stage[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  return stage[31 - threadIdx.x];
}

__device__ int (*method)(const int*) = reversed;

__global__ void through_pointer(const int* in, int* out) { out[threadIdx.x] = method(in); }

void show(const int* out) {
  int values[32];
  cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
  printf("%d %d %d %d\n", values[1], values[9], values[17], values[25]);
}

int main() {
  int numbers[256];
  for (int i = 0; i < 256; ++i) numbers[i] = i;
  int *in, *out;
  Reader* reader;
  cudaMalloc(&in, sizeof numbers);
  cudaMalloc(&out, 32 * sizeof(int));
  cudaMalloc(&reader, sizeof(Strider));
  cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(constants, numbers + 200, 32 * sizeof(int));
  every_space<<<1, 32>>>(in, out, 1);
  show(out);
  recursive<<<1, 32>>>(in, out);
  show(out);
  make<<<1, 1>>>(reader, true);
  use<<<1, 32>>>(reader, in, out);
  show(out);
  through_pointer<<<1, 32>>>(in, out);
  show(out);
}
