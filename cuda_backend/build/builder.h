// Builds a user's program with an engine linked in. Needs the toolkit but no GPU.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/file/descriptor.h"
#include "core/file/recording_reader.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "cuda_backend/build/inputs/options.h"

namespace wg::build {

class ModuleService;

/// The executable exists for as long as this does.
struct BuiltProgram {
  std::filesystem::path executable;
  /// The hashes of the modules that the service was told of.
  std::vector<std::uint64_t> modules;
  bool from_cache = false;

  /// What keeps it: the folder of a fresh build, or a hold on the cache's entry.
  std::unique_ptr<TempFolder> scratch;
  Descriptor hold;

  /// The file of its HostLines.
  [[nodiscard]] std::filesystem::path host_lines() const;
};

/// Throws BuildError if the library of that engine is not installed.
void require_engine(Target target);

/// Blocks, but not for the program's modules: the service is told of those, and may still be planning them. On the
/// calling thread, and whether or not the build succeeds, the service sends Sources and `sink` gets Progress and
/// Diagnostics. Throws BuildError, Cancelled once a stop is requested, and std::system_error if the system fails it.
[[nodiscard]] BuiltProgram build_program(const BuildOptions& options, ModuleService& service, const EventSink& sink,
                                         const std::stop_token& stop = {});

}  // namespace wg::build
