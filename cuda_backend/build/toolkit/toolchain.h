// The tools that a program is compiled with, and what they must be told to make more device code that fits its own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg::build {

class CacheKey;
struct Recipe;

/// The user's objects and libraries. Paths are absolute.
struct LinkInputs {
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> folders;
  /// As they follow -l.
  std::vector<std::string> libraries;

  /// Every file that the linker may read for these, but the toolkit's own. They need not exist.
  [[nodiscard]] std::vector<std::filesystem::path> candidates() const;
};

struct Toolchain {
  Toolkit toolkit;
  std::filesystem::path host_compiler;
  /// For each call of nvcc: the architecture, -lineinfo or -G, and the user's own.
  std::vector<std::string> flags;
  LinkInputs link_inputs;

  /// Adds all but the link inputs, and Warpglass itself.
  void add_to(CacheKey& key) const;
};

/// What makes nvcc compile for an architecture such as "sm_86" or "sm_90a", and for no other.
[[nodiscard]] std::string architecture_flag(const std::string& arch);
/// Such a flag for making or linking cubins, which have no PTX beside them.
[[nodiscard]] std::string without_ptx(const std::string& flag);

/// Runs no tool. Throws BuildError.
[[nodiscard]] Toolchain find_toolchain(const Recipe& recipe);

}  // namespace wg::build
