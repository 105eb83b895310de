// How long the window takes from a change of shape to its new picture, on a GPU.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "app/gui/offscreen/offscreen.h"
#include "app/gui/shell/desktop_shell.h"
#include "app/session/local/local_engines.h"
#include "core/analysis/costs/shapes.h"
#include "core/system/files.h"

namespace wg {
namespace {

using namespace app;
using namespace viz;

using Clock = std::chrono::steady_clock;

/// The Sizing view of a live run. It draws frame after frame.
class SizingWindow {
 public:
  explicit SizingWindow(std::uint32_t launch)
      : workbench_({.inputs = {WG_SOURCE_DIR "/benchmarks/programs/shapes.cu"},
                    .local = local_engines(),
                    .engine = EngineChoice::Gpu,
                    .engine_settings = {.stop_at_launches = true, .only_launch = launch}},
                   [](SessionOptions options) { return open_session(std::move(options)); }) {
    while (!workbench_.end() && !navigator().recording().stopped_at()) draw();
    navigator().apply(action::SelectLaunch{launch});
    navigator().apply(action::Show{View::Sizing});
    draw();
  }

  [[nodiscard]] Navigator& navigator() { return workbench_.navigator(); }
  [[nodiscard]] const std::optional<RunEnd>& end() const { return workbench_.end(); }

  /// Returns the milliseconds until the pixels of the first frame that shows the finished trial.
  double change(Dim3 block) {
    const Clock::time_point start = Clock::now();
    navigator().apply(action::Resize{.block = block});
    do {
      draw();
    } while (navigator().sizing().result() == nullptr && !end());
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }

  /// Returns its milliseconds.
  double draw() {
    const Clock::time_point start = Clock::now();
    offscreen_.prepare_frame(0.01);
    workbench_.frame(canvas_, 0);
    benchmark::DoNotOptimize(offscreen_.read());
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }

 private:
  Offscreen offscreen_{1280, 720};
  Canvas canvas_{data_folder() / "fonts"};
  DesktopShell workbench_;
};

/// Goes through the shapes of a sweep. The time is the median.
void shape_change(benchmark::State& state) {
  while (state.KeepRunning()) {
    SizingWindow window(static_cast<std::uint32_t>(state.range()));
    if (window.end()) return state.SkipWithError(window.end()->message);
    const LaunchBegin& own = window.navigator().sizing().own().begin;
    std::vector<double> changes_ms;
    double worst_short_ms = 0;
    for (const Dim3 block : sweep_blocks(own)) {
      if (block == own.block) continue;
      changes_ms.push_back(window.change(block));
      const Launch* trial = window.navigator().sizing().result();
      if (trial == nullptr) return state.SkipWithError("the run ended: " + window.end()->message);
      if (trial->verdict.value().result != Result::Same) return state.SkipWithError(trial->verdict->message);
      if (trial->timing.value().median_us <= 1000) worst_short_ms = std::max(worst_short_ms, changes_ms.back());
    }
    state.counters["first_ms"] = changes_ms.front();
    std::ranges::sort(changes_ms);
    state.SetIterationTime(changes_ms[changes_ms.size() / 2] / 1000);
    state.counters["worst_up_to_1_ms"] = worst_short_ms;
    state.counters["worst_ms"] = changes_ms.back();
    state.counters["frame_ms"] = window.draw();
  }
}

BENCHMARK(shape_change)->DenseRange(1, 4)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(1);

}  // namespace
}  // namespace wg
