// Links a program's objects with an engine, and with those of NVIDIA's libraries that they call.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "cuda_backend/build/build_steps.h"

namespace wg::build {

[[nodiscard]] std::filesystem::path engine_library(Target target);

class ProgramLinker {
 public:
  /// `executable` is a path in the build folder.
  ProgramLinker(BuildSteps& build, std::filesystem::path executable)
      : build_(build), executable_(std::move(executable)) {}

  /// Any thread may call this.
  [[nodiscard]] ToolResult link() const;
  /// Adds, fetches or leaves out NVIDIA's libraries, as a link has turned out to need. Returns whether another is
  /// worth trying. Throws as BuildSteps::fetch().
  [[nodiscard]] bool mend(const ToolResult& failed);

  /// Where in the build folder the device linker's files are, less their suffixes.
  [[nodiscard]] std::filesystem::path linked_device_code() const;

 private:
  BuildSteps& build_;
  std::filesystem::path executable_;
  /// The user's -l options that name what is not installed. Often the program calls nothing of it.
  std::set<std::string> left_out_;
  std::set<const GpuLibrary*> added_;
};

}  // namespace wg::build
