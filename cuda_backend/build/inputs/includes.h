// The headers that a text names, whatever #if they stand under.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace wg::build {

/// The environment variables that list more folders for the compiler to look in.
inline constexpr std::array kHeaderPathVariables{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};

struct Include {
  std::string name;
  /// In quotes, so that it is first looked for beside the file.
  bool is_quoted = false;
};

[[nodiscard]] std::vector<Include> includes_in(const std::string& text);

/// What an #include of a macro can stand for, where `text` also defines that macro as a header's name.
[[nodiscard]] std::vector<Include> includes_through_macros(const std::string& text);

}  // namespace wg::build
