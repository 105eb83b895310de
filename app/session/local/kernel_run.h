// A run of a file that has no main function, in the stock host program.
#pragma once

#include "app/session/local/program_run.h"
#include "cuda_backend/build/builder.h"

namespace wg::app {

/// As run_program(), for a `setup` that lacks the executable. The host starts the GPU while the file is
/// built, and its events follow the build's. Throws as build_program() does.
/// A GPU that other programs can use at the same time is started during the build.
[[nodiscard]] RunEnd run_kernel_file(const build::BuildOptions& build, bool is_gpu_shared,
                                     build::ModuleService& modules, ProgramSetup setup, CommandQueue& commands,
                                     const EventSink& sink, const std::stop_token& stop);

}  // namespace wg::app
