// Does something after a delay, unless it is destroyed first.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace wg::app {

/// `ring` runs on the returned thread, whose destructor calls it off.
[[nodiscard]] inline std::jthread start_alarm(std::chrono::duration<double> delay, std::function<void()> ring) {
  return std::jthread([delay, action = std::move(ring)](const std::stop_token& called_off) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, called_off, delay, [] { return false; });
    if (!called_off.stop_requested()) action();
  });
}

}  // namespace wg::app
