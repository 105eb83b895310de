// The device code that nvcc has kept in a build folder, as the module service takes it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cuda_backend/build/toolkit/build_folder.h"
#include "cuda_backend/plan/plan.h"

namespace wg::build {

/// nvcc must have made the unit's fat binary. `arch` is such as "sm_90".
[[nodiscard]] UnitCode kept_unit(const BuildFolder& build_folder, const CopiedUnit& unit, const std::string& arch);

/// One module for each CUDA unit. With relocatable code there is one for all, and `linked` is the path in the build
/// folder, less its suffix, of what the device linker made. `debug` is empty, or has one for each CUDA unit.
[[nodiscard]] std::vector<ModuleCode> kept_modules(const BuildFolder& build_folder, const std::string& arch,
                                                   std::vector<DebugCode> debug,
                                                   const std::filesystem::path& linked = {});

}  // namespace wg::build
