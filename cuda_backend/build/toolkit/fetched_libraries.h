// NVIDIA's libraries that the toolkit lacks. They are large, so each is fetched when a program first needs it.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "cuda_backend/build/inputs/gpu_libraries.h"

namespace wg::build {

/// A conda environment beside the cache, one for each version of CUDA. It need not exist.
class FetchedLibraries {
 public:
  /// `cache_folder` is as in BuildOptions.
  FetchedLibraries(const std::filesystem::path& cache_folder, const Toolkit& toolkit);

  [[nodiscard]] const std::filesystem::path& prefix() const { return prefix_; }
  /// Each `kind` is "include" or "lib".
  [[nodiscard]] std::vector<std::filesystem::path> folders(const char* kind) const;
  /// A file that changes with every fetch.
  [[nodiscard]] std::filesystem::path record() const { return prefix_ / "conda-meta/history"; }

  /// Takes minutes. Throws BuildError and Cancelled.
  void fetch(const GpuLibrary& library, const std::stop_token& stop) const;

 private:
  /// Such as "13.0".
  std::string version_;
  std::filesystem::path prefix_;
};

}  // namespace wg::build
