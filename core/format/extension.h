// File types are told apart whatever their case, since Windows and its memory sticks change it.
#pragma once

#include <cctype>
#include <filesystem>
#include <string>

namespace wg {

[[nodiscard]] inline std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

/// With its dot.
[[nodiscard]] inline std::string lower_extension(const std::filesystem::path& file) {
  return lower_case(file.extension());
}

}  // namespace wg
