// One kernel for each way to index an array. No result matters, and none has an error.
#include <utility>

#define X (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define Y (int)(blockIdx.y * blockDim.y + threadIdx.y)
#define Z (int)(blockIdx.z * blockDim.z + threadIdx.z)
using Byte = unsigned char;

// ---- Vectors ----
__global__ void plain(float* a, int n) {
  if (X < n) a[X] = 1;
}
__global__ void grid_stride(float* a, int n) {
  for (int i = X; i < n; i += gridDim.x * blockDim.x) a[i] = 1;
}
__global__ void constant_grid_stride(float* a) {
  for (int i = X; i < 16; i += gridDim.x * blockDim.x) a[i] = 1;
}
__global__ void reduce(const float* in, float* out, int n) {
  __shared__ float sums[64];
  int i = blockIdx.x * 128 + threadIdx.x;
  sums[threadIdx.x] = i + 64 < n ? in[i] + in[i + 64] : 0;
  for (int half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}
__global__ void haloed(const float* in, float* out) { out[X] = in[X + 2] + (threadIdx.x < 2 ? in[X] + in[X + 10] : 0); }
__global__ void strided(float* a, int stride) { a[X * stride] = 1; }
__global__ void gather(const float* in, float* out) { out[X] = in[X * X * 7 % 64]; }
__global__ void four_each(float* a, int n) {
  for (int j = 0; j < 4; ++j) {
    if (X * 4 + j < n) a[X * 4 + j] = j;
  }
}
__global__ void chunks(float* a, int chunk) {
  for (int j = 0; j < chunk; ++j) a[X * chunk + j] = j;
}
__global__ void butterfly(float* a, int j, int k) {
  int i = X / j * 2 * j + X % j;
  float low = a[i], high = a[i + j];
  a[i] = low + high * k;
  a[i + j] = low - high;
}
__global__ void flattened(float* a, int n) {
  int i = (blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.y * 8 + threadIdx.x;
  if (i < n) a[i] = 1;
}
__global__ void by_warps(float* a, float* firsts) {
  a[X] = 1;
  if (X % 32 == 0) firsts[X / 32] = 1;
}
__global__ void smooth(const float* in, float* out, int n, int radius) {
  float sum = 0;
  for (int j = -radius; j <= radius; ++j) sum += X + j >= 0 && X + j < n ? in[X + j] : 0;
  out[X] = sum;
}

// ---- Matrices ----
__global__ void guarded(int* image, int width, int height) {
  if (X < width && Y < height) image[Y * width + X] = 1;
}
__global__ void heat(const float* in, float* out, int n, int time) {
  if (X > 0 && Y > 0 && X < n - 1 && Y < n - 1)
    out[Y * n + X] = in[Y * n + X - 1] + in[Y * n + X + 1] + in[(Y - 1) * n + X] + in[(Y + 1) * n + X] + time;
}
__global__ void slabs(const float* m, float* out, int cols) {
  __shared__ float slab[4 * 64];
  int r = threadIdx.x / 64, c = threadIdx.x % 64;
  slab[r * 64 + c] = m[(blockIdx.y * 4 + r) * cols + blockIdx.x * 64 + c];
  __syncthreads();
  out[(blockIdx.y * 4 + r) * cols + blockIdx.x * 64 + c] = slab[(3 - r) * 64 + c];
}
__global__ void divided(float* by_parts, float* by_number, int across, int n) {
  int i = X, x = i % across, y = i / across;
  if (i >= n) return;
  by_parts[y * across + x] = x;
  by_number[i] = y;
}
__device__ int at(int row, int column, int length) { return row * length + column; }
__global__ void divided_by_constant(float* a) {
  int y = X / 12, x = X - y * 12;
  a[at(y, x, 12)] = x;
}
__global__ void row_each(const float* m, const float* v, float* out, int rows, int cols) {
  if (X >= rows) return;
  float sum = 0;
  for (int k = 0; k < cols; ++k) sum += m[X * cols + k] * v[k];
  out[X] = sum;
}
__global__ void column_each(const float* m, float* out, int rows, int cols) {
  if (X >= cols) return;
  float sum = 0;
  for (int k = 0; k < rows; ++k) sum += m[k * cols + X];
  out[X] = sum;
}
__global__ void block_each(float* m, int length) {
  for (int k = threadIdx.x; k < length; k += blockDim.x) m[blockIdx.x * length + k] = 1;
}
__global__ void line_blocks(float* m) { m[blockIdx.y * 96 + X] = 1; }
__global__ void transpose(const float* in, float* out, int w, int h) {
  if (X < w && Y < h) out[X * h + Y] = in[Y * w + X];
}
__global__ void product(const float* a, const float* b, float* c, int m, int n, int k) {
  if (X >= n || Y >= m) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[Y * k + i] * b[i * n + X];
  c[Y * n + X] = sum;
}
__global__ void flat_product(const float* a, const float* b, float* c, int m, int n, int k) {
  int row = X / n, col = X % n;
  if (row >= m) return;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}
__global__ void tiled_product(const float* a, const float* b, float* c, int n, int k) {
  __shared__ float as[4][5], bs[4 * 4];
  float sum = 0;
  for (int t = 0; t < k; t += 4) {
    as[threadIdx.y][threadIdx.x] = a[Y * k + t + threadIdx.x];
    bs[threadIdx.y * 4 + threadIdx.x] = b[(t + threadIdx.y) * n + X];
    __syncthreads();
    for (int i = 0; i < 4; ++i) sum += as[threadIdx.y][i] * bs[i * 4 + threadIdx.x];
    __syncthreads();
  }
  c[Y * n + X] = sum;
}
__global__ void coarsened(float* a, int n) {
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 2; ++j) a[(2 * Y + i) * n + 2 * X + j] = 1;
  }
}
__global__ void halve(const float* in, float* out, int w) { out[Y * (w / 2) + X] = in[2 * Y * w + 2 * X]; }
__global__ void plane_stride(float* a) {
  for (int y = Y; y < 24; y += gridDim.y * blockDim.y) {
    for (int x = X; x < 32; x += gridDim.x * blockDim.x) a[y * 32 + x] = 1;
  }
}
__global__ void padded(float* a, int w, int h, int pitch) {
  if (X < w && Y < h) a[Y * pitch + X] = 1;
}
__global__ void pitched(float* a, size_t bytes) { ((float*)((char*)a + Y * bytes))[X] = 1; }
__global__ void grey(const Byte* rgb, Byte* out, int w, int h) {
  int i = Y * w + X;
  if (X < w && Y < h) out[i] = (rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]) / 3;
}
__global__ void invert(Byte* rgba, int width, int height) {
  for (int c = 0; c < 3 && X < width * height; ++c) rgba[4 * X + c] = 255 - rgba[4 * X + c];
}
__global__ void biases(float* m, const float* by_row, const float* by_column) { m[Y * 16 + X] = by_row[Y] + by_column[X]; }
__global__ void filter(const float* in, const float* mask, float* out, int n, int side) {
  float sum = 0;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) sum += in[(Y + i) * (n + side - 1) + X + j] * mask[i * side + j];
  }
  out[Y * n + X] = sum;
}
__global__ void halo_tile(const float* in, float* out, int w) {
  __shared__ float tile[10 * 10];
  for (int i = threadIdx.y * 8 + threadIdx.x; i < 100; i += 64)
    tile[i] = in[(blockIdx.y * 8 + i / 10) * (w + 2) + blockIdx.x * 8 + i % 10];
  __syncthreads();
  out[Y * w + X] = tile[threadIdx.y * 10 + threadIdx.x] + tile[(threadIdx.y + 2) * 10 + threadIdx.x + 2];
}
__global__ void wide_tile(const float* m, float* out, int n) {
  int t = threadIdx.y * 4 + threadIdx.x;
  out[Y * 8 + X] = m[(blockIdx.y * 2 + t / 8) * n + blockIdx.x * 8 + t % 8];
}
__global__ void declared(float (*rows)[6]) { rows[X / 6][X % 6] = 1; }

