// Reads the messages of nvcc and of the compilers and linkers that it runs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/trace/events.h"

namespace wg::build {

/// A message as the tool printed it.
struct ToolMessage {
  /// `file_name` is a path as the tool spelled it.
  Diagnostic diagnostic;
  /// Where the template was instantiated or the header included, innermost first; as file names and lines.
  std::vector<std::pair<std::string, std::uint32_t>> origins;
};

/// Leaves out source excerpts, notes, and summaries that only say that there were errors.
[[nodiscard]] std::vector<ToolMessage> parse_tool_messages(std::string_view output);

}  // namespace wg::build
