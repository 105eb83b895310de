// Kernels that the model was not shaped on.
#include "../../data.h"

__global__ void convolve7(const float* in, const float* mask, float* out, int side) {
  const int x = along_x(), y = along_y();
  if (x >= side || y >= side) return;
  float sum = 0;
  for (int j = -3; j <= 3; ++j) {
    for (int i = -3; i <= 3; ++i) {
      if (x + i >= 0 && x + i < side && y + j >= 0 && y + j < side)
        sum += in[(y + j) * side + x + i] * mask[(j + 3) * 7 + i + 3];
    }
  }
  out[y * side + x] = sum;
}

__global__ void add_images(const double* a, const double* b, double* c, int width, int height) {
  const int x = along_x(), y = along_y();
  if (x < width && y < height) c[y * width + x] = a[y * width + x] + b[y * width + x];
}

struct Particle {
  float x, y, z, vx, vy, vz;
};

__global__ void drift(Particle* particles, int n) {
  if (along_x() >= n) return;
  Particle& p = particles[along_x()];
  p.x += 0.1f * p.vx;
  p.y += 0.1f * p.vy;
  p.z += 0.1f * p.vz;
}

__global__ void pull(const float4* bodies, float* out, int n) {
  if (along_x() >= n) return;
  const float4 own = bodies[along_x()];
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    const float dx = bodies[k].x - own.x, dy = bodies[k].y - own.y, dz = bodies[k].z - own.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    sum += dx * inverse * inverse * inverse;
  }
  out[along_x()] = sum;
}

__global__ void laplace3(const float* in, float* out, int side) {
  const int x = along_x(), y = along_y(), z = blockIdx.z, plane = side * side, at = z * plane + y * side + x;
  if (x < 1 || y < 1 || z < 1 || x >= side - 1 || y >= side - 1 || z >= side - 1) return;
  out[at] = in[at - 1] + in[at + 1] + in[at - side] + in[at + side] + in[at - plane] + in[at + plane] - 6 * in[at];
}

__global__ void sparse_product(const int* columns, const float* values, const float* x, float* y, int each) {
  float sum = 0;
  for (int k = along_x() * each; k < (along_x() + 1) * each; ++k) sum += values[k] * x[columns[k]];
  y[along_x()] = sum;
}

__global__ void row_dots(const float* matrix, const float* x, float* y, int width) {
  const int row = along_x() / 32, lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = lane; k < width; k += 32) sum += matrix[row * width + k] * x[k];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (lane == 0) y[row] = sum;
}

__global__ void block_scan(const int* in, int* out) {
  __shared__ int sums[2][256];
  int from = 0;
  sums[0][threadIdx.x] = in[along_x()];
  for (int step = 1; step < 256; step *= 2, from ^= 1) {
    __syncthreads();
    sums[from ^ 1][threadIdx.x] = sums[from][threadIdx.x] + (threadIdx.x >= step ? sums[from][threadIdx.x - step] : 0);
  }
  out[along_x()] = sums[from][threadIdx.x];
}

__global__ void bitonic_step(int* keys, int distance, int run) {
  const int i = along_x(), other = i ^ distance;
  if (other < i) return;
  const int low = keys[i], high = keys[other];
  if ((low > high) != ((i & run) == 0)) return;
  keys[i] = high;
  keys[other] = low;
}

__global__ void gelu(const float* in, float* out) {
  const float x = in[along_x()];
  out[along_x()] = 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x)));
}

__global__ void newton(double* values, int rounds) {
  const double target = values[along_x()];
  double x = 1;
  for (int k = 0; k < rounds; ++k) x = 0.5 * (x + target / x);
  values[along_x()] = x;
}

__global__ void nearest(const float2* points, const float2* centres, int* sizes, int count) {
  const float2 point = points[along_x()];
  float least = 1e30f;
  int best = 0;
  for (int k = 0; k < count; ++k) {
    const float dx = point.x - centres[k].x, dy = point.y - centres[k].y;
    if (dx * dx + dy * dy >= least) continue;
    least = dx * dx + dy * dy;
    best = k;
  }
  atomicAdd(&sizes[best], 1);
}

__global__ void search(const int* sorted, const int* keys, int* out, int n) {
  const int key = keys[along_x()];
  int low = 0;
  for (int half = n / 2; half > 0; half /= 2) low += sorted[low + half] <= key ? half : 0;
  out[along_x()] = low;
}

__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float left[32][32], right[32][32];
  float sum = 0;
  for (int first = 0; first < n; first += 32) {
    left[threadIdx.y][threadIdx.x] = a[along_y() * n + first + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + along_x()];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[along_y() * n + along_x()] = sum;
}

__global__ void collatz(int* out) {
  int steps = 0;
  for (unsigned long long x = along_x() + 1; x != 1; ++steps) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
  out[along_x()] = steps;
}

__global__ void shrink(const float* in, float* out, int side) {
  const int x = along_x(), y = along_y(), at = 4 * y * side + 2 * x;
  if (x < side && y < side) out[y * side + x] = in[at] + in[at + 1] + in[at + 2 * side] + in[at + 2 * side + 1];
}

int main() {
  constexpr int kM = 1 << 20;
  float *a = reals(16 * kM), *b = reals(16 * kM), *c = reals(kM);
  int *keys = picks(4 * kM, kM / 4), *out = zeros<int>(4 * kM);
  convolve7<<<dim3(64, 64), dim3(16, 16)>>>(c, reals(49), b, 1024);
  add_images<<<dim3(125, 125), dim3(16, 16)>>>(reals<double>(4000000), reals<double>(4000000), zeros<double>(4000000),
                                               2000, 2000);
  drift<<<2 * kM / 256, 256>>>(reinterpret_cast<Particle*>(reals(12 * kM)), 2 * kM);
  pull<<<32, 256>>>(reinterpret_cast<float4*>(reals(4 * 8192)), b, 8192);
  shrink<<<dim3(128, 128), dim3(16, 16)>>>(a, b, 2048);
  laplace3<<<dim3(7, 28, 224), dim3(32, 8)>>>(a, b, 224);
  sparse_product<<<1024, 256>>>(keys, a, reals(kM / 4), b, 16);
  row_dots<<<512, 256>>>(a, reals(4096), b, 4096);
  block_scan<<<4 * kM / 256, 256>>>(keys, out);
  bitonic_step<<<8 * kM / 256, 256>>>(picks(8 * kM, kM), 1024, 4096);
  gelu<<<12 * kM / 256, 256>>>(a, b);
  newton<<<1024, 256>>>(reals<double>(kM / 4), 50);
  nearest<<<1024, 256>>>(reinterpret_cast<float2*>(reals(kM / 2)), reinterpret_cast<float2*>(reals(128)), out, 64);
  search<<<1024, 256>>>(made<int>(kM / 4, [](size_t i) { return static_cast<int>(i); }), keys, out, kM / 4);
  tiled_product<<<dim3(16, 16), dim3(32, 32)>>>(a, c, b, 512);
  collatz<<<2048, 128>>>(out);
  return cudaDeviceSynchronize();
}
