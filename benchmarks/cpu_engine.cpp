// The CPU engine beside plain C++.
#include <benchmark/benchmark.h>

#include <chrono>
#include <vector>

#include "benchmarks/whole_run.h"

namespace wg {
namespace {

using namespace app;

[[gnu::noinline]] void multiply(const float* a, const float* b, float* c, int n) {
  for (int row = 0; row < n; ++row) {
    for (int col = 0; col < n; ++col) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
      c[row * n + col] = sum;
    }
  }
}

double plain_loop_ms(int n) {
  const std::vector<float> a(n * n, 3);
  const std::vector<float> b(n * n, 2);
  std::vector<float> c(n * n);
  const auto start = std::chrono::steady_clock::now();
  multiply(a.data(), b.data(), c.data(), n);
  benchmark::DoNotOptimize(c.data());
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Each repetition runs the plain loop and then the example, with counting and tracing as in any run.
void matmul(benchmark::State& state) {
  const auto n = static_cast<int>(state.range());
  while (state.KeepRunning()) {
    const double plain_ms = plain_loop_ms(n);
    const Recording recording = run_example("matmul.cu", n, EngineChoice::Cpu);
    if (recording.end()->outcome != Outcome::Exited) return state.SkipWithError(recording.end()->message);
    for (const Launch& launch : recording.launches())
      state.counters[recording.kernel_of(launch).name + "/plain"] = launch.counts.value().elapsed_ms / plain_ms;
    state.SetIterationTime(plain_ms / 1000);
  }
}

BENCHMARK(matmul)
    ->Arg(512)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond)
    ->Iterations(1)
    ->Repetitions(9)
    ->DisplayAggregatesOnly();

}  // namespace
}  // namespace wg
