// Reads the events of a .wgr file on disk.
#pragma once

#include <filesystem>

#include "core/format/event_reader.h"

namespace wg {

/// All that an EventReader gives. Throws RecordingError.
void read_recording(const std::filesystem::path& path, const EventSink& sink);

/// Whether the file is named, or begins, like a recording.
[[nodiscard]] bool is_recording(const std::filesystem::path& path);

}  // namespace wg
