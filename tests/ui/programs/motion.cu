// Small kernels that move data. Each launch is one picture of the Map; the tests know them by their kernels' names.
#include <vector>

__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float as[4][4];
  __shared__ float bs[4][4];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * 4 + ty, col = blockIdx.x * 4 + tx;
  float sum = 0;
  for (int t = 0; t < n; t += 4) {
    as[ty][tx] = a[row * n + t + tx];
    bs[ty][tx] = b[(t + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 4; ++k)
      sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

__global__ void halves(const int* in, int* out) {
  extern __shared__ int s[];
  int t = threadIdx.x;
  s[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride)
      s[t] += s[t + stride];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void scan(const int* in, int* out) {
  __shared__ int s[8];
  int t = threadIdx.x;
  s[t] = in[t];
  for (int d = 1; d < 8; d *= 2) {
    __syncthreads();
    int left = t >= d ? s[t - d] : 0;
    __syncthreads();
    if (t >= d) s[t] += left;
  }
  out[t] = s[t];
}

__global__ void lost(int* count) {
  count[0] = count[0] + 1;
}

__constant__ float weights[5] = {1, 2, 3, 2, 1};

__global__ void smooth(const float* in, float* out, int n) {
  __shared__ float tile[8 + 4];
  int t = threadIdx.x, i = blockIdx.x * 8 + t;
  tile[t + 2] = in[i];
  if (t < 2) {
    tile[t] = i >= 2 ? in[i - 2] : 0;
    tile[t + 10] = i + 8 < n ? in[i + 8] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 5; ++k)
    sum += weights[k] * tile[t + k];
  out[i] = sum;
}

__global__ void two_buffers(const int* in, int* out) {
  __shared__ int s[2 * 8];
  int t = threadIdx.x, to = 0;
  s[t] = in[t];
  __syncthreads();
  for (int d = 1; d < 8; d *= 2) {
    to = 8 - to;
    s[to + t] = s[8 - to + t] + (t >= d ? s[8 - to + t - d] : 0);
    __syncthreads();
  }
  out[t] = s[to + t];
}

__global__ void sweeps(const int* in, int* out) {
  __shared__ int s[8];
  int t = threadIdx.x, offset = 1;
  s[2 * t] = in[2 * t];
  s[2 * t + 1] = in[2 * t + 1];
  for (int d = 4; d > 0; d /= 2, offset *= 2) {
    __syncthreads();
    if (t < d) s[offset * (2 * t + 2) - 1] += s[offset * (2 * t + 1) - 1];
  }
  if (t == 0) s[7] = 0;
  for (int d = 1; d < 8; d *= 2) {
    offset /= 2;
    __syncthreads();
    if (t < d) {
      int left = offset * (2 * t + 1) - 1, right = left + offset;
      int kept = s[left];
      s[left] = s[right];
      s[right] += kept;
    }
  }
  __syncthreads();
  out[2 * t] = s[2 * t];
  out[2 * t + 1] = s[2 * t + 1];
}

__global__ void bitonic(int* keys) {
  __shared__ int s[8];
  int t = threadIdx.x;
  s[t] = keys[t];
  __syncthreads();
  for (int k = 2; k <= 8; k *= 2) {
    for (int j = k / 2; j > 0; j /= 2) {
      int other = t ^ j;
      if (other > t && (s[t] > s[other]) == ((t & k) == 0)) {
        int kept = s[t];
        s[t] = s[other];
        s[other] = kept;
      }
      __syncthreads();
    }
  }
  keys[t] = s[t];
}

__global__ void in_place(int* x) {
  int t = threadIdx.x;
  for (int stride = 1; stride < 16; stride *= 2) {
    if (t % stride == 0)
      x[2 * t] += x[2 * t + stride];
    __syncthreads();
  }
}

__global__ void shuffled(const float* in, float* out) {
  __shared__ float s[64];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  if (t >= 32) return;
  float sum = s[t] + s[t + 32];
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, d);
  if (t == 0) out[0] = sum;
}

__global__ void gaps(int* out) {
  __shared__ int s[6];
  int t = threadIdx.x;
  s[t] = 10 + t;
  __syncthreads();
  out[t] = s[t + 1];
}

__global__ void last_word(int* flag) {
  flag[0] = 10 + blockIdx.x;
}

__global__ void too_early(int* out) {
  __shared__ int word;
  if (threadIdx.x == 0) word = 3;
  __syncthreads();
  if (threadIdx.x == 32) word = 8;
  if (threadIdx.x == 0) out[0] = word;
}

__global__ void turned(const int* in, int* out) {
  __shared__ int tile[4][5];
  int tx = threadIdx.x, ty = threadIdx.y;
  tile[ty][tx] = in[(blockIdx.y * 4 + ty) * 8 + blockIdx.x * 4 + tx];
  __syncthreads();
  out[(blockIdx.x * 4 + ty) * 8 + blockIdx.y * 4 + tx] = tile[tx][ty];
}

__global__ void dot(const float* a, const float* b, float* out) {
  __shared__ float s[8];
  int t = threadIdx.x;
  float sum = 0;
  for (int i = t; i < 16; i += 8)
    sum += a[i] * b[i];
  s[t] = sum;
  for (int d = 4; d > 0; d /= 2) {
    __syncthreads();
    if (t < d) s[t] += s[t + d];
  }
  if (t == 0) out[0] = s[0];
}

__global__ void no_barrier(const int* in, int* out) {
  __shared__ int s[128];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  for (int d = 64; d > 0; d /= 2)
    if (t < d) s[t] += s[t + d];
  if (t == 0) out[0] = s[0];
}

__global__ void warp_sum(const int* in, int* out) {
  int sum = in[threadIdx.x];
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, d);
  if (threadIdx.x == 0) out[0] = sum;
}

__global__ void tally(const int* in, int* bins) {
  __shared__ int own[4];
  int t = threadIdx.x;
  if (t < 4) own[t] = 0;
  __syncthreads();
  atomicAdd(&own[in[blockIdx.x * 16 + t] % 4], 1);
  __syncthreads();
  if (t < 4) atomicAdd(&bins[t], own[t]);
}

__global__ void largest(const int* in, int* out) {
  __shared__ int s[8];
  int t = threadIdx.x;
  s[t] = in[t];
  for (int d = 4; d > 0; d /= 2) {
    __syncthreads();
    if (t < d && s[t + d] > s[t]) s[t] = s[t + d];
  }
  if (t == 0) out[0] = s[0];
}

template <typename Number>
Number* filled(int count, int step, int range) {
  std::vector<Number> host(count);
  for (int i = 0; i < count; ++i) host[i] = i * step % range;
  Number* device;
  cudaMalloc(&device, count * sizeof(Number));
  cudaMemcpy(device, host.data(), count * sizeof(Number), cudaMemcpyHostToDevice);
  return device;
}

template <typename Number>
Number* empty(int count) {
  Number* device;
  cudaMalloc(&device, count * sizeof(Number));
  return device;
}

int main() {
  product<<<dim3(2, 2), dim3(4, 4)>>>(filled<float>(64, 3, 5), filled<float>(64, 2, 7), empty<float>(64), 8);
  halves<<<2, 8, 8 * sizeof(int)>>>(filled<int>(16, 5, 9), empty<int>(2));
  scan<<<1, 8>>>(filled<int>(8, 5, 9), empty<int>(8));
  lost<<<1, 2>>>(filled<int>(1, 0, 1));
  smooth<<<3, 8>>>(filled<float>(24, 4, 7), empty<float>(24), 24);
  two_buffers<<<1, 8>>>(filled<int>(8, 5, 9), empty<int>(8));
  sweeps<<<1, 4>>>(filled<int>(8, 5, 9), empty<int>(8));
  bitonic<<<1, 8>>>(filled<int>(8, 5, 9));
  in_place<<<1, 8>>>(filled<int>(16, 5, 9));
  shuffled<<<1, 64>>>(filled<float>(64, 1, 3), empty<float>(1));
  gaps<<<1, 4>>>(empty<int>(4));
  last_word<<<2, 1>>>(empty<int>(1));
  too_early<<<1, 64>>>(empty<int>(1));
  halves<<<1, 1024, 1024 * sizeof(int)>>>(filled<int>(1024, 1, 3), empty<int>(1));
  turned<<<dim3(2, 2), dim3(4, 4)>>>(filled<int>(64, 1, 64), empty<int>(64));
  dot<<<1, 8>>>(filled<float>(16, 1, 8), filled<float>(16, 2, 7), empty<float>(1));
  no_barrier<<<1, 128>>>(filled<int>(128, 3, 5), empty<int>(1));
  warp_sum<<<1, 32>>>(filled<int>(32, 1, 3), empty<int>(1));
  tally<<<2, 16>>>(filled<int>(32, 5, 9), filled<int>(4, 0, 1));
  largest<<<1, 8>>>(filled<int>(8, 5, 9), empty<int>(1));
  cudaDeviceSynchronize();
}
