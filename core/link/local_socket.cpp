#include "core/link/local_socket.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <system_error>

namespace wg {
namespace {

sockaddr_un socket_address(const std::filesystem::path& path) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  path.native().copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

}  // namespace

Descriptor listen_on_socket(const std::filesystem::path& path) {
  const sockaddr_un address = socket_address(path);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!listener || bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw std::system_error(errno, std::generic_category(), "Cannot listen on " + path.string());
  }
  return listener;
}

Descriptor accept_connection(const Descriptor& listener) {
  Descriptor connection(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!connection) throw std::system_error(errno, std::generic_category(), "Cannot connect to the program");
  return connection;
}

Descriptor connect_to_socket(const std::filesystem::path& path) {
  const sockaddr_un address = socket_address(path);
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot reach Warpglass");
  return connection;
}

}  // namespace wg
