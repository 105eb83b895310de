// What beginners write, right and wrong, at the size of a blackboard.
#include <vector>

__global__ void slope(const int* a, int* d, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) d[i] = a[i] - a[i - 1];
}

__global__ void one_too_far(int* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) v[i] = 40 + i;
}

__global__ void padded_sum(const int* in, int* parts, int n) {
  extern __shared__ int s[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int h = blockDim.x / 2; h > 0; h /= 2) {
    if (t < h) s[t] += s[t + h];
    __syncthreads();
  }
  if (t == 0) parts[blockIdx.x] = s[0];
}

__global__ void odd_sum(const int* in, int* out) {
  __shared__ int s[6];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  for (int h = 3; h > 0; h /= 2) {
    if (t < h) s[t] += s[t + h];
    __syncthreads();
  }
  if (t == 0) *out = s[0];
}

__global__ void total(const int* in, int* sum) { *sum += in[blockIdx.x * blockDim.x + threadIdx.x]; }

__global__ void flip(int* v) {
  __shared__ int s[64];
  s[threadIdx.x] = v[threadIdx.x];
  v[threadIdx.x] = s[63 - threadIdx.x];
}

__global__ void reverse(int* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n / 2) return;
  int kept = v[i];
  v[i] = v[n - 1 - i];
  v[n - 1 - i] = kept;
}

__global__ void thirds(float* v) { v[threadIdx.x] = 100 + threadIdx.x / 3.0f; }

__global__ void chunks(int* v,
                       const int n /* of elements, not of threads */) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < 3; ++k) {
    int at = 3 * t + k;
    if (at < n) v[at] = 7;
  }
}

/// 1, 2, 3 and so on.
int* counting(int count) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = i + 1;
  int* array;
  cudaMalloc(&array, count * sizeof(int));
  cudaMemcpy(array, values.data(), count * sizeof(int), cudaMemcpyHostToDevice);
  return array;
}

int main() {
  padded_sum<<<2, 8, 32>>>(counting(14), counting(2), 14);
  odd_sum<<<1, 6>>>(counting(6), counting(1));
  reverse<<<2, 4>>>(counting(11), 11);
  thirds<<<1, 16>>>(reinterpret_cast<float*>(counting(16)));
  chunks<<<2, 3>>>(counting(16), 16);
  total<<<2, 4>>>(counting(8), counting(1));
  flip<<<1, 64>>>(counting(64));
  slope<<<3, 4>>>(counting(10), counting(10), 10);
  one_too_far<<<3, 4>>>(counting(11), 11);
  return cudaDeviceSynchronize();
}