// ---- Volumes ----
__global__ void cube(int* v, int n) { v[(Z * n + Y) * n + X] = 1; }
__global__ void batches(float* v, int w, int h) { v[(blockIdx.z * h + Y) * w + X] = 1; }
__global__ void march(float* v, int nx, int ny, int nz) {
  for (int z = 0; z < nz && X < nx && Y < ny; ++z) v[(z * ny + Y) * nx + X] = 1;
}
__global__ void divided_twice(float* v, int nx, int ny) {
  int i = X;
  v[i] = i % nx + i / nx % ny + i / (nx * ny);
}
__global__ void pitched_volume(cudaPitchedPtr v) { ((float*)((char*)v.ptr + (Z * v.ysize + Y) * v.pitch))[X] = 1; }

// ---- Shapes that are carried over ----
__global__ void after_heat(float* a, int n) {
  if (X < n) a[X] = 1;
}

template <class T = float>
T* zeros(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

int main() {
  const dim3 four(4, 4), eight(8, 8);
  plain<<<4, 4>>>(zeros(16), 16);
  grid_stride<<<2, 4>>>(zeros(64), 64);
  constant_grid_stride<<<2, 2>>>(zeros(16));
  reduce<<<8, 64>>>(zeros(1024), zeros(8), 1024);
  haloed<<<2, 8>>>(zeros(20), zeros(16));
  strided<<<1, 8>>>(zeros(64), 8);
  gather<<<2, 32>>>(zeros(64), zeros(64));
  four_each<<<1, 4>>>(zeros(16), 16);
  chunks<<<1, 8>>>(zeros(80), 10);
  butterfly<<<1, 32>>>(zeros(64), 4, 8);
  flattened<<<dim3(2, 2), eight>>>(zeros(256), 256);
  by_warps<<<2, 64>>>(zeros(128), zeros(4));
  smooth<<<4, 16>>>(zeros(64), zeros(64), 64, 4);

  guarded<<<dim3(2, 2), four>>>(zeros<int>(35), 7, 5);
  slabs<<<dim3(4, 8), 256>>>(zeros(32 * 256), zeros(32 * 256), 256);
  divided<<<4, 16>>>(zeros(60), zeros(60), 20, 60);
  divided_by_constant<<<3, 20>>>(zeros(60));
  row_each<<<2, 4>>>(zeros(60), zeros(10), zeros(6), 6, 10);
  column_each<<<2, 4>>>(zeros(40), zeros(8), 5, 8);
  block_each<<<6, 32>>>(zeros(600), 100);
  line_blocks<<<dim3(3, 5), 32>>>(zeros(480));
  transpose<<<dim3(3, 2), four>>>(zeros(60), zeros(60), 10, 6);
  product<<<dim3(2, 2), four>>>(zeros(6 * 5), zeros(5 * 8), zeros(6 * 8), 6, 8, 5);
  flat_product<<<12, 4>>>(zeros(6 * 5), zeros(5 * 8), zeros(6 * 8), 6, 8, 5);
  tiled_product<<<dim3(3, 2), four>>>(zeros(8 * 16), zeros(16 * 12), zeros(8 * 12), 12, 16);
  coarsened<<<dim3(2, 1), four>>>(zeros(8 * 16), 16);
  halve<<<dim3(2, 1), four>>>(zeros(8 * 16), zeros(4 * 8), 16);
  plane_stride<<<dim3(2, 2), four>>>(zeros(24 * 32));
  padded<<<dim3(3, 2), four>>>(zeros(6 * 16), 10, 6, 16);
  float* rows;
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 12 * sizeof(float), 8);
  pitched<<<dim3(3, 2), four>>>(rows, pitch);
  grey<<<dim3(3, 2), four>>>(zeros<Byte>(180), zeros<Byte>(60), 10, 6);
  invert<<<2, 32>>>(zeros<Byte>(240), 10, 6);
  biases<<<dim3(4, 2), four>>>(zeros(8 * 16), zeros(8), zeros(16));
  filter<<<1, four>>>(zeros(8 * 8), zeros(25), zeros(16), 4, 5);
  halo_tile<<<dim3(3, 2), eight>>>(zeros(18 * 26), zeros(16 * 24), 24);
  wide_tile<<<dim3(2, 3), four>>>(zeros(6 * 16), zeros(12 * 8), 16);
  declared<<<1, 24>>>((float (*)[6])zeros(24));

  cube<<<dim3(2, 2, 2), dim3(2, 2, 2)>>>(zeros<int>(64), 4);
  batches<<<dim3(2, 1, 3), four>>>(zeros(3 * 4 * 8), 8, 4);
  march<<<dim3(2, 2), four>>>(zeros(3 * 6 * 7), 7, 6, 3);
  divided_twice<<<4, 15>>>(zeros(60), 5, 4);
  cudaPitchedPtr volume;
  cudaMalloc3D(&volume, make_cudaExtent(6 * sizeof(float), 4, 2));
  pitched_volume<<<dim3(3, 2, 1), dim3(2, 2, 2)>>>(volume);

  float *a = zeros(24 * 24), *b = zeros(24 * 24);
  for (int time = 0; time < 18; ++time) {
    heat<<<dim3(3, 3), eight>>>(a, time == 17 ? zeros(24 * 24) : b, 24, time);
    std::swap(a, b);
  }
  after_heat<<<18, 32>>>(a, 24 * 24);
  return cudaDeviceSynchronize();
}
