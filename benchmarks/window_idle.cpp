// The real program's window on an X server of the benchmark's own: how soon it plays, and what it costs when paused.
#include <benchmark/benchmark.h>

#include <chrono>
#include <ctime>
#include <thread>

#include "benchmarks/large_runs.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"

namespace wg {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using namespace std::chrono_literals;

ProcessOptions on_path(std::vector<std::string> words, const std::string& display = {}) {
  return {.executable = "/usr/bin/env", .arguments = std::move(words), .environment = {{"DISPLAY", display}}};
}

/// Runs an xdotool command on the window, and returns what it printed.
std::string xdotool(const std::string& display, std::vector<std::string> words) {
  words.insert(words.begin(), {"xdotool", "search", "--name", "Warpglass"});
  return run_to_end(on_path(std::move(words), display)).out;
}

bool title_gets(const std::string& display, std::string_view word) {
  for (const Clock::time_point limit = Clock::now() + 10s; Clock::now() < limit; std::this_thread::sleep_for(20ms)) {
    if (xdotool(display, {"getwindowname"}).find(word) != std::string::npos) return true;
  }
  return false;
}

/// Of all the process's threads.
Seconds cpu_time(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0)
    throw std::runtime_error("the window's process has gone");
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// The time is from starting the process until its title says that it plays.
void window_idle(benchmark::State& state) {
  if (!run_to_end(on_path({"Xvfb", "-help"})).succeeded() || !run_to_end(on_path({"xdotool", "version"})).succeeded())
    return state.SkipWithMessage("Xvfb or xdotool is not installed");
  const Process server(
      on_path({"Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"}));
  std::string display = ":";
  while (!display.ends_with('\n')) {
    if (!read_some(server.stdout_pipe(), display)) return state.SkipWithError("Xvfb did not start");
  }
  display.pop_back();
  while (state.KeepRunning()) {
    const TempFolder settings;
    const Clock::time_point start = Clock::now();
    const Process program(
        {.executable = std::filesystem::canonical("/proc/self/exe").replace_filename("warpglass"),
         .arguments = {bundled_recording().string()},
         .environment = {
             {"DISPLAY", display}, {"WAYLAND_DISPLAY", ""}, {"XDG_CONFIG_HOME", settings.path().string()}}});
    if (!title_gets(display, "playing")) return state.SkipWithError("the window did not open");
    state.SetIterationTime(Seconds(Clock::now() - start).count());
    // There is no window manager to hand out the focus.
    xdotool(display, {"windowfocus", "--sync"});
    run_to_end(on_path({"xdotool", "key", "space"}, display));
    if (!title_gets(display, "paused")) return state.SkipWithError("the window did not pause");
    const pid_t process = std::stoi(xdotool(display, {"getwindowpid"}));
    std::this_thread::sleep_for(1s);
    constexpr Seconds kWatched = 2s;
    const Seconds before = cpu_time(process);
    std::this_thread::sleep_for(kWatched);
    state.counters["percent_of_a_core"] = 100 * ((cpu_time(process) - before) / kWatched);
  }
}

BENCHMARK(window_idle)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(1);

}  // namespace
}  // namespace wg
