#include "viz/model/panels/launch_brackets.h"

#include <fmt/format.h>

namespace wg::viz {

std::string launch_brackets(const LaunchBegin& begin, std::string_view type) {
  const auto extent = [&](Dim3 size) {
    if (size.z > 1) return fmt::format("{}({}, {}, {})", type, size.x, size.y, size.z);
    return size.y > 1 ? fmt::format("{}({}, {})", type, size.x, size.y) : std::to_string(size.x);
  };
  const std::string shared = begin.dynamic_shared_bytes == 0 ? "" : fmt::format(", {}", begin.dynamic_shared_bytes);
  return fmt::format("<<<{}, {}{}>>>", extent(begin.grid), extent(begin.block), shared);
}

}  // namespace wg::viz
