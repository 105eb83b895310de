// How much of the host's memory an engine may take for its copies. Linux would grant more, and then kill the program.
#pragma once

#include <cstdint>
#include <filesystem>

namespace wg::engine {

/// Half of what is left, on the machine and within the limit of each control group that the process is in. `root` has
/// the folders `proc` and `sys`.
[[nodiscard]] std::uint64_t host_bytes_for_copies(const std::filesystem::path& root = "/");

}  // namespace wg::engine
