// NVIDIA's libraries that need a real GPU, which a program for the CPU engine must do without.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg::build {

/// `name` is what follows -l, or a file's name. The CUDA runtime is one of them.
[[nodiscard]] bool is_gpu_library(std::string_view name);

/// Something that a program uses and only the GPU engine has.
struct GpuFeature {
  /// The function or header, as the source spells it.
  std::string name;
  /// Such as "cuBLAS". Empty for a function of the CUDA runtime.
  std::string library;

  /// What the program cannot do without: the library, or else the function.
  [[nodiscard]] const std::string& need() const { return library.empty() ? name : library; }
  /// In place of the tool's message.
  [[nodiscard]] std::string explanation() const;
};

/// What a message about an undefined function or a missing header is about, if it is one of those.
[[nodiscard]] std::optional<GpuFeature> missing_gpu_feature(const std::string& message, const Toolkit& toolkit);

}  // namespace wg::build
