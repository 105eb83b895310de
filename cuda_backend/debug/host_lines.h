// Which of the user's lines each piece of an executable's host code comes from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cuda_backend/plan/plan.h"

namespace wg::debug {

/// The index of the user's file that the compiler has spelled so, or -1.
using IndexOfFile = std::function<std::int32_t(const std::string& spelled)>;

/// As HostLines::ranges. Empty for an executable with no DWARF. What cannot be read is left out.
[[nodiscard]] std::vector<wire::HostRange> read_host_ranges(const std::filesystem::path& executable,
                                                            const IndexOfFile& index_of);

}  // namespace wg::debug
