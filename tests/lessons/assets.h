// The bundled files that these tests open.
#pragma once

#include <filesystem>

namespace wg {

inline const std::filesystem::path kLessons = WG_SOURCE_DIR "/assets/lessons";
inline constexpr const char* kRecording = WG_SOURCE_DIR "/assets/recordings/transpose.wgr";

}  // namespace wg
