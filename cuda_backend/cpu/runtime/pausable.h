// A function that can stop halfway and go on later, whichever thread asks for that.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace wg::engine::cpu {

/// It has a thread for its stack, but runs only while another thread waits in resume(), and so under that one's locks.
class Pausable {
 public:
  /// `body` gets the function that pauses it.
  explicit Pausable(std::function<void(const std::function<void()>&)> body);
  Pausable(const Pausable&) = delete;
  Pausable& operator=(const Pausable&) = delete;
  /// Unwinds a body that has not finished.
  ~Pausable();

  /// Runs it to its next pause. Returns whether it has finished, and throws what it has thrown.
  [[nodiscard]] bool resume();

 private:
  enum class Side { Caller, Body };

  void hand_turn_to(Side side);
  void await_turn(Side side);

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  Side turn_ = Side::Caller;
  bool is_finished_ = false;
  bool is_abandoned_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace wg::engine::cpu
