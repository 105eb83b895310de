#include "cuda_backend/build/program/products.h"

#include <fmt/format.h>
#include <zstd.h>

#include <sstream>

#include "core/file/recording_writer.h"
#include "core/system/files.h"
#include "cuda_backend/build/inputs/includes.h"
#include "cuda_backend/build/program/link.h"
#include "cuda_backend/debug/host_lines.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEventsFile = "events.wgr";
/// BuildFacts::paths, each ended by a zero byte.
constexpr const char* kPathsFile = "paths";
/// Compressed, since a cubin holds every byte of an initialised __device__ array, however many are zero.
constexpr const char* kModulesFile = "modules";

std::size_t checked_size(std::size_t result) {
  if (ZSTD_isError(result) != 0) throw BuildError(fmt::format("Cannot keep the build: {}.", ZSTD_getErrorName(result)));
  return result;
}

std::string compressed(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(checked_size(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1)));
  return packed;
}

/// The cache has checked the file against its hash.
std::string decompressed(std::string_view packed) {
  std::string bytes(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  checked_size(ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()));
  return bytes;
}

}  // namespace

CacheKey program_key(const Recipe& recipe, const Toolchain& toolchain) {
  CacheKey key;
  for (const Source& source : recipe.sources) {
    key.add(fmt::format("{} {}", fmt::underlying(source.language), source.path.string()));
    key.add_content(source.path);
  }
  for (const auto& [path, bytes] : recipe.overlays) {
    key.add(path.native());
    key.add(bytes);
  }
  for (const auto* paths : {&recipe.link_files, &recipe.include_folders, &recipe.system_include_folders,
                            &recipe.pre_includes, &recipe.library_folders}) {
    key.add_list(*paths);
  }
  for (const auto* words : {&recipe.defines, &recipe.libraries}) key.add_list(*words);
  key.add(fmt::format("{} {} {}", recipe.standard, fmt::underlying(recipe.target), recipe.relocatable));
  for (const char* variable : kHeaderPathVariables) key.add(environment_variable(variable));
  key.add_size_and_time(engine_library(recipe.target));
  toolchain.add_to(key);
  return key;
}

std::vector<fs::path> program_dependencies(const BuildSteps& build) {
  std::vector<fs::path> paths = build.folder.dependencies();
  for (const Source& source : build.recipe.sources) paths.push_back(source.path);
  for (fs::path& path : build.tools.toolchain().link_inputs.candidates()) paths.push_back(std::move(path));
  if (!build.fetched_folders("lib").empty()) paths.push_back(build.fetched.record());
  return paths;
}

void write_build_record(const BuildSteps& build, const ProgramCode& code, const fs::path& products) {
  std::string paths;
  for (const fs::path& path : build.folder.paths()) paths += path.native() + '\0';
  write_file(products / kPathsFile, paths);
  write_file(products / kModulesFile, compressed(pack_table(code)));
  const auto index_of = [&](const std::string& spelled) { return build.folder.file_index(spelled); };
  write_file(products / kHostLinesFile,
             pack_table(HostLines{.ranges = debug::read_host_ranges(products / kExecutable, index_of),
                                  .files = build.folder.files()}));
  RecordingWriter events(products / kEventsFile);
  events.write(Sources{.files = build.folder.files()});
  for (const Diagnostic& diagnostic : build.messages.all()) events.write(diagnostic);
  events.write(RunEnd{});
}

ProgramCode replay_build_record(const fs::path& products, RunSources& sources, const EventSink& sink) {
  BuildFacts facts;
  std::istringstream paths(read_file(products / kPathsFile));
  for (std::string path; std::getline(paths, path, '\0');) facts.paths.emplace_back(path);
  read_recording(products / kEventsFile, [&](Event event) {
    if (auto* list = std::get_if<Sources>(&event)) sources.set(std::move(list->files), facts);
    if (std::holds_alternative<Diagnostic>(event)) sink(std::move(event));
  });
  return unpack_table<ProgramCode>(decompressed(read_file(products / kModulesFile)));
}

}  // namespace wg::build
