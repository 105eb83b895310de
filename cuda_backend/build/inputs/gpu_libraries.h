// NVIDIA's libraries that need a real GPU: how the tools' messages name them, and where they come from.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg::build {

struct GpuLibrary {
  /// Such as "cuBLAS". Empty for the CUDA runtime.
  const char* title;
  /// What follows -l for each of its files, with spaces between.
  const char* files;
  /// These two are regular expressions.
  const char* functions;
  const char* headers;
  /// On conda-forge. Empty for what every toolkit has.
  std::string_view package;
  /// Whether the CPU engine has some of its functions.
  bool is_partly_supplied = false;
  /// Where a user's own function could have such a name: the toolkit's file that has the real ones.
  const char* exporter = nullptr;
};

/// `name` is what follows -l, or a file's name. The CUDA runtime is one of them. Null for any other.
[[nodiscard]] const GpuLibrary* gpu_library_of(std::string_view name);

/// Something of such a library that a program uses and a tool has not found.
struct GpuFeature {
  /// The function, type or header, as the source spells it.
  std::string name;
  const GpuLibrary* library = nullptr;

  /// What the CPU engine lacks: the library, or else only this.
  [[nodiscard]] std::string need() const;
  /// In place of the tool's message, in a build for the CPU engine.
  [[nodiscard]] std::string explanation() const;
};

/// What a message about an undefined function, an unknown name or a missing header is about, if it is one of those.
[[nodiscard]] std::optional<GpuFeature> missing_gpu_feature(const std::string& message, const Toolkit& toolkit);

/// What follows -l, if the message is the linker's that it finds no such file of one of those libraries.
[[nodiscard]] std::optional<std::string> missing_gpu_file(const std::string& message);

/// Has the headers that stand in for cuBLAS's.
[[nodiscard]] std::filesystem::path own_header_folder();

}  // namespace wg::build
