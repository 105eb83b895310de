// How long a GPU takes to answer a sweep.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <span>
#include <vector>

#include "app/session/local/local_engines.h"
#include "app/session/session.h"
#include "core/analysis/costs/shapes.h"

namespace wg {
namespace {

using namespace app;

/// A live run, stopped at one launch.
class StoppedRun {
 public:
  explicit StoppedRun(std::uint32_t launch)
      : session_(open_session({.inputs = {WG_SOURCE_DIR "/benchmarks/programs/shapes.cu"},
                               .local = local_engines(),
                               .engine = EngineChoice::Gpu,
                               .engine_settings = {.stop_at_launches = true, .only_launch = launch}})) {
    await_stops(1);
  }

  [[nodiscard]] const Recording& recording() const { return recording_; }
  [[nodiscard]] const LaunchBegin& launch() const { return recording_.launches().back().begin; }

  /// The milliseconds from asking until the recording holds all the answers.
  double try_blocks(std::span<const Dim3> blocks) {
    const auto start = std::chrono::steady_clock::now();
    for (const Dim3 block : blocks) {
      session_->send(TryShape{.launch = launch().launch,
                              .trial = next_trial_++,
                              .grid = covering_grid(launch(), block),
                              .block = block,
                              .detailed = true,
                              .skips_values = true});
    }
    await_stops(recording_.stops() + blocks.size());
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  void await_stops(std::uint64_t count) {
    while (recording_.stops() < count && !recording_.end()) {
      session_->wait();
      for (Event& event : session_->take_events()) recording_.apply(std::move(event));
    }
  }

  std::unique_ptr<Session> session_;
  Recording recording_;
  std::uint32_t next_trial_ = kFirstTrial;
};

/// The time is that of a sweep of 32 shapes.
void sweep(benchmark::State& state) {
  while (state.KeepRunning()) {
    StoppedRun run(static_cast<std::uint32_t>(state.range()));
    if (run.recording().end()) return state.SkipWithError(run.recording().end()->message);
    const std::vector<Dim3> blocks = sweep_blocks(run.launch());
    state.SetIterationTime(run.try_blocks(blocks) / 1000);
    for (const auto& [number, trial] : run.recording().trials()) {
      if (!trial.verdict || trial.verdict->result != Result::Same) return state.SkipWithError("a trial went wrong");
    }
    const Launch& own_shape =
        run.recording().trials().at(kFirstTrial + (std::ranges::find(blocks, run.launch().block) - blocks.begin()));
    state.SetLabel(run.recording().kernel_of(own_shape).name);
    state.counters["kernel_ms"] = own_shape.timing.value().median_us / 1000;
    state.counters["count_ms"] = own_shape.counts.value().elapsed_ms;
  }
}

BENCHMARK(sweep)->DenseRange(1, 4)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(1);

}  // namespace
}  // namespace wg
