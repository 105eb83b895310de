// Reads from a cubin what nvdisasm does not tell when it is given bare instructions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace wg::build {

inline constexpr std::size_t kInstructionBytes = 16;

struct KernelSection {
  std::string name;
  std::string code;
  /// By their offsets in `code`: the kernel and the functions that ptxas built into it, and where each PTX line starts.
  std::map<std::uint64_t, std::string> functions;
  std::map<std::uint64_t, std::uint32_t> ptx_lines;
};

/// Empty unless the cubin has one section of code, with line numbers, and nothing in it left for the loader to fill in.
[[nodiscard]] std::optional<KernelSection> read_kernel_section(std::string_view cubin);

}  // namespace wg::build
