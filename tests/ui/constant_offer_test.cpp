// The Sizing view of a kernel whose block is set by a constant, on the CPU engine.
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/ui/driver.h"

namespace wg {
namespace {

TEST(ConstantOffer, OneButtonSweepsTheConstantInPlaceOfShapes) {
  const TempFolder folder;
  write_file(folder.path() / "sum.cu", R"(constexpr int kThreads = 64;
__global__ void reverse(int* data) {
  __shared__ int tile[kThreads];
  tile[threadIdx.x] = kThreads - 1 - threadIdx.x;
  __syncthreads();
  data[blockIdx.x * kThreads + threadIdx.x] = blockIdx.x * kThreads + tile[kThreads - 1 - threadIdx.x];
}
int main() {
  int* data;
  cudaMalloc(&data, 4096);
  reverse<<<1024 / kThreads, kThreads>>>(data);
})");
  Driver driver({.inputs = {folder.path() / "sum.cu"}, .engine = app::EngineChoice::Cpu, .stdin_file = "/dev/null"},
                1366, 768);
  driver.wait_for("Stopped at launch 1");
  driver.press(ImGuiKey_S);
  EXPECT_THAT(driver.screen(), testing::HasSubstr("kThreads on line 1 sets the block"));
  driver.look("constant-offer");
  driver.click("Sweep kThreads: 32, 64, 128, 256, 512, 1024");
  driver.wait_for("Swept kThreads 6 same, 0 differing, 0 failed");
  driver.look("constant-offer-swept");
}

}  // namespace
}  // namespace wg
