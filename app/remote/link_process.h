// The process that carries a link: ssh, or a launcher.
#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/file/descriptor.h"

namespace wg::app::remote {

/// Unlike a Process it keeps the terminal, on which ssh asks for a password. It gets SIGTERM when the thread that
/// constructed this ends, and never SIGINT: Ctrl-C is for Warpglass to pass on.
class LinkProcess {
 public:
  /// `socket` becomes its stdin and stdout. Throws std::runtime_error if the command is not found.
  LinkProcess(std::vector<std::string> command, Descriptor socket);
  LinkProcess(const LinkProcess&) = delete;
  LinkProcess& operator=(const LinkProcess&) = delete;
  ~LinkProcess() { finish({}); }

  /// Its last few lines on stderr, as one line that is safe to print.
  [[nodiscard]] std::string last_words(std::size_t lines) const;
  /// From then on, none of those is from before the backend started.
  [[nodiscard]] bool has_heard_backend() const;

  /// Gives it this long to end by itself. Returns its status, as a shell has it.
  int finish(std::chrono::milliseconds grace);

 private:
  bool ends_within(std::chrono::milliseconds limit);
  void note(const std::string& words);

  int id_ = 0;
  int status_ = 0;
  Descriptor stderr_;
  mutable std::mutex mutex_;
  std::string said_;
  bool has_heard_backend_ = false;
  std::jthread listener_;
};

/// With no control characters, and as UTF-8.
[[nodiscard]] std::string printable(std::string text);

}  // namespace wg::app::remote
