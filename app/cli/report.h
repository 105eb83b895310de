// A recording's costs and findings, for people and for programs.
#pragma once

#include <cstdint>
#include <string>

#include "core/export/json_parts.h"
#include "core/export/names.h"
#include "core/speed/speed_model.h"
#include "core/speed/timeline/run_timeline.h"
#include "core/trace/recording.h"

namespace wg::app::cli {

/// Both reports are of the model's recording, whose timeline they are given. docs/reference/json.md lists the keys.
[[nodiscard]] std::string json_report(SpeedModel& speeds, const RunTimeline& timeline);

[[nodiscard]] std::string json_trace(const Recording& recording, const Launch& launch, const BlockTrace& trace);

/// Lines about the source begin with "file:line:", so that editors can follow them.
[[nodiscard]] std::string text_report(SpeedModel& speeds, const RunTimeline& timeline);

/// "file:line: ", with as much of that as is known.
[[nodiscard]] std::string place(const std::string& file, std::uint32_t line);

/// One line each, in the same style.
[[nodiscard]] std::string diagnostic_line(const Diagnostic& diagnostic);
[[nodiscard]] std::string finding_line(const Recording& recording, const Finding& finding);

/// With "us" for microseconds.
[[nodiscard]] std::string in_ascii(std::string text);
/// In ASCII and without spaces, unlike shape_text(), so that it can be searched for.
[[nodiscard]] std::string compact_shape(Dim3 shape);
/// "warps and shared memory".
[[nodiscard]] std::string limits_text(const Occupancy& occupancy);

/// Empty for -1.
[[nodiscard]] inline std::string file_name(const Recording& recording, std::int32_t file) {
  return file < 0 ? "" : recording.files()[static_cast<std::size_t>(file)].name;
}

/// Null for -1.
[[nodiscard]] inline Json file_json(const Recording& recording, std::int32_t file) {
  return file < 0 ? Json() : Json(file_name(recording, file));
}

using wg::name_of;

[[nodiscard]] inline const char* name_of(Severity severity) {
  return severity == Severity::Advice ? "advice" : severity == Severity::Warning ? "warning" : "error";
}

}  // namespace wg::app::cli
