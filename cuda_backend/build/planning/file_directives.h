// The lines by which PTX names its source files. They spell out the folder of the build, which is new each time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wg::build {

/// The paths of the `.file` directives, as they are spelt there and in their order.
[[nodiscard]] std::vector<std::string_view> paths_in_ptx(std::string_view ptx);

/// The same text with those paths left out.
[[nodiscard]] std::string without_paths(std::string_view ptx);

}  // namespace wg::build
