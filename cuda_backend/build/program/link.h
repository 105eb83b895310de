// Links a program's objects with an engine.
#pragma once

#include <filesystem>

#include "cuda_backend/build/build_steps.h"

namespace wg::build {

[[nodiscard]] std::filesystem::path engine_library(Target target);

/// `executable` is a path in the build folder.
[[nodiscard]] ToolResult link_program(const BuildSteps& build, const std::filesystem::path& executable);

/// Where in the build folder that leaves the device linker's files, less their suffixes.
[[nodiscard]] std::filesystem::path linked_device_code(const std::filesystem::path& executable);

}  // namespace wg::build
