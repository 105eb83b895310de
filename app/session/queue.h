// Values on their way from one thread to another.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>

namespace wg::app {

template <class Value>
class Queue {
 public:
  void push(Value value) {
    const std::scoped_lock lock(mutex_);
    values_.push_back(std::move(value));
    filled_.notify_one();
  }

  /// Blocks. Empty once a stop is requested and nothing is left.
  [[nodiscard]] std::optional<Value> pop(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, stop, [this] { return !values_.empty(); });
    return take();
  }

  /// Also empty if nothing comes in time.
  [[nodiscard]] std::optional<Value> pop(const std::stop_token& stop, std::chrono::milliseconds limit) {
    std::unique_lock lock(mutex_);
    filled_.wait_for(lock, stop, limit, [this] { return !values_.empty(); });
    return take();
  }

 private:
  std::optional<Value> take() {
    if (values_.empty()) return std::nullopt;
    std::optional<Value> value = std::move(values_.front());
    values_.pop_front();
    return value;
  }

  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::deque<Value> values_;
};

}  // namespace wg::app
