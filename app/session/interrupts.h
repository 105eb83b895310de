// Turns the signals that ask a command to end into a stop request.
#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace wg::app {

/// SIGINT, SIGTERM and SIGHUP, while this exists. Make it before the threads of the work, which inherit its mask.
class Interrupts {
 public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  [[nodiscard]] std::stop_token token() const { return arrived_.get_token(); }

 private:
  sigset_t original_ = {};
  std::stop_source arrived_;
  std::jthread watcher_;
};

}  // namespace wg::app
