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
  if (value > most) return most;  // 26 > 20: true; returns 20
  return value;
}

template <typename T>
__device__ T square(T x) {
  return x * x;  // returns 20 * 20 = 400
}

__global__ void arithmetic(const int* a, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // i = 1 * 4 + 1 = 5
  int row = i / TILE, col = i % TILE;  // row = 5 / 4 = 1; col = 5 % 4 = 1
  int mirrored = n - 1 - i;  // mirrored = 8 - 1 - 5 = 2
  unsigned below = threadIdx.x - 2;  // below = 1 - 2 → 4294967295
  size_t wide = (size_t)i << 32;  // wide = 5 << 32 = 21474836480
  float share = (float)i / n;  // share = 5 / 8.0 = 0.625
  int whole = i / n;  // whole = 5 / 8 = 0
  bool odd = i & 1;  // odd = (5 & 1) = true
  int pick = odd ? a[i] : -a[i];  // pick = (true ? 26 : …) = 26
  c[8 + AT(row, col)] = pick + mirrored + whole;  // c[8 + (1 * 4 + 1)] is element 13; c[3][1] = 26 + 2 + 0 = 28
  c[i] += below > 9 && wide > 0 && share > kHalf;  // c[1][1] = 0 + (4294967295 > 9 && 21474836480 > 0 && 0.625 > 0.5) = 1
}

__global__ void conditions(const int* a, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // i = 1 * 4 + 1 = 5
  if (i >= n) return;  // 5 >= 8: false
  if (i < 3 && a[i] > 0)  // 5 < 3 && …: false (i < 3 fails)
    c[i] = 1;
  else if (i == 0 || a[i] % 2 == 0)  // 5 == 0 || 26 % 2 == 0: true (a[i] % 2 == 0 holds)
    c[i] = 2;  // c[5] = 2
  else
    c[i] = 3;
  switch (i % 3) {  // 5 % 3: none of the cases
    case 0:
      c[i] *= 2;
      break;
    default:
      c[i] -= 7;  // c[5] = 2 - 7 = -5
  }
}

__global__ void loops(const int* a, int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // i = 1 * 4 + 1 = 5
  int sum = 0;  // sum = 0
  for (int k = -1; k <= 1; ++k)  // k = -1: turn 1 of 3 | k = 0: turn 2 of 3 | k = 1: turn 3 of 3 | k = 2; 2 <= 1: false, after 3 turns
    sum += weights[k + 1] * a[max(0, min(i + k, n - 1))];  // sum = 0 + 1 * 21 = 21 | sum = 21 + 2 * 26 = 73 | sum = 73 + 1 * 31 = 104
  int rest = i;  // rest = 5
  while (rest > 1) {  // 5 > 1: true, turn 1 of 2 | 2 > 1: true, turn 2 of 2 | 1 > 1: false, after 2 turns
    rest /= 2;  // rest = 5 / 2 = 2 | rest = 2 / 2 = 1
  }
  do {
    rest++;  // rest = 1 + 1 = 2
  } while (rest < 2);  // 2 < 2: false, after 1 turn
  for (int k = 0;; k++) {  // k = 0 | k = 1
    if (k == 0) continue;  // 0 == 0: true; skips the rest of this turn | 1 == 0: false
    break;  // leaves the loop
  }
  c[i] = sum + rest;  // c[5] = 104 + 2 = 106
}

__global__ void calls(const int* a, int* c, float* f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // i = 1 * 4 + 1 = 5
  int held = clamp(a[i], 20);  // calls clamp(26, 20) | held = 20
  c[i] = square(held) + 1;  // calls square(20) | c[5] = 400 + 1 = 401
  float root = sqrtf(i - 1.0f);  // root = sqrtf(5 - 1) = 2
  f[i] = fmaxf(root, 1.5f) * kHalf;  // f[5] = fmaxf(2, 1.5) * 0.5 = 1
  f[i] = expf(0 * root) + 1;  // f[5] = expf(0 * 2) + 1 = 2
}

__global__ void places(Body* bodies, const int* a, int* c) {
  __shared__ int tile[2][2];
  int t = threadIdx.x;  // t = 1
  const int* mine = a + blockIdx.x * 4;  // mine = a + 1 * 4 = &a[1][0]
  tile[t / 2][t % 2] = mine[t];  // tile[0][1] = a[1][1] = 26
  __syncthreads();  // barrier 1: waits for its block
  int own[2] = {t, tile[1][0]};  // own = {1, 31}
  Body body = bodies[blockIdx.x * 4 + t];  // body = bodies[5] = {1.5, 0.25}
  body.place += body.speed * 2;  // body.place = 1.5 + 0.25 * 2 = 2
  bodies[blockIdx.x * 4 + t].place = body.place;  // bodies[5].place = 2
  *(c + blockIdx.x * 4 + t) = own[t % 2]
                              + tile[0][t / 2];  // c[5] = 31 + 21 = 52
}

__global__ void together(const int* a, int* c) {
  int value = a[blockIdx.x * 4 + threadIdx.x];  // a[1 * 4 + 1] is element 5; value = a[1][1] = 26
  value += __shfl_down_sync(0xf, value, 1);  // gets 31 from lane 2; value = 26 + 31 = 57
  if (threadIdx.x == 1) atomicAdd(&c[blockIdx.x], value);  // 1 == 1: true; c[1] = 0 + 57 = 57, atomically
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
