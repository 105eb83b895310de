// What the model of traffic and time adds to a run on the CPU engine.
#include "core/speed/speed_model.h"

#include <benchmark/benchmark.h>

#include "benchmarks/whole_run.h"

namespace wg {
namespace {

void model_cost(benchmark::State& state, const char* example, int size) {
  // This builds it.
  std::ignore = run_example(example, size, EngineChoice::Cpu);
  while (state.KeepRunning()) {
    auto start = std::chrono::steady_clock::now();
    const Recording recording = run_example(example, size, EngineChoice::Cpu);
    const double run_seconds = seconds_since(start);
    start = std::chrono::steady_clock::now();
    SpeedModel speeds(recording);
    for (const Launch& launch : recording.launches()) {
      if (!speeds.of(launch)) return state.SkipWithError("a launch has no estimate");
    }
    state.counters["share_of_run"] = seconds_since(start) / run_seconds;
    state.counters["run_s"] = run_seconds;
  }
}

BENCHMARK_CAPTURE(model_cost, small_transpose, "transpose.cu", 64)->Iterations(1);
BENCHMARK_CAPTURE(model_cost, transpose, "transpose.cu", 2048)->Iterations(1);
BENCHMARK_CAPTURE(model_cost, small_matmul, "matmul.cu", 128)->Iterations(1);
BENCHMARK_CAPTURE(model_cost, matmul, "matmul.cu", 512)->Iterations(1);
BENCHMARK_CAPTURE(model_cost, reduce, "reduce.cu", 1 << 22)->Iterations(1);

}  // namespace
}  // namespace wg
