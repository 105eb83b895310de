// Draws the viewer's frames with no display, and times them.
#pragma once

#include <benchmark/benchmark.h>
#include <glad/glad.h>
#include <imgui.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "app/gui/offscreen/offscreen.h"
#include "core/system/files.h"
#include "viz/views/viewer.h"

namespace wg {

using namespace app;
using namespace viz;

inline constexpr double kFrameSeconds = 1.0 / 60;
/// A scene is measured at this many places, spread over its timeline.
inline constexpr int kPlaces = 15;
inline constexpr int k4K = 2160;

using Figures = std::map<std::string, double>;

inline double now_ms(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}
inline double cpu_ms() { return now_ms(CLOCK_THREAD_CPUTIME_ID); }
inline double process_ms() { return now_ms(CLOCK_PROCESS_CPUTIME_ID); }
inline double wall_ms() { return now_ms(CLOCK_MONOTONIC); }

/// A view at one zoom. Each starts from where the one before it left off.
struct Scene {
  std::string name;
  std::vector<Action> actions;
  std::string button;
  bool is_large = false;
};

struct FrameTime {
  /// Of this thread: the actions, moving the cursor, and laying out every shape and text.
  double build_ms = 0;
  /// On the wall clock, until the driver has painted the last pixel.
  double whole_ms = 0;
  /// The CPU time of all threads until then, a software driver's included. Other programs do not add to it.
  double threads_ms = 0;
};

inline double median(std::vector<FrameTime> times, double FrameTime::* part) {
  std::ranges::sort(times, {}, part);
  return times[times.size() / 2].*part;
}

/// A 16:9 window. Unless it `paints`, it has one pixel to paint into, which spares a software driver the rest.
class Screen {
 public:
  Screen(int height, bool paints) : height_(height), offscreen_(paints ? height * 16 / 9 : 1, paints ? height : 1) {}

  FrameTime frame(Viewer& viewer, const std::vector<Action>& actions = {}) {
    const FrameTime start{cpu_ms(), wall_ms(), process_ms()};
    for (const Action& action : actions) viewer.navigator().apply(action);
    viewer.navigator().advance(kFrameSeconds);
    offscreen_.prepare_frame(1);
    ImGui::GetIO().DisplaySize = {static_cast<float>(height_) * 16 / 9, static_cast<float>(height_)};
    canvas_.begin_frame();
    viewer.draw(canvas_, true);
    const double build_ms = cpu_ms() - start.build_ms;
    canvas_.end_frame();
    glFinish();
    return {build_ms, wall_ms() - start.whole_ms, process_ms() - start.threads_ms};
  }

  /// Returns the first frame's time, which includes the indexes that the scene needs.
  FrameTime enter(Viewer& viewer, const Scene& scene) {
    viewer.set_large(scene.is_large);
    const FrameTime first = frame(viewer, scene.actions);
    if (!scene.button.empty()) click(viewer, scene.button);
    return first;
  }

  /// A playing frame at each place.
  std::vector<FrameTime> play(Viewer& viewer) {
    std::vector<FrameTime> times(kPlaces);
    for (int place = 0; place < kPlaces; ++place) {
      viewer.navigator().apply(action::Seek{viewer.navigator().duration() * (place + 0.5) / kPlaces});
      viewer.navigator().apply(action::TogglePlay{});
      times[place] = frame(viewer);
    }
    return times;
  }

 private:
  void click(Viewer& viewer, const std::string& label) {
    const auto text = std::ranges::find(canvas_.drawn_texts(), label, &DrawnText::text);
    if (text == canvas_.drawn_texts().end()) throw std::runtime_error("there is no button " + label);
    const Point at = canvas_.to_window(text->bounds).center();
    ImGui::GetIO().AddMousePosEvent(at.x, at.y);
    for (const bool is_down : {true, false}) {
      ImGui::GetIO().AddMouseButtonEvent(0, is_down);
      frame(viewer);
    }
  }

  int height_;
  Offscreen offscreen_;
  Canvas canvas_{data_folder() / "fonts"};
};

/// A counter for each figure. The benchmark's time is the worst of them.
inline void report(benchmark::State& state, const Figures& figures_ms) {
  double worst_ms = 0;
  for (const auto& [name, ms] : figures_ms) worst_ms = std::max<double>(worst_ms, state.counters[name] = ms);
  state.SetIterationTime(worst_ms / 1000);
  state.SetLabel(describe_current_graphics());
}

inline void once(benchmark::Benchmark* each) { each->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(1); }

}  // namespace wg
