// What whole arrays and variables cost, on a GPU if there is one and else on the CPU engine.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "app/session/local/local_engines.h"
#include "app/session/session.h"
#include "benchmarks/whole_run.h"
#include "core/analysis/steps/launch_steps.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"

namespace wg {
namespace {

using namespace app;

struct DataProgram {
  const char* source;
  const char* argument;
};

constexpr std::array kDataPrograms{DataProgram{"/assets/examples/transpose.cu", "2048"},
                                   DataProgram{"/assets/examples/matmul.cu", "512"},
                                   DataProgram{"/benchmarks/programs/heat.cu", ""}};

/// The time is that of `record`. The counters compare it, and `report`, with `record --no-data`. Each is the best of
/// three rounds, the first of which fills the build cache.
void record_with_data(benchmark::State& state) {
  const DataProgram& program = kDataPrograms.at(state.range());
  const TempFolder folder;
  const std::array<std::vector<std::string>, 3> commands{
      {{"record", "-o", "data.wgr"}, {"record", "--no-data", "-o", "bare.wgr"}, {"report"}}};
  while (state.KeepRunning()) {
    std::array<double, 3> best{INFINITY, INFINITY, INFINITY};
    for (std::size_t run = 0; run < 3 * commands.size(); ++run) {
      std::vector<std::string> words = commands[run % commands.size()];
      words.insert(words.end(), {WG_SOURCE_DIR + std::string(program.source), "--", program.argument});
      const auto start = std::chrono::steady_clock::now();
      const ToolResult result =
          run_to_end({.executable = WG_PROGRAM, .arguments = words, .working_folder = folder.path()});
      if (!result.succeeded()) return state.SkipWithError(result.err);
      best[run % commands.size()] = std::min(best[run % commands.size()], seconds_since(start));
    }
    state.SetIterationTime(best[0]);
    state.SetLabel(program.source);
    state.counters["record_to_no_data"] = best[0] / best[1];
    state.counters["report_to_no_data"] = best[2] / best[1];
    state.counters["data_MB"] = static_cast<double>(std::filesystem::file_size(folder.path() / "data.wgr") -
                                                    std::filesystem::file_size(folder.path() / "bare.wgr")) /
                                1e6;
  }
}

/// The time is from asking for a block's steps until they are cut into lines, once the twin is built. The counter
/// compares it with tracing a block.
void block_steps(benchmark::State& state) {
  const DataProgram& program = kDataPrograms.at(state.range());
  const auto session =
      open_session({.inputs = {WG_SOURCE_DIR + std::string(program.source)},
                    .local = local_engines(),
                    .engine_settings = {.stop_at_launches = true, .keep_arrays = true, .steps = UnaskedSteps::Always},
                    .program_arguments = {program.argument}});
  Recording recording;
  const auto await_stop = [&] {
    for (const std::uint64_t stops = recording.stops(); recording.stops() == stops && !recording.end();) {
      session->wait();
      for (Event& event : session->take_events()) recording.apply(std::move(event));
    }
  };
  await_stop();
  if (recording.end()) return state.SkipWithError(recording.end()->message);
  const Launch& launch = recording.launches().front();
  std::uint64_t block = launch.begin.grid.volume() / 3;
  std::array<double, 2> sums{};
  while (state.KeepRunning()) {
    auto start = std::chrono::steady_clock::now();
    session->send(AskSteps{.launch = 1, .blocks = {++block}});
    await_stop();
    if (!launch.steps.blocks.contains(block)) return state.SkipWithError("no steps came");
    benchmark::DoNotOptimize(LaunchSteps(recording, launch, {block}, true).rounds().size());
    state.SetIterationTime(seconds_since(start));
    sums[0] += seconds_since(start);
    start = std::chrono::steady_clock::now();
    session->send(TraceBlock{.launch = 1, .block = block});
    await_stop();
    sums[1] += seconds_since(start);
  }
  state.SetLabel(program.source);
  state.counters["steps_to_trace"] = sums[0] / sums[1];
}

BENCHMARK(record_with_data)
    ->DenseRange(0, kDataPrograms.size() - 1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond)
    ->Iterations(1);
BENCHMARK(block_steps)
    ->DenseRange(0, kDataPrograms.size() - 1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond)
    ->Iterations(5);

}  // namespace
}  // namespace wg
