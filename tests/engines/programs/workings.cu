// Each comment has the workings of its line for thread 1 of block 1, in order. Bars part the visits to the line.
#include <vector>

#define TILE 4
#define AT(row, col) ((row) * TILE + (col))
constexpr float kHalf = 0.5f;
__constant__ int weights[3] = {1, 2, 1};

struct Body {
  float place, speed;
};

__device__ int clamp(int value, int most) {
  if (value > most) return most;
  return value;
}

template <typename T>
__device__ T square(T x) {
  return x * x;
}

__global__ void arithmetic(const int* a, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / TILE, col = i % TILE;
  int mirrored = n - 1 - i;
  unsigned below = threadIdx.x - 2;
  size_t wide = (size_t)i << 32;
  float share = (float)i / n;
  int whole = i / n;
  bool odd = i & 1;
  int pick = odd ? a[i] : -a[i];
  c[8 + AT(row, col)] = pick + mirrored + whole;
  c[i] += below > 9 && wide > 0 && share > kHalf;
}

__global__ void conditions(const int* a, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i < 3 && a[i] > 0)
    c[i] = 1;
  else if (i == 0 || a[i] % 2 == 0)
    c[i] = 2;
  else
    c[i] = 3;
  switch (i % 3) {
    case 0:
      c[i] *= 2;
      break;
    default:
      c[i] -= 7;
  }
}

__global__ void loops(const int* a, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (int k = -1; k <= 1; ++k)
    sum += weights[k + 1] * a[max(0, min(i + k, n - 1))];
  int rest = i;
  while (rest > 1) {
    rest /= 2;
  }
  do {
    rest++;
  } while (rest < 2);
  for (int k = 0;; k++) {
    if (k == 0) continue;
    break;
  }
  c[i] = sum + rest;
}

__global__ void calls(const int* a, int* c, float* f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int held = clamp(a[i], 20);
  c[i] = square(held) + 1;
  float root = sqrtf(i - 1.0f);
  f[i] = fmaxf(root, 1.5f) * kHalf;
  f[i] = expf(0 * root) + 1;
}

__global__ void places(Body* bodies, const int* a, int* c) {
  __shared__ int tile[2][2];
  int t = threadIdx.x;
  const int* mine = a + blockIdx.x * 4;
  tile[t / 2][t % 2] = mine[t];
  __syncthreads();
  int own[2] = {t, tile[1][0]};
  Body body = bodies[blockIdx.x * 4 + t];
  body.place += body.speed * 2;
  bodies[blockIdx.x * 4 + t].place = body.place;
  *(c + blockIdx.x * 4 + t) = own[t % 2]
                              + tile[0][t / 2];
}

__global__ void together(const int* a, int* c) {
  int value = a[blockIdx.x * 4 + threadIdx.x];
  value += __shfl_down_sync(0xf, value, 1);
  if (threadIdx.x == 1) atomicAdd(&c[blockIdx.x], value);
}

template <typename T>
T* holding(const std::vector<T>& values) {
  T* array;
  cudaMalloc(&array, values.size() * sizeof(T));
  cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

int main() {
  const int* a = holding<int>({1, 6, 11, 16, 21, 26, 31, 36});
  const auto zeros = [] { return holding(std::vector<int>(16)); };
  arithmetic<<<2, 4>>>(a, zeros(), 8);
  conditions<<<2, 4>>>(a, zeros(), 8);
  loops<<<2, 4>>>(a, zeros(), 8);
  calls<<<2, 4>>>(a, zeros(), holding(std::vector<float>(8)));
  places<<<2, 4>>>(holding(std::vector<Body>(8, {1.5f, 0.25f})), a, zeros());
  together<<<2, 4>>>(a, zeros());
  return cudaDeviceSynchronize();
}
