// The lines by which PTX names its source files. They spell out the folder of the build, which is new each time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wg::build {

/// Undoes the escapes of PTX strings and line markers: octal bytes, and a backslash before any other character.
[[nodiscard]] std::string unescaped(std::string_view text);

/// The paths of the `.file` directives, in their order and unescaped, as the PTX parser gives them.
[[nodiscard]] std::vector<std::string> paths_in_ptx(std::string_view ptx);

/// The same text with those paths left out.
[[nodiscard]] std::string without_paths(std::string_view ptx);

}  // namespace wg::build
