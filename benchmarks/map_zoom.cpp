// What the Map's frames cost while it zooms into a large array of a live program.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <vector>

#include "benchmarks/screen.h"
#include "benchmarks/whole_run.h"

namespace wg {
namespace {

constexpr int kFramesPerLevel = 60;
constexpr int kZoomLevels = 4;

/// The argument is the side of both arrays. The camera goes from the whole grid to an element's bytes and back, in a
/// 1080p window. Detail is fetched whenever the Map asks; the wait for it is not counted, but taking it in is.
void map_zoom(benchmark::State& state) {
  const auto session = open_session({.inputs = {WG_SOURCE_DIR "/benchmarks/programs/heat.cu"},
                                     .local = local_engines(),
                                     .engine_settings = {.stop_at_launches = true, .keep_arrays = true},
                                     .program_arguments = {std::to_string(state.range())}});
  Recording recording;
  const auto await_stops = [&](std::uint64_t stops) {
    while (recording.stops() < stops && !recording.end()) {
      session->wait();
      for (Event& event : session->take_events()) recording.apply(std::move(event));
    }
  };
  await_stops(1);
  if (recording.end()) return state.SkipWithError(recording.end()->message);
  Screen screen(1080, false);
  Viewer viewer(recording, true);
  const auto frame = [&](const Action& action) {
    const double start_ms = cpu_ms();
    viewer.navigator().sync();
    const double sync_ms = cpu_ms() - start_ms;
    FrameTime time = screen.frame(viewer, {action});
    time.build_ms += sync_ms;
    for (const Command& command : viewer.navigator().control().take_requests().commands) {
      session->send(command);
      await_stops(recording.stops() + 1);
    }
    return time;
  };
  const double first_ms = frame(action::Show{View::Map}).build_ms;
  frame(action::ZoomMap{.level = 0});
  while (state.KeepRunning()) {
    std::vector<FrameTime> times;
    constexpr int kFrames = kZoomLevels * kFramesPerLevel;
    for (int step = -kFrames; step <= kFrames; ++step)
      times.push_back(frame(action::ZoomMap{.level = static_cast<double>(kFrames - std::abs(step)) / kFramesPerLevel}));
    std::ranges::sort(times, {}, &FrameTime::build_ms);
    state.counters["first_frame"] = first_ms;
    state.counters["slowest"] = times.back().build_ms;
    state.counters["95th_percentile"] = times[times.size() * 95 / 100].build_ms;
    state.counters["windows_kept"] = static_cast<double>(recording.launches().front().cells.size());
    report(state, {{"median", median(times, &FrameTime::build_ms)}});
  }
}

BENCHMARK(map_zoom)->Arg(256)->Arg(4096)->Apply(once);

}  // namespace
}  // namespace wg
