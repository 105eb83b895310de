// Sleeps between its calls, and prints by its own clock how many nanoseconds lie between its two launches. With the
// argument "threads", two more threads make calls, one after the other.
#include <chrono>
#include <cstdio>
#include <thread>

__global__ void bump(int* values) { ++values[threadIdx.x]; }

int main(int count, char**) {
  using namespace std::chrono;
  int* values = nullptr;
  cudaMalloc(&values, 32 * sizeof(int));
  if (count > 1) {
    std::thread([=] { cudaMemset(values, 0, 32 * sizeof(int)); }).join();
    std::thread([=] { bump<<<1, 32>>>(values); }).join();
    bump<<<1, 32>>>(values);
    return cudaFree(values);
  }
  std::this_thread::sleep_for(milliseconds(50));
  cudaMemset(values, 0, 32 * sizeof(int));
  const auto start = steady_clock::now();
  bump<<<1, 32>>>(values);
  std::this_thread::sleep_for(milliseconds(100));
  bump<<<1, 32>>>(values);
  std::printf("%lld\n", static_cast<long long>(nanoseconds(steady_clock::now() - start).count()));
  std::this_thread::sleep_for(milliseconds(50));
  int first = 0;
  return cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
}
