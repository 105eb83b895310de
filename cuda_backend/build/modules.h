// Turns what nvcc kept of a program's device code into instrumented images and the plan that the hook follows.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cuda_backend/build/stage.h"
#include "cuda_backend/build/tools.h"
#include "cuda_backend/plan/plan.h"

namespace wg {

struct InstrumentedProgram {
  ProgramPlan plan;
  /// One for each module that is left untouched.
  std::vector<Diagnostic> warnings;
};

/// `linked` is the path in the stage, less its suffix, of what the device linker made of relocatable code. The images
/// are written to `output_folder`, which is in the stage too.
[[nodiscard]] InstrumentedProgram instrument_program(const Recipe& recipe, const Stage& stage, const Tools& tools,
                                                     const std::filesystem::path& linked,
                                                     const std::filesystem::path& output_folder);

}  // namespace wg
