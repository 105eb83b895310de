// What the build of a program and that of a file with no main function share: a folder, the tools, and what they tell.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <stop_token>
#include <vector>

#include "cuda_backend/build/planning/module_service.h"
#include "cuda_backend/build/toolkit/build_folder.h"
#include "cuda_backend/build/toolkit/build_messages.h"
#include "cuda_backend/build/toolkit/debug_compile.h"
#include "cuda_backend/build/toolkit/fetched_libraries.h"
#include "cuda_backend/build/toolkit/tool_runner.h"

namespace wg::build {

class BuildSteps {
 public:
  /// `path` must be an empty folder. The service and the sink must outlive this.
  BuildSteps(Recipe given, const Toolchain& toolchain, const std::filesystem::path& path, ModuleService& service,
             const EventSink& events, const std::stop_token& stop);
  BuildSteps(const BuildSteps&) = delete;
  BuildSteps& operator=(const BuildSteps&) = delete;

  /// `facts` get their paths here.
  void send_sources(BuildFacts facts = {}) const;
  void announce_compiling() const;
  void send_diagnostics() const;
  /// Sends the diagnostics, and throws why the program did not "compile" or "link".
  [[noreturn]] void fail(const char* step) const;

  /// Starts to compile the units with -G as the recipe now is, in place of any earlier such compile.
  void start_debug_compile();
  /// The compiled modules. The arguments are as for kept_modules().
  [[nodiscard]] ProgramCode compiled_modules(std::vector<DebugCode> debug,
                                             const std::filesystem::path& linked = {}) const;

  /// As FetchedLibraries::folders(), but none for the CPU engine.
  [[nodiscard]] std::vector<std::filesystem::path> fetched_folders(const char* kind) const;
  /// Returns false if there is nothing to fetch, or this build has done so. Throws BuildError and Cancelled.
  [[nodiscard]] bool fetch(const GpuLibrary& library);

  Recipe recipe;
  FetchedLibraries fetched;
  BuildFolder folder;
  ToolRunner tools;
  BuildMessages messages;
  ModuleService& modules;
  const EventSink& sink;
  std::shared_ptr<DebugCompile> debug_compile;

 private:
  void require_edits_compiled() const;
  [[nodiscard]] std::vector<std::filesystem::path> last_header_folders() const;

  std::set<const GpuLibrary*> fetched_here_;
  std::stop_token stop_;
};

/// Tells the service of modules that the program is sure to register, and has it start on them.
void hand_over(ProgramCode code, const Toolchain& toolchain, ModuleService& service);

}  // namespace wg::build
