// Which constant, if any, ties a kernel to the shape of its block.
#include <gmock/gmock.h>

#include "core/source/constants.h"

namespace wg {
namespace {

std::string block_constant_in(const std::string& text, Dim3 block, const std::string& kernel = "k",
                              const std::vector<std::string>& defines = {}) {
  const std::vector files{SourceFile{.name = "a.cu", .text = text}};
  return block_constant(files, kernel, block, defines).value_or(Constant{}).name;
}

constexpr const char* kTiledProduct = R"(#define N 64
#define TILE 16
__global__ void k(float* a) { __shared__ float t[TILE][TILE]; int x = blockIdx.x * blockDim.x; a[x % N] = t[0][0]; }
__global__ void plain(float* a) { a[blockIdx.x * blockDim.x + threadIdx.x] = N; }
int main() { dim3 block(TILE, TILE); k<<<N / TILE, block>>>(0); plain<<<N / TILE, block>>>(0); })";

TEST(BlockConstant, IsOneThatTheKernelCountsOnToo) {
  EXPECT_EQ(block_constant_in(kTiledProduct, {16, 16, 1}), "TILE");
  EXPECT_EQ(block_constant_in(R"(constexpr int kSide = 8, kCells = kSide * kSide;
    __global__ void k() { __shared__ int s[kCells + 1]; s[blockDim.x] = 0; }
    int main() { k<<<1, kSide * kSide>>>(); })",
                              {64, 1, 1}),
            "kSide");
  EXPECT_EQ(block_constant_in(R"(template <int B> __global__ void k(int* a) { a[blockDim.x] = B; }
    int main() { const int threads = 128; k<threads><<<4, threads>>>(0); })",
                              {128, 1, 1}, "k<128>"),
            "threads");
  EXPECT_EQ(block_constant_in(R"(#define B 32
    __device__ int index() { return blockIdx.x * B + threadIdx.x; }
    __global__ void k(int* a) { a[index()] = blockDim.x; }
    int main() { k<<<4, B>>>(0); })",
                              {32, 1, 1}),
            "B");
}

TEST(BlockConstant, IsNoneWhereOtherShapesCanWork) {
  EXPECT_EQ(block_constant_in(kTiledProduct, {16, 16, 1}, "plain"), "");
  EXPECT_EQ(block_constant_in(R"(#define N 256
    __global__ void k(int* a) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < N) a[i] = 0; }
    int main() { k<<<1, N>>>(0); })",
                              {256, 1, 1}),
            "");
  EXPECT_EQ(block_constant_in(R"(__global__ void k(int* a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 0; }
    int main() { const int n = 64; k<<<1, n>>>(0, n); })",
                              {64, 1, 1}),
            "");
  EXPECT_EQ(block_constant_in(kTiledProduct, {8, 8, 1}, "k", {"TILE=8"}), "");
}

TEST(BlockConstant, TurnsABlockIntoAValueAndBack) {
  const Constant side{.name = "TILE", .value = 16};
  EXPECT_EQ(value_for_block(side, {16, 16, 1}, {15, 8, 1}), 8);
  EXPECT_EQ(block_for_value(side, {16, 16, 1}, 8), (Dim3{8, 8, 1}));
  EXPECT_EQ(block_for_value(side, {16, 4, 1}, 8), (Dim3{8, 4, 1}));
  EXPECT_EQ(value_for_block(side, {256, 1, 1}, {64, 1, 1}), 8);
  EXPECT_EQ(block_for_value(side, {256, 1, 1}, 8), (Dim3{64, 1, 1}));
}

}  // namespace
}  // namespace wg
