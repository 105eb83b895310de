// Kernels whose lines and variables the tests follow. They name a line by the label in its comment.
#include <cuda_fp16.h>

struct Point {
  float x, y;
  __device__ Point(float a, float b) : x(a), y(b) {}  // point
};
enum Mode { Off, On };
namespace {
__device__ int scale = 3;
}

#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used

__global__ void assignments(int* out, int n) {
  int i = threadIdx.x;          // i
  int copy = i;                 // copy
  bool inside = i < n;          // inside
  const int minus = -3;         // minus
  constexpr float half = 0.5f;  // half
  char letter = 'a' + i;        // letter
  long long big = 1LL << 40;    // big
  Mode mode = On;               // mode
  int spread = i * scale +      // spread
               copy * 100;
  int larger = i > 1 ? copy  // larger
                     : minus;
  int unset;
  if (i == 0) unset = 1;         // maybe
  int2 pair = make_int2(i, 7);   // pair
  __half small = half;           // small
  copy = spread, spread = i;     // swap
  out[i] = copy + pair.y * big;  // store
}

__global__ void loops(int* out, int n) {
  int sum = 0;                   // sum
  for (int k = 0; k < n; ++k) {  // head
    if (k == 1) {                // test
      continue;                  // skip
    }
    int sum = 10 * k;  // shadow
    out[k] = sum;      // body
  }
  for (int k = 0; k < 2; ++k) sum += k + 1;  // short for
  while (sum < 5) ++sum;                     // short while
  do {
    sum -= 3;         // do
  } while (sum > 0);  // again
  if (sum < 0)        // negative
    return;           // early
  out[0] = sum;
}

__constant__ int first[] = {1};

__device__ int factorial(int n) {
  if (n <= 1) return first[0];  // base
  return n * factorial(n - 1);  // recurse
}

__device__ __forceinline__ int clamp(int value, int most) {
  if (value > most)  // above
    return most;     // most
  return value;      // value
}

__device__ void clear(int& target) { target = 0; }  // clear

template <class T>
__device__ T twice(T x) { return x + x; }  // twice

__global__ void calls(int* out) {
  int f = factorial(2);     // f
  int c = clamp(f + 7, 5);  // c
  int taken;
  clear(taken);                                // taken
  int* alias = &taken;                         // alias
  *alias = 4;                                  // through
  Point p(0, 2);                               // p
  auto add = [&](int more) { taken += more; };  // lambda
  add(c);                                      // add
  atomicAdd(out, twice(taken));                // atomic
}

int main() {
  int* out = nullptr;
  cudaMalloc(&out, 4 * sizeof(int));
  assignments<<<1, 4>>>(out, 3);
  loops<<<1, 1>>>(out, 3);
  calls<<<1, 1>>>(out);
  return cudaDeviceSynchronize();
}
