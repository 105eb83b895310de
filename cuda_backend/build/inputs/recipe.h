// The user's options, checked and sorted by what the build does with them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cuda_backend/build/inputs/options.h"

namespace wg::build {

enum class Language { Cuda, Cpp, C };

struct Source {
  std::filesystem::path path;
  Language language = Language::Cuda;
};

/// Paths are absolute, with the links in their folders resolved.
struct Recipe {
  std::vector<Source> sources;
  /// Objects and libraries named by their path.
  std::vector<std::filesystem::path> link_files;
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::filesystem::path> system_include_folders;
  std::vector<std::filesystem::path> pre_includes;
  std::vector<std::string> defines;
  std::vector<std::filesystem::path> library_folders;
  std::vector<std::string> libraries;
  /// Words that go to nvcc as they are. A shell makes nothing of them.
  std::vector<std::string> flags;
  std::string standard = "c++17";
  std::string arch;
  Target target = Target::Gpu;
  std::filesystem::path cache_folder;
  bool debug = false;
  bool relocatable = false;
  /// Only those that differ from their files; and the folders of all.
  Overlays overlays;
  std::vector<std::filesystem::path> overlay_folders;
  /// Where each file and folder that the options name is, by the name as it is spelt there.
  std::map<std::filesystem::path, std::filesystem::path> named_paths;

  /// Those of its overlay, or else the file's. Throws std::system_error.
  [[nodiscard]] std::string bytes_of(const std::filesystem::path& file) const;
};

/// Throws BuildError for a missing file, a file of another language, and a flag that cannot be passed on.
[[nodiscard]] Recipe make_recipe(const BuildOptions& options);

}  // namespace wg::build
