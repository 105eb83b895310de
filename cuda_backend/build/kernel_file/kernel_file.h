// Compiles a file that has kernels and no main function.
#pragma once

#include <string>

#include "cuda_backend/build/toolkit/build_folder.h"
#include "cuda_backend/build/toolkit/tool_runner.h"

namespace wg::build {

/// Whether the options name one such file, and nothing that could hold a main function. Throws as make_recipe() does.
[[nodiscard]] bool is_kernel_file(const BuildOptions& options);

/// Adds the user's headers to the build folder's files. NVRTC does not say which it reads, so this follows every
/// #include.
void note_included_files(BuildFolder& build_folder);

/// Adds to the build folder's one unit what makes nvcc compile the kernel that `expression` names.
void name_kernel(const std::string& expression, const BuildFolder& build_folder);

struct CompiledKernel {
  ToolResult result;
  std::string symbol;
};

/// Leaves the PTX, cubin and fat binary of the build folder's one unit where nvcc would, with the kernel that
/// name_kernel() was given among them. NVRTC is tried first. It knows no host code, so what it refuses goes to nvcc.
[[nodiscard]] CompiledKernel compile_kernel(const std::string& expression, const Recipe& recipe,
                                            const BuildFolder& build_folder, const ToolRunner& tools);

}  // namespace wg::build
