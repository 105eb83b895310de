// Unix sockets, through which a program reaches the Warpglass that started it.
#pragma once

#include <filesystem>

#include "core/file/descriptor.h"

namespace wg {

/// All throw std::system_error.
[[nodiscard]] Descriptor listen_on_socket(const std::filesystem::path& path);
[[nodiscard]] Descriptor accept_connection(const Descriptor& listener);
[[nodiscard]] Descriptor connect_to_socket(const std::filesystem::path& path);

}  // namespace wg
