// What a program's build leaves for the cache, and how a later run finds it and is told the same.
#pragma once

#include <filesystem>
#include <vector>

#include "cuda_backend/build/build_steps.h"
#include "cuda_backend/build/cache.h"

namespace wg::build {

/// The program's name among the products.
inline constexpr const char* kExecutable = "program";
/// That of its HostLines.
inline constexpr const char* kHostLinesFile = "lines";

[[nodiscard]] CacheKey program_key(const Recipe& recipe, const Toolchain& toolchain);
/// What the products depend on that the key does not cover.
[[nodiscard]] std::vector<std::filesystem::path> program_dependencies(const BuildSteps& build);

/// Writes down the build's sources, diagnostics, modules and host lines.
void write_build_record(const BuildSteps& build, const ProgramCode& code, const std::filesystem::path& products);
/// Sends those sources and diagnostics again, and returns the modules.
[[nodiscard]] ProgramCode replay_build_record(const std::filesystem::path& products, RunSources& sources,
                                              const EventSink& sink);

}  // namespace wg::build
