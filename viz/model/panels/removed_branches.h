// Finds the ifs and loops of a kernel's source for which the compiler left no branch.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "viz/model/panels/text_lines.h"

namespace wg::viz {

enum class Removed { Branch, Loop };

/// By line. `lines` are those of the kernel's file.
[[nodiscard]] std::map<std::uint32_t, Removed> removed_branches(const Kernel& kernel, std::span<const CodeLine> lines);

}  // namespace wg::viz
