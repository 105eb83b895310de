#include "app/session/streams.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

namespace wg::app {
namespace {

constexpr int kPollMs = 100;

bool wait_for(int descriptor, short event, const std::stop_token& stop) {
  // Reading the terminal from the background would stop the whole window. With the signal blocked, it only fails.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  pollfd wanted{descriptor, event};
  while (!stop.stop_requested()) {
    if (poll(&wanted, 1, kPollMs) > 0) return true;
  }
  return false;
}

}  // namespace

std::string read_stream(int descriptor, std::size_t most_bytes, const std::stop_token& stop) {
  std::string bytes(most_bytes, '\0');
  while (wait_for(descriptor, POLLIN, stop)) {
    const ssize_t count = read(descriptor, bytes.data(), bytes.size());
    if (count >= 0) return bytes.erase(static_cast<std::size_t>(count));
    if (errno != EAGAIN && errno != EINTR && (errno != EIO || isatty(descriptor) == 0)) break;
    poll(nullptr, 0, kPollMs);
  }
  return {};
}

bool write_stream(int pipe, std::string_view bytes, const std::stop_token& stop) {
  while (!bytes.empty() && wait_for(pipe, POLLOUT, stop)) {
    // A pipe that has room takes this much without blocking.
    const ssize_t count = write(pipe, bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return bytes.empty();
}

}  // namespace wg::app
