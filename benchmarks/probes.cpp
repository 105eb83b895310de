// The GPU engine's passes beside the untouched kernel.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "benchmarks/whole_run.h"

namespace wg {
namespace {

using namespace app;

void probe_cost(benchmark::State& state) {
  while (state.KeepRunning()) {
    double logarithms = 0;
    int launches = 0;
    for (const auto& [name, size] : {std::pair("matmul", 2048), {"transpose", 4096}, {"reduce", 1 << 24}}) {
      const Recording recording = run_example(std::string(name) + ".cu", size, EngineChoice::Gpu);
      if (recording.end()->outcome != Outcome::Exited) return state.SkipWithError(recording.end()->message);
      for (const Launch& launch : recording.launches()) {
        const std::string label = fmt::format("{}.{}", name, recording.kernel_of(launch).name);
        const double own_us = launch.timing.value().median_us;
        const double count = 1000 * launch.counts.value().elapsed_ms / own_us;
        state.counters["own_us/" + label] = own_us;
        state.counters["count/" + label] = count;
        state.counters["schedule/" + label] = std::ranges::max(launch.schedule.value().end_ns) / (1000 * own_us);
        logarithms += std::log(count);
        ++launches;
      }
    }
    state.counters["count/geometric_mean"] = std::exp(logarithms / launches);
  }
}

BENCHMARK(probe_cost)->Unit(benchmark::kMillisecond)->Iterations(1);

}  // namespace
}  // namespace wg
