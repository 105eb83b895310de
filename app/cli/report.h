// A recording's costs and findings, for people and for programs.
#pragma once

#include <cstdint>
#include <string>

#include "core/trace/recording.h"

namespace wg::cli {

/// docs/commands.md lists the keys.
[[nodiscard]] std::string json_report(const Recording& recording);

[[nodiscard]] std::string json_trace(const Recording& recording, const Launch& launch, const BlockTrace& trace);

/// Lines about the source begin with "file:line:", so that editors can follow them.
[[nodiscard]] std::string text_report(const Recording& recording);

/// One line each, in the same style.
[[nodiscard]] std::string diagnostic_line(const Diagnostic& diagnostic);
[[nodiscard]] std::string finding_line(const Recording& recording, const Finding& finding);

/// Empty for -1.
[[nodiscard]] inline std::string file_name(const Recording& recording, std::int32_t file) {
  return file < 0 ? "" : recording.files()[static_cast<std::size_t>(file)].name;
}

[[nodiscard]] inline const char* name_of(Severity severity) {
  return severity == Severity::Advice ? "advice" : severity == Severity::Warning ? "warning" : "error";
}

[[nodiscard]] inline const char* name_of(Resource resource) {
  switch (resource) {
    case Resource::Warps:
      return "warps";
    case Resource::Registers:
      return "registers";
    case Resource::SharedMemory:
      return "shared_memory";
    default:
      return "blocks";
  }
}

/// For shared memory: the wavefronts beyond the ideal.
[[nodiscard]] inline std::uint64_t conflicts_of(const Tally& tally) {
  return tally.cost > tally.ideal ? tally.cost - tally.ideal : 0;
}

}  // namespace wg::cli
