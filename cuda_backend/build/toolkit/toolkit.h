// The CUDA toolkit and host compiler of the machine that Warpglass runs on.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wg::build {

struct Toolkit {
  std::filesystem::path nvcc;
  std::filesystem::path nvdisasm;
  std::filesystem::path cuobjdump;
  /// The folder of libcudart.so.
  std::filesystem::path runtime_folder;
  /// As CUDART_VERSION; 0 if the header was not found.
  int version = 0;

  [[nodiscard]] bool has_header(const char* name) const {
    return std::filesystem::exists(runtime_folder.parent_path() / "include" / name);
  }
};

/// PATH, then the bin folders of CUDA_HOME, the toolkit that came with Warpglass, and /usr/local/cuda.
[[nodiscard]] std::vector<std::filesystem::path> tool_folders();

/// The first complete toolkit of CUDA 13 or later. Runs no tool. Throws BuildError, saying what is missing.
[[nodiscard]] Toolkit find_toolkit(const std::vector<std::filesystem::path>& folders = tool_folders());

/// The compiler that -ccbin names in `nvcc_flags` or nvcc's environment variables, else conda's or g++.
/// Throws BuildError.
[[nodiscard]] std::filesystem::path find_host_compiler(const Toolkit& toolkit,
                                                       const std::vector<std::string>& nvcc_flags = {});

}  // namespace wg::build
