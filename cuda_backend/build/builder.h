// Builds a user's program with an engine linked in, and the plan for it. Needs the toolkit but no GPU.
#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "core/file/descriptor.h"
#include "core/file/recording_reader.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "cuda_backend/build/inputs/options.h"

namespace wg::build {

/// The files exist for as long as this does.
struct BuiltProgram {
  std::filesystem::path executable;
  std::filesystem::path plan_file;
  bool from_cache = false;

  /// What keeps them: the folder of a fresh build, or a hold on the cache's entry.
  std::unique_ptr<TempFolder> scratch;
  Descriptor hold;
};

/// Called before each Sources is sent, and when the form is known.
using FactSink = std::function<void(const BuildFacts&)>;

/// Throws BuildError if the library of that engine is not installed.
void require_engine(Target target);

/// Blocks. `sink` gets Progress, Sources and Diagnostics on the calling thread, whether or not the build succeeds.
/// Throws BuildError, Cancelled once a stop is requested, and std::system_error if the system fails it.
[[nodiscard]] BuiltProgram build_program(const BuildOptions& options, const EventSink& sink,
                                         const std::stop_token& stop = {}, const FactSink& facts = {});

struct BuiltKernel;

/// Builds a file that is_kernel_file(), in `folder`, which must be empty. Otherwise as build_program(), but with no
/// cache. Unless the options name a kernel, `kernel_pattern` chooses one. The plan is then at plan_in(folder).
[[nodiscard]] BuiltKernel build_kernel_file(const BuildOptions& options, const std::string& kernel_pattern,
                                            const std::filesystem::path& folder, const EventSink& sink,
                                            const std::stop_token& stop, const FactSink& facts);
[[nodiscard]] std::filesystem::path plan_in(const std::filesystem::path& folder);

}  // namespace wg::build
