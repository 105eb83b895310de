// A source file's bytes as text, and back: its encoding, BOM and line ends.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wg {

/// What is not UTF-8 is read as Latin-1.
[[nodiscard]] std::string as_utf8(std::string bytes);

/// The bytes to give the compiler: UTF-16 becomes UTF-8, and all else stays, so that string literals do.
[[nodiscard]] std::string compilable_text(std::string bytes);

/// UTF-8 with LF line ends and no BOM, with the lines that the compiler counts.
[[nodiscard]] std::string displayable_text(std::string bytes);

/// The inverse: `text` with the encoding, BOM and line ends of `original`. Empty if that encoding lacks one of its
/// characters.
[[nodiscard]] std::optional<std::string> encoded_like(const std::string& original, std::string_view text);

[[nodiscard]] std::string base64_of(std::string_view bytes);

}  // namespace wg
