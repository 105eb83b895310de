// From an edit to the first picture of its launch, and to the new run's stop there, which has the exact counts. A file
// with no main function has an outline to show before that stop.
#include <benchmark/benchmark.h>

#include <chrono>
#include <thread>

#include "app/session/local/engine_choice.h"
#include "app/session/local/local_engines.h"
#include "benchmarks/whole_run.h"
#include "core/analysis/launch_outline.h"
#include "core/system/files.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "core/trace/recording.h"
#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg {
namespace {

using namespace app;
using namespace build;

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// Between two edits, in which the window gets ready for the next.
constexpr std::chrono::seconds kTypingTime{1};

/// Runs a file again and again as the window does, each time with other code in a kernel, so that no cache has it.
class EditLoop {
 public:
  EditLoop(const char* file, std::string place, std::uint32_t launch)
      : source_(fs::canonical(fs::path(WG_SOURCE_DIR) / file)), place_(std::move(place)), launch_(launch) {}

  /// False if the run did not get there.
  bool edit() {
    std::string text = read_file(source_);
    text.insert(text.find(place_) + place_.size(), " + " + std::to_string(++edits_));
    std::this_thread::sleep_for(kTypingTime);
    const Clock::time_point start = Clock::now();
    std::unique_ptr<Session> next =
        open_session({.inputs = {source_},
                      .build = {.cache_folder = cache_.path(), .overlays = {{source_, text}}},
                      .local = local_engines(),
                      .engine_settings = {.stop_at_launches = true,
                                          .checksum_inputs = true,
                                          .keep_arrays = true,
                                          .steps = UnaskedSteps::IfReady},
                      .stdin_file = "/dev/null"});
    Recording recording;
    std::optional<double> outlined;
    while (recording.stopped_at() != launch_ && !recording.end()) {
      next->wait();
      for (Event& event : next->take_events()) {
        if (const auto* progress = std::get_if<Progress>(&event)) {
          if (progress->text.ends_with("the kernels")) reached["1_compiled_s"] = seconds_since(start);
          if (progress->activity == Activity::Starting) {
            reached["2_built_s"] = seconds_since(start);
            if (shown_) shown_->send(Cancel{});
          }
        }
        if (std::holds_alternative<Device>(event)) reached["3_launched_s"] = seconds_since(start);
        if (const auto* stop = std::get_if<Stopped>(&event); stop && stop->launch < launch_) next->send(Resume{});
        recording.apply(std::move(event));
      }
      const std::optional<LaunchOutline> outline = outlined || !device_ ? std::nullopt : next->build_facts().outline;
      if (outline && outlined_run(recording, *outline, *device_)) outlined = seconds_since(start);
    }
    reached["4_counted_s"] = seconds_since(start);
    seconds = outlined.value_or(reached["4_counted_s"]);
    device_ = recording.device();
    shown_ = std::move(next);
    return !recording.end();
  }

  /// To the first picture.
  double seconds = 0;
  /// The seconds from the edit to each stage.
  std::map<std::string, double> reached;

 private:
  fs::path source_;
  std::string place_;
  std::uint32_t launch_;
  int edits_ = 0;
  TempFolder cache_;
  std::unique_ptr<Session> shown_;
  std::optional<Device> device_;
};

void measure(benchmark::State& state, EditLoop& loop) {
  if (!loop.edit()) return state.SkipWithError("the program did not run");
  while (state.KeepRunning()) {
    if (!loop.edit()) return state.SkipWithError("the edit did not run");
    state.SetIterationTime(loop.seconds);
    for (const auto& [stage, seconds] : loop.reached)
      state.counters[stage].value += seconds / static_cast<double>(state.max_iterations);
  }
}

void kernel_edit(benchmark::State& state) {
  EditLoop loop("tests/engines/programs/kernels_only.cu", "y[i] = a * x[i]", 1);
  measure(state, loop);
}

/// `plain_s` is nvcc's own build of the file, and on a GPU, the run of what it built.
void program_edit(benchmark::State& state) {
  EditLoop loop("assets/examples/transpose.cu", "tile[threadIdx.x][threadIdx.y]", 2);
  measure(state, loop);
  const TempFolder folder;
  const Toolkit toolkit = find_toolkit();
  const ChosenEngine engine = choose_engine({});
  constexpr int kRuns = 3;
  const Clock::time_point start = Clock::now();
  for (int run = 0; run < kRuns; ++run) {
    const ToolResult built =
        run_to_end({.executable = toolkit.nvcc,
                    .arguments = {"-arch=" + engine.arch, WG_SOURCE_DIR "/assets/examples/transpose.cu", "-o",
                                  folder.path() / "a"},
                    .environment = {{"NVCC_CCBIN", find_host_compiler(toolkit)}}});
    if (!built.succeeded() || (!engine.profile && !run_to_end({.executable = folder.path() / "a"}).succeeded()))
      return state.SkipWithError("the plain build or run failed");
  }
  state.counters["plain_s"] = seconds_since(start) / kRuns;
}

BENCHMARK(kernel_edit)->UseManualTime()->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK(program_edit)->UseManualTime()->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace wg
