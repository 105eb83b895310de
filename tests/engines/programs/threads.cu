// Four host threads copy to, launch on and read back their own parts of one allocation.
#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>

__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

int main() {
  int* values;
  cudaMalloc(&values, 4 * 32 * sizeof(int));
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int round = 1; round <= 25; ++round) {
        std::vector<int> mine(32, round + 100 * t);
        cudaMemcpy(values + 32 * t, mine.data(), 32 * sizeof(int), cudaMemcpyHostToDevice);
        twice<<<1, 32>>>(values + 32 * t);
        cudaMemcpy(mine.data(), values + 32 * t, 32 * sizeof(int), cudaMemcpyDeviceToHost);
        wrong += mine[31] != 2 * (round + 100 * t);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  printf("%d wrong\n", wrong.load());
}
