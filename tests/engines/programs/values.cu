// Kernels whose arrays and variables the tests work out themselves. The argument chooses the launches.
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

struct Pair {
  int first, second;
};
struct Holder {
  int* data;
};

__constant__ int weights[4];
__device__ int total[8];
__device__ int bias;

__global__ void smooth(const int* in, int* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[y * n + x] = (in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x]) % 1000;
}

__global__ void mingle(Pair* pairs, volatile int* twice, int* one, Holder* holder) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  (i % 2 == 0 ? pairs[i / 2].first : pairs[i / 2].second) = i;
  twice[i] = 1;
  if (i % 3 == 0) twice[i] = 2;
  atomicAdd(&total[i % 8], weights[i % 4]);
  if (i == 5) *one = 1;
  __syncthreads();
  if (i == 9) *one = 2;
  holder->data[63 - i] = i;
}

__global__ void product(const int* a, const int* b, int* c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

__global__ void paint(int* image, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int shade = 3 * x + y;
  image[y * width + x] = shade;
}

__global__ void overrun(int* out) { out[threadIdx.x] = threadIdx.x + 1; }

__global__ void weigh(int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int old = data[i];
  int weighed = old * weights[i % 4] + bias;
  data[i] = weighed;
  if (i == 0 && gridDim.x < 10) printf("weighed %d\n", weighed);
}

__global__ void queue_up(int* next, int* order) {
  int ticket = atomicAdd(next, 1);
  order[ticket] = blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void depend_on_build(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef __CUDACC_DEBUG__
  out[i] = i == 3 ? 70 : i;
#else
  out[i] = i;
#endif
}

__global__ void fail_in_twin(int* out, int far) {
#ifdef __CUDACC_DEBUG__
  out[far] = 1;
  if (threadIdx.x == 1) __trap();
#endif
  out[threadIdx.x] = 5;
}

__global__ void count_turns(int* out, int turns) {
  int sum = 0;
  for (int k = 0; k < turns; ++k) sum = sum * 3 % 1001 + k;
  out[threadIdx.x] = sum;
}

template <class T = int>
T* fresh(size_t count) {
  T* data;
  cudaMalloc(&data, count * sizeof(T));
  return data;
}

/// Element i is i % 97.
int* counting(size_t count) {
  std::vector<int> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = i % 97;
  int* data = fresh(count);
  cudaMemcpy(data, values.data(), count * sizeof(int), cudaMemcpyHostToDevice);
  return data;
}

int at(const int* place) {
  int value;
  cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

int main(int, char** argv) {
  const std::string mode = argv[1];
  const int host_weights[4] = {2, 3, 5, 7}, host_bias = 100;
  cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights);
  cudaMemcpyToSymbol(bias, &host_bias, sizeof host_bias);
  if (mode == "swap") {
    int *a = counting(72 * 72), *b = counting(72 * 72);
    for (int step = 0; step < 20; ++step, std::swap(a, b)) smooth<<<dim3(5, 5), dim3(16, 16)>>>(a, b, 72);
  } else if (mode == "border") {
    int *in = counting(64), *out = fresh(64);
    for (int step = 0; step < 3; ++step) {
      if (step == 2) cudaMemset(out, 0, 8 * sizeof(int));
      smooth<<<dim3(8, 8), 1>>>(in, out, 8);
    }
    cudaMemcpy(in + 2, out + 9, 3 * sizeof(int), cudaMemcpyDeviceToDevice);
    cudaMemset2D(in + 8, 32, 0, 8, 3);
    at(out + 10);
  } else if (mode == "states") {
    const Holder host{fresh(64)};
    Holder* holder = fresh<Holder>(1);
    cudaMemcpy(holder, &host, sizeof host, cudaMemcpyHostToDevice);
    mingle<<<2, 32>>>(fresh<Pair>(32), fresh(64), fresh(1), holder);
    product<<<dim3(5, 5), dim3(16, 16)>>>(counting(6400), counting(6400), fresh(6400), 80);
    overrun<<<1, 12>>>(fresh(10));
  } else if (mode == "large") {
    paint<<<dim3(64, 48), dim3(16, 16)>>>(fresh(1024 * 768), 1024);
  } else if (mode == "steps") {
    int *data = counting(40), *next = counting(1), *out = fresh(32);
    weigh<<<5, 8>>>(data);
    queue_up<<<40, 128>>>(next, fresh(40 * 128));
    depend_on_build<<<2, 4>>>(fresh(8));
    fail_in_twin<<<1, 4>>>(out, 1 << 20);
    const int kept = at(out + 1);
    count_turns<<<1, 32>>>(out, 600);
    depend_on_build<<<400, 256>>>(fresh(400 * 256));
    weigh<<<4400, 256>>>(counting(4400 * 256));
    printf("%d %d %d\n", at(data + 39), at(next), kept);
  }
  cudaDeviceSynchronize();
}
