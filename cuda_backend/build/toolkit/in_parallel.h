// Spreads jobs that wait for tools over the cores.
#pragma once

#include <cstddef>
#include <functional>

namespace wg::build {

/// Calls `job` with 0 to count - 1, as many at once as there are cores, and passes on what one throws.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace wg::build
