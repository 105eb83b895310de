// ldmatrix, stmatrix and movmatrix in each of their forms, on rows that lie at various distances.
#include <cstdio>
#include <vector>

constexpr int kHalves = 32 * 72;

#define MOVE(NAME, FORM, LOADED, STORED) \
  __global__ void NAME(unsigned* out, int pitch) { \
    __shared__ __align__(16) unsigned short from[kHalves]; \
    __shared__ __align__(16) unsigned short to[kHalves]; \
    _Pragma("unroll 1") for (int i = threadIdx.x; i < kHalves; i += 32) { \
      from[i] = i; \
      to[i] = 0; \
    } \
    __syncthreads(); \
    unsigned r[4] = {}; \
    asm volatile("ldmatrix.sync.aligned.m8n8." FORM ".shared.b16 " LOADED ", [%4];" \
                 : "+r"(r[0]), "+r"(r[1]), "+r"(r[2]), "+r"(r[3]) \
                 : "r"(unsigned(__cvta_generic_to_shared(&from[threadIdx.x * pitch]))) \
                 : "memory"); \
    for (int i = 0; i < 4; ++i) out[i * 32 + threadIdx.x] = r[i]; \
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(r[0])); \
    out[4 * 32 + threadIdx.x] = r[0]; \
    asm volatile("stmatrix.sync.aligned.m8n8." FORM ".shared.b16 [%4], " STORED ";" ::"r"(r[0]), "r"(r[1]), "r"(r[2]), \
                 "r"(r[3]), "r"(unsigned(__cvta_generic_to_shared(&to[(threadIdx.x ^ 5) * pitch]))) \
                 : "memory"); \
    __syncthreads(); \
    unsigned sum = 0; \
    _Pragma("unroll 1") for (int i = threadIdx.x; i < kHalves; i += 32) sum = sum * 33 + to[i]; \
    out[5 * 32 + threadIdx.x] = sum; \
  }

MOVE(one, "x1", "{%0}", "{%0}")
MOVE(two, "x2", "{%0, %1}", "{%1, %0}")
MOVE(four, "x4", "{%0, %1, %2, %3}", "{%1, %2, %3, %0}")
MOVE(one_transposed, "x1.trans", "{%0}", "{%0}")
MOVE(two_transposed, "x2.trans", "{%0, %1}", "{%1, %0}")
MOVE(four_transposed, "x4.trans", "{%0, %1, %2, %3}", "{%1, %2, %3, %0}")

/// The same load through a generic address, with lanes that give the same row.
__global__ void repeated_rows(unsigned* out, int pitch) {
  __shared__ __align__(16) unsigned short from[kHalves];
#pragma unroll 1
  for (int i = threadIdx.x; i < kHalves; i += 32) from[i] = i;
  __syncthreads();
  unsigned r[4];
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "l"(&from[threadIdx.x / 2 * pitch])
               : "memory");
  for (int i = 0; i < 4; ++i) out[i * 32 + threadIdx.x] = r[i];
}

void run(const char* name, void (*kernel)(unsigned*, int), int pitch) {
  std::vector<unsigned> result(6 * 32);
  unsigned* out;
  cudaMalloc(&out, result.size() * sizeof(unsigned));
  cudaMemset(out, 0, result.size() * sizeof(unsigned));
  kernel<<<1, 32>>>(out, pitch);
  cudaMemcpy(result.data(), out, result.size() * sizeof(unsigned), cudaMemcpyDeviceToHost);
  unsigned checksum = 0;
  for (const unsigned word : result) checksum = checksum * 31 + word;
  std::printf("%s, rows %d apart: lane 13 has %u and %u, checksum %08x\n", name, pitch, result[13] & 0xFFFF,
              result[13] >> 16, checksum);
  cudaFree(out);
}

int main() {
  run("x1", one, 64);
  run("x2", two, 32);
  for (const int pitch : {8, 16, 64, 72}) run("x4", four, pitch);
  run("x1.trans", one_transposed, 16);
  run("x2.trans", two_transposed, 72);
  run("x4.trans", four_transposed, 32);
  for (const int pitch : {8, 64}) run("repeated", repeated_rows, pitch);
}
