// printf as kernels have it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace wg::engine::cpu {

/// What can be read from a generic address on.
using ReadMemory = std::function<std::span<const std::byte>(std::uint64_t)>;

/// Up to the first zero byte, or the end of its memory.
[[nodiscard]] std::string_view text_at(std::uint64_t address, const ReadMemory& read);

/// Appends to `output`, and returns the number of arguments, or -1 without a format. The arguments lie one after the
/// other, each aligned to its size. A conversion that has no argument, or that CUDA lacks, is printed as it stands.
int device_printf(std::string& output, std::uint64_t format, std::uint64_t arguments, const ReadMemory& read);

}  // namespace wg::engine::cpu
