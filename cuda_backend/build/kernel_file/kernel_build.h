// Builds a file that has no main function into a job for the stock host program.
#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>

#include "cuda_backend/build/guess/guessed_launch.h"
#include "cuda_backend/build/host/job.h"
#include "cuda_backend/build/planning/module_service.h"
#include "cuda_backend/build/toolkit/debug_compile.h"

namespace wg::build {

struct BuiltKernel {
  HostJob job;
  guess::GuessedLaunch guessed;
  /// A plan from the cache does not wait for the compile with -G, which ends when this goes.
  std::shared_ptr<DebugCompile> debug_compile;
};

/// Builds a file that is_kernel_file(), in `folder`, which must be empty. Unless the options name a kernel,
/// `kernel_pattern` chooses one. The launch's form and outline go out with the sources while the kernel is still being
/// disassembled, and this returns once it is planned. Otherwise as build_program().
[[nodiscard]] BuiltKernel build_kernel_file(const BuildOptions& options, const std::string& kernel_pattern,
                                            const std::filesystem::path& folder, ModuleService& service,
                                            const EventSink& sink, const std::stop_token& stop);

}  // namespace wg::build
