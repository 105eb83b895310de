// Reads and writes of pipes and terminals that a stop request ends. They are for threads of their own, in which they
// block all signals.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

namespace wg::app {

/// Blocks. Empty at the end of the stream, and once a stop is requested.
[[nodiscard]] std::string read_stream(int descriptor, std::size_t most_bytes, const std::stop_token& stop);

/// Blocks. False if the reader has gone, or a stop is requested.
bool write_stream(int pipe, std::string_view bytes, const std::stop_token& stop);

}  // namespace wg::app
