#include "cuda_backend/engine/link/socket_client.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <thread>

#include "core/link/local_socket.h"
#include "core/trace/codec.h"

namespace wg::engine {
namespace {

/// The streams of the program's C++ library, which is not the one that an engine brings along. They have buffers of
/// their own after sync_with_stdio(false).
void flush_cpp_streams() {
  constexpr const char* kFlush = "_ZNSo5flushEv";
  constexpr const char* kWideFlush = "_ZNSt13basic_ostreamIwSt11char_traitsIwEE5flushEv";
  for (const auto& [stream_name, flush_name] : {std::pair{"_ZSt4cout", kFlush},
                                                {"_ZSt4clog", kFlush},
                                                {"_ZSt5wcout", kWideFlush},
                                                {"_ZSt5wclog", kWideFlush}}) {
    void* stream = dlsym(RTLD_DEFAULT, stream_name);
    auto* flush = reinterpret_cast<void* (*)(void*)>(dlsym(RTLD_DEFAULT, flush_name));
    // One that was never constructed is all zeros.
    if (stream != nullptr && flush != nullptr && *static_cast<void**>(stream) != nullptr) flush(stream);
  }
}

}  // namespace

void end_program() {
  if (ftrylockfile(stdout) == 0) std::fflush(stdout);
  // Another thread may hold a stream's lock for good, as one that reads stdin does, so the rest gets little time.
  try {
    std::thread([] {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      _exit(1);
    }).detach();
  } catch (const std::system_error&) {
    _exit(1);
  }
  flush_cpp_streams();
  std::fflush(nullptr);
  _exit(1);
}

SocketClient::SocketClient(const char* socket_path)
    : channel_(connect_to_socket(socket_path).release()), limit_(std::filesystem::path(socket_path).parent_path()) {
  // The thread inherits this mask, so that the program's signals go to its own threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([this] { listen(); }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void SocketClient::listen() {
  while (!cancelled_) {
    const auto message = channel_.receive();
    const Command command = message ? decode_command(*message) : Cancel{};
    cancelled_ = std::holds_alternative<Cancel>(command);
    const std::scoped_lock lock(mutex_);
    commands_.push_back(command);
    arrived_.notify_one();
  }
  // Long enough for a replay to see the flag and have its threads leave the GPU.
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  end_program();
}

void SocketClient::send(const Event& event) {
  const auto pass_on = [this](const Event& admitted) {
    const std::vector<std::uint8_t> message = encode(admitted);
    limit_.add(admitted, message.size());
    if (!channel_.send(message)) cancelled_ = true;
  };
  if (limit_.admits(event)) return pass_on(event);
  std::ranges::for_each(limit_.replace(event), pass_on);
}

bool SocketClient::has_command() const {
  const std::scoped_lock lock(mutex_);
  return !commands_.empty();
}

Command SocketClient::next_command() {
  // The viewer has not heard of the stop.
  if (limit_.is_reached()) return Resume{.stop_again = false};
  std::unique_lock lock(mutex_);
  arrived_.wait(lock, [this] { return !commands_.empty(); });
  Command command = std::move(commands_.front());
  commands_.pop_front();
  return command;
}

}  // namespace wg::engine
