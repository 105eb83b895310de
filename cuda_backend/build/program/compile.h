// Compiles a program's units to objects, and keeps their device code.
#pragma once

#include "cuda_backend/build/build_steps.h"

namespace wg::build {

/// Returns whether all compiled. If one calls into another, it makes the recipe relocatable and compiles them again.
/// So it does for the GPU engine once it has fetched a library that they include.
[[nodiscard]] bool compile_units(BuildSteps& build);

}  // namespace wg::build
