#include "core/link/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "core/trace/codec.h"

namespace wg {
namespace {

/// Repeats a partial send or receive until all of `bytes` has passed.
template <class Byte, class Transfer>
bool transfer_all(std::span<Byte> bytes, Transfer transfer) {
  while (!bytes.empty()) {
    const ssize_t done = transfer(bytes.data(), bytes.size());
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(done));
  }
  return true;
}

}  // namespace

Channel::~Channel() { close(socket_); }

bool Channel::send(std::span<const std::uint8_t> message) const {
  const auto write = [this](const void* data, std::size_t size) { return ::send(socket_, data, size, MSG_NOSIGNAL); };
  const auto length = static_cast<std::uint32_t>(message.size());
  return transfer_all(std::as_bytes(std::span(&length, 1)), write) && transfer_all(message, write);
}

std::optional<std::vector<std::uint8_t>> Channel::receive() const {
  const auto read = [this](void* data, std::size_t size) { return recv(socket_, data, size, 0); };
  std::uint32_t length = 0;
  if (!transfer_all(std::as_writable_bytes(std::span(&length, 1)), read)) return std::nullopt;
  if (length > kMaxMessageBytes) throw MalformedData("a message is too long");
  std::vector<std::uint8_t> message(length);
  if (!transfer_all(std::span(message), read)) return std::nullopt;
  return message;
}

}  // namespace wg
