// Finds the width of a matrix, which neither pointers nor PTX keep, from the addresses of a block's threads.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/events.h"

namespace wg {

/// For each array, the elements in one row if the block walks it as a matrix, else 0.
[[nodiscard]] std::vector<std::uint64_t> infer_row_elements(std::span<const Array> arrays, const Kernel& kernel,
                                                            Dim3 block, const BlockTrace& trace);

}  // namespace wg
