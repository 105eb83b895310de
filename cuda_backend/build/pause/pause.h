// What a waiting nvdisasm and its starter agree on.
#pragma once

namespace wg::build {

/// The name of nvdisasm's input.
inline constexpr const char* kPausedFile = "awaited-code";

}  // namespace wg::build
