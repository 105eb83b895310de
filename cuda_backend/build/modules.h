// Turns what nvcc kept of a program's device code into the plan that an engine follows, and instrumented images.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cuda_backend/build/toolkit/build_folder.h"
#include "cuda_backend/build/toolkit/tools.h"
#include "cuda_backend/plan/plan.h"

namespace wg::build {

struct PlannedProgram {
  ProgramPlan plan;
  /// Of formats that a GPU cannot print, and of each module that is left untouched.
  std::vector<Diagnostic> warnings;
};

/// `linked` is the path in the build folder, less its suffix, of what the device linker made of relocatable code. The
/// images are written to `output_folder`, which is in the build folder too.
[[nodiscard]] PlannedProgram instrument_program(const Recipe& recipe, const BuildFolder& build_folder,
                                                const Tools& tools, const std::filesystem::path& linked,
                                                const std::filesystem::path& output_folder);

/// The same for the CPU engine, which needs no images. Throws BuildError for a module that it cannot plan.
[[nodiscard]] PlannedProgram plan_program_for_cpu(const Recipe& recipe, const BuildFolder& build_folder,
                                                  const Tools& tools, const std::filesystem::path& linked);

}  // namespace wg::build
