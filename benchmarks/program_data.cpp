// What whole arrays and variables cost, on each engine.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "app/session/local/engine_choice.h"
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

constexpr std::array kDataPrograms{
    DataProgram{"assets/examples/transpose.cu", "64"}, DataProgram{"assets/examples/transpose.cu", "2048"},
    DataProgram{"assets/examples/matmul.cu", "512"}, DataProgram{"benchmarks/programs/heat.cu", "256"},
    DataProgram{"benchmarks/programs/heat.cu", "64"}};

/// For the program that the first argument names, on the GPU if the second is 1. Empty if there is no such engine.
std::optional<SessionOptions> data_program(benchmark::State& state) {
  const DataProgram& program = kDataPrograms.at(state.range(0));
  const bool is_on_gpu = state.range(1) == 1;
  if (is_on_gpu && !gpu_is_usable()) {
    state.SkipWithMessage("needs an NVIDIA GPU");
    return std::nullopt;
  }
  state.SetLabel(fmt::format("{} {}", program.source, program.argument));
  return SessionOptions{.inputs = {std::filesystem::path(WG_SOURCE_DIR) / program.source},
                        .local = local_engines(),
                        .engine = is_on_gpu ? EngineChoice::Gpu : EngineChoice::Cpu,
                        .program_arguments = {program.argument}};
}

double seconds_of_command(std::vector<std::string> words, const SessionOptions& options, const TempFolder& folder) {
  words.insert(words.end(), {options.inputs.front(), "--engine", options.engine == EngineChoice::Gpu ? "gpu" : "cpu",
                             "--", options.program_arguments.front()});
  const auto start = std::chrono::steady_clock::now();
  const ToolResult result = run_to_end({.executable = WG_PROGRAM, .arguments = words, .working_folder = folder.path()});
  if (!result.succeeded()) throw std::runtime_error(result.err);
  return seconds_since(start);
}

double seconds_to_save(SessionOptions options, bool keeps_arrays, const TempFolder& folder) {
  options.engine_settings.keep_arrays = keeps_arrays;
  options.record_to = folder.path() / "arrays.wgr";
  const auto start = std::chrono::steady_clock::now();
  const auto session = open_session(std::move(options));
  for (bool has_ended = false; !has_ended;) {
    session->wait();
    for (const Event& event : session->take_events()) has_ended = std::holds_alternative<RunEnd>(event);
  }
  return seconds_since(start);
}

/// The time is that of `record`. The counters compare it, `report`, and a run that keeps arrays but no variables, with
/// a run that keeps neither. Each is the best of three rounds, the first of which fills the build cache.
void record_with_data(benchmark::State& state) {
  const std::optional<SessionOptions> options = data_program(state);
  const TempFolder folder;
  while (options && state.KeepRunning()) {
    double record = INFINITY;
    double no_data = INFINITY;
    double report = INFINITY;
    double arrays = INFINITY;
    double no_arrays = INFINITY;

    for (int round = 0; round < 3; ++round) {
      record = std::min(record, seconds_of_command({"record", "-o", "data.wgr"}, *options, folder));
      no_data = std::min(no_data, seconds_of_command({"record", "--no-data", "-o", "bare.wgr"}, *options, folder));
      report = std::min(report, seconds_of_command({"report"}, *options, folder));
      arrays = std::min(arrays, seconds_to_save(*options, true, folder));
      no_arrays = std::min(no_arrays, seconds_to_save(*options, false, folder));
    }
    state.SetIterationTime(record);
    state.counters["record_to_no_data"] = record / no_data;
    state.counters["report_to_no_data"] = report / no_data;
    state.counters["arrays_to_no_data"] = arrays / no_arrays;
    state.counters["file_MB"] = static_cast<double>(std::filesystem::file_size(folder.path() / "data.wgr")) / 1e6;
  }
}

/// The time is from asking for a block's steps until they are cut into lines, once the twin is built. The counter
/// compares it with tracing a block.
void block_steps(benchmark::State& state) {
  std::optional<SessionOptions> options = data_program(state);
  if (!options) return;
  options->engine_settings = {.stop_at_launches = true, .keep_arrays = true, .steps = UnaskedSteps::Always};
  const auto session = open_session(*options);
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
  state.counters["steps_to_trace"] = sums[0] / sums[1];
}

BENCHMARK(record_with_data)
    ->ArgNames({"program", "gpu"})
    ->ArgsProduct({benchmark::CreateDenseRange(0, kDataPrograms.size() - 1, 1), {0, 1}})
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond)
    ->Iterations(1);
// The other programs are so small that all their steps come unasked.
BENCHMARK(block_steps)
    ->ArgNames({"program", "gpu"})
    ->ArgsProduct({{1, 2, 3}, {0, 1}})
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond)
    ->Iterations(5);

}  // namespace
}  // namespace wg
