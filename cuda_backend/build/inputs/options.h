// What to build, and how a build fails.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/analysis/launch_outline.h"
#include "core/source/launch_form.h"

namespace wg::build {

/// Bytes to compile in place of what is on disk, by the canonical path of a source or header.
using Overlays = std::map<std::filesystem::path, std::string>;

/// The engine that the program is linked with.
enum class Target { Gpu, Cpu };

struct BuildOptions {
  /// .cu, .cpp and .c files. Objects and libraries among them are linked.
  std::vector<std::filesystem::path> sources;
  std::vector<std::filesystem::path> include_folders;
  /// NAME or NAME=VALUE.
  std::vector<std::string> defines;
  std::vector<std::filesystem::path> library_folders;
  std::vector<std::string> libraries;
  std::vector<std::string> nvcc_flags;
  /// -G in place of -lineinfo.
  bool debug = false;
  std::string arch = "sm_90";
  Target target = Target::Gpu;
  /// Empty for $XDG_CACHE_HOME/warpglass/builds.
  std::filesystem::path cache_folder;
  Overlays overlays;
  /// Files and folders to use in place of those that the options name, by the name as it is spelt there.
  std::map<std::filesystem::path, std::filesystem::path> stand_ins;
  /// For a file with no main function.
  LaunchChoices launch;
};

/// What a build learns that no event tells, since a recording must not hold it.
struct BuildFacts {
  /// Canonical, for each file of the last Sources.
  std::vector<std::filesystem::path> paths;
  /// For a file with no main function.
  std::optional<LaunchForm> form;
  /// Its launch, from the moment that it is compiled.
  std::optional<LaunchOutline> outline;
};

/// Called before each Sources is sent, and when the form is known.
using FactSink = std::function<void(const BuildFacts&)>;

/// The message is one sentence or two for the user. The compiler's own words went out as Diagnostics.
struct BuildError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace wg::build
