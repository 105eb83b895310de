// Reads from the source how a thread changes a value between its read and its write. No trace has arithmetic.
#pragma once

#include <cstdint>
#include <string_view>

namespace wg {

enum class UpdateForm : std::uint8_t { Unknown, Adds, Multiplies };

/// Lines count from 1. It is Unknown unless the text leaves no doubt.
[[nodiscard]] UpdateForm update_form(std::string_view source, std::uint32_t load_line, std::uint32_t store_line);

}  // namespace wg
