// What the window's frames cost with large recordings and no display. docs/reference/performance.md has the figures.
#include <benchmark/benchmark.h>
#include <glad/glad.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <map>

#include "app/gui/offscreen/offscreen.h"
#include "app/gui/shell/desktop_shell.h"
#include "benchmarks/large_runs.h"
#include "benchmarks/screen.h"
#include "core/file/recording_reader.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"

namespace wg {
namespace {

/// Once the allocator has given back what it can. So a smaller run also reuses no pages that a larger must ask for.
double resident_bytes() {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

Recording recording_of(std::vector<Event> events) {
  Recording recording;
  for (Event& event : events) recording.apply(std::move(event));
  return recording;
}

std::vector<Scene> scenes_of(Bulk bulk) {
  using action::Show;
  if (bulk == Bulk::Launches) return {{"gpu", {action::SelectLaunch{3000}}}, {"compare", {Show{View::Compare}}}};
  if (bulk == Bulk::Blocks) {
    return {{"gpu"},
            {.name = "gpu_large", .is_large = true},
            {"gpu_32_slots", {action::SelectLaunch{2}}},
            {"memory", {Show{View::Memory}}},
            {"sizing", {Show{View::Sizing}}},
            {"compare", {Show{View::Compare}}}};
  }
  return {{"gpu"},
          {"block", {Show{View::Block}}},
          {.name = "block_large", .is_large = true},
          {"warps", {Show{View::Warps}}},
          {"code", {Show{View::Code}}},
          {"compare", {action::CompareRequests{}}},
          {"arrays", {Show{View::Data}}},
          {"arrays_global", {action::SelectElement{Element{}}}},
          {"arrays_zoomed", {}, "Zoom in"},
          {"all_warps", {Show{View::Block}, action::ToggleInterleaving{}}}};
}

void play_scenes(benchmark::State& state, Bulk bulk, int height, double FrameTime::* part) {
  while (state.KeepRunning()) {
    const Recording recording = recording_of(large_run(bulk));
    Screen screen(height, part == &FrameTime::whole_ms);
    Viewer viewer(recording, false);
    Figures figures;
    double threads_ms = 0;
    double entering_ms = 0;
    for (const Scene& scene : scenes_of(bulk)) {
      entering_ms = std::max(entering_ms, screen.enter(viewer, scene).build_ms);
      const std::vector<FrameTime> times = screen.play(viewer);
      figures[scene.name] = median(times, part);
      threads_ms = std::max(threads_ms, median(times, &FrameTime::threads_ms));
    }
    if (part == &FrameTime::whole_ms) {
      state.counters["worst_cpu_of_all_threads"] = threads_ms;
    } else {
      state.counters["worst_first_frame"] = entering_ms;
    }
    report(state, figures);
  }
}

/// At 4K, which has the most to lay out.
void window_build(benchmark::State& state, Bulk bulk) { play_scenes(state, bulk, k4K, &FrameTime::build_ms); }

void window_whole(benchmark::State& state, Bulk bulk) {
  play_scenes(state, bulk, static_cast<int>(state.range()), &FrameTime::whole_ms);
}

/// The slowest frame, over all scenes, that follows each way of moving the cursor.
void window_seek(benchmark::State& state, Bulk bulk) {
  while (state.KeepRunning()) {
    const Recording recording = recording_of(large_run(bulk));
    Screen screen(k4K, false);
    Viewer viewer(recording, false);
    const Navigator& navigator = viewer.navigator();
    Figures figures;
    const auto move = [&](const char* name, const Action& action) {
      figures[name] = std::max(figures[name], screen.frame(viewer, {action}).build_ms);
    };
    for (const Scene& scene : scenes_of(bulk)) {
      screen.enter(viewer, scene);
      for (const double share : {0.9, 0.1}) {
        move("jump", action::Seek{share * navigator.duration()});
        move("step", action::Step{});
        move("step", action::StepBack{});
        if (navigator.inside_block()) {
          move("line", action::Step{Stride::Line});
          move("barrier", action::StepBack{Stride::Barrier});
          move("run_to_line", action::RunToLine{{navigator.kernel().file, navigator.kernel().line}});
          move("costliest", action::Pose{navigator.view()});
        } else {
          move("wave", action::Step{Stride::Wave});
        }
      }
    }
    report(state, figures);
  }
}

struct Cost {
  double load_ms = 0;
  double bytes = 0;
  std::map<std::string, std::vector<FrameTime>> frames;  ///< By scene.
};

/// Loading is reading the file, and the first frame of every scene.
Cost cost_of(Screen& screen, Bulk bulk, std::uint32_t tenths) {
  const TempFolder folder;
  save_run(large_run(bulk, tenths), folder.path() / "large.wgr");
  Cost cost{.bytes = -resident_bytes()};
  cost.load_ms = -cpu_ms();
  Recording recording;
  read_recording(folder.path() / "large.wgr", [&](Event event) { recording.apply(std::move(event)); });
  Viewer viewer(recording, false);
  cost.load_ms += cpu_ms();
  for (const Scene& scene : scenes_of(bulk)) {
    cost.load_ms += screen.enter(viewer, scene).build_ms;
    cost.frames[scene.name] = screen.play(viewer);
  }
  cost.bytes += resident_bytes();
  return cost;
}

/// The counters divide the full run's CPU time and memory by those of a tenth of it; a scene's is for building its
/// frame. The time is the full run's loading.
void window_tenfold(benchmark::State& state, Bulk bulk) {
  while (state.KeepRunning()) {
    Screen screen(1080, true);
    // The first use makes the glyphs and buffers.
    cost_of(screen, bulk, 1);
    const Cost tenth = cost_of(screen, bulk, 1);
    const Cost full = cost_of(screen, bulk, 10);
    double worst = 0;
    for (const auto& [name, times] : full.frames) {
      const auto ratio = [&](double FrameTime::* part) {
        return median(times, part) / median(tenth.frames.at(name), part);
      };
      state.counters[name] = ratio(&FrameTime::build_ms);
      worst = std::max(worst, ratio(&FrameTime::threads_ms));
    }
    state.counters["worst_with_painting"] = worst;
    state.counters["load"] = full.load_ms / tenth.load_ms;
    state.counters["memory"] = full.bytes / tenth.bytes;
    state.counters["full_MiB"] = full.bytes / (1 << 20);
    state.SetIterationTime(full.load_ms / 1000);
    state.SetLabel(describe_current_graphics());
  }
}

/// From no OpenGL context to the pixels of the first frame that plays, at 1080p. With no bulk, the bundled recording.
void window_start(benchmark::State& state, std::optional<Bulk> bulk) {
  const TempFolder folder;
  const std::filesystem::path file = bulk ? folder.path() / "large.wgr" : bundled_recording();
  if (bulk) save_run(large_run(*bulk), file);
  while (state.KeepRunning()) {
    const double start_ms = wall_ms();
    const double start_threads_ms = process_ms();
    const Offscreen offscreen(1920, 1080);
    Canvas canvas(data_folder() / "fonts");
    const double graphics_ms = wall_ms() - start_ms;
    // As in the window, a frame is drawn when there are events.
    std::atomic_flag has_events;
    const auto wake = [&] {
      has_events.test_and_set();
      has_events.notify_one();
    };
    DesktopShell workbench({.inputs = {file}},
                           [&](SessionOptions options) { return open_session(std::move(options), wake); });
    while (!workbench.animating()) {
      if (workbench.end()) return state.SkipWithError(workbench.end()->message);
      has_events.wait(false);
      has_events.clear();
      offscreen.prepare_frame(kFrameSeconds);
      workbench.frame(canvas, kFrameSeconds);
      glFinish();
    }
    state.counters["cpu_of_all_threads"] = process_ms() - start_threads_ms;
    report(state, {{"all", wall_ms() - start_ms}, {"graphics", graphics_ms}});
  }
}

BENCHMARK_CAPTURE(window_start, bundled, std::nullopt)->Apply(once);
BENCHMARK_CAPTURE(window_start, blocks, Bulk::Blocks)->Apply(once);
BENCHMARK_CAPTURE(window_start, events, Bulk::Events)->Apply(once);
BENCHMARK_CAPTURE(window_build, blocks, Bulk::Blocks)->Apply(once);
BENCHMARK_CAPTURE(window_build, events, Bulk::Events)->Apply(once);
BENCHMARK_CAPTURE(window_build, one_block, Bulk::OneBlock)->Apply(once);
BENCHMARK_CAPTURE(window_build, launches, Bulk::Launches)->Apply(once);
BENCHMARK_CAPTURE(window_whole, blocks, Bulk::Blocks)->Arg(1080)->Arg(k4K)->Apply(once);
BENCHMARK_CAPTURE(window_whole, events, Bulk::Events)->Arg(1080)->Arg(k4K)->Apply(once);
BENCHMARK_CAPTURE(window_seek, blocks, Bulk::Blocks)->Apply(once);
BENCHMARK_CAPTURE(window_seek, events, Bulk::Events)->Apply(once);
BENCHMARK_CAPTURE(window_tenfold, blocks, Bulk::Blocks)->Apply(once);
BENCHMARK_CAPTURE(window_tenfold, events, Bulk::Events)->Apply(once);
BENCHMARK_CAPTURE(window_tenfold, launches, Bulk::Launches)->Apply(once);

}  // namespace
}  // namespace wg
