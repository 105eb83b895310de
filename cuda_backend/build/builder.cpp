#include "cuda_backend/build/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "cuda_backend/build/program/compile.h"
#include "cuda_backend/build/program/link.h"
#include "cuda_backend/build/program/products.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProducts = "products";

/// Fills the folder kProducts, and returns the modules.
ProgramCode compile_and_link(BuildSteps& build) {
  const fs::path products = build.folder.folder() / kProducts;
  fs::create_directory(products);
  build.announce_compiling();
  const bool compiled = compile_units(build);
  build.send_sources();
  if (!compiled) build.fail("compile");

  build.sink(Progress{.text = "Linking", .fraction = 0.5F});
  ProgramLinker linker(build, fs::path(kProducts) / kExecutable);
  std::future<ToolResult> linking = std::async(std::launch::async, [&] { return linker.link(); });
  // The modules need nothing of the linker's unless device code is linked too.
  ProgramCode code;
  const auto hand_over_modules = [&](const fs::path& linked_code) {
    code = build.compiled_modules(build.debug_compile->finish(build.folder), linked_code);
    hand_over(code, build.tools.toolchain(), build.modules);
  };
  if (!build.recipe.relocatable) hand_over_modules({});
  ToolResult linked = linking.get();
  while (linker.mend(linked)) linked = linker.link();
  build.messages.collect(linked);
  if (!linked.succeeded()) build.fail("link");
  if (build.recipe.relocatable) hand_over_modules(linker.linked_device_code());

  write_build_record(build, code, products);
  build.send_diagnostics();
  return code;
}

std::vector<std::uint64_t> hashes_of(const ProgramCode& code) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(code.modules.size());
  for (const ModuleCode& module : code.modules) hashes.push_back(module.hash);
  return hashes;
}

}  // namespace

fs::path BuiltProgram::host_lines() const { return executable.parent_path() / kHostLinesFile; }

void require_engine(Target target) {
  if (const fs::path library = engine_library(target); !fs::exists(library)) {
    throw BuildError(fmt::format("Warpglass is not completely installed: {} is missing.", library.string()));
  }
}

BuiltProgram build_program(const BuildOptions& options, ModuleService& service, const EventSink& sink,
                           const std::stop_token& stop) {
  const auto started = fs::file_time_type::clock::now();
  const Recipe recipe = make_recipe(options);
  const Toolchain toolchain = find_toolchain(recipe);
  require_engine(recipe.target);

  const BuildCache cache(options.cache_folder);
  const CacheKey key = program_key(recipe, toolchain);
  if (std::optional<CacheEntry> entry = cache.find(key); entry && lets_programs_run(entry->folder)) {
    ProgramCode code = replay_build_record(entry->folder, service.sources(), sink);
    std::vector<std::uint64_t> hashes = hashes_of(code);
    hand_over(std::move(code), toolchain, service);
    return {entry->folder / kExecutable, std::move(hashes), true, nullptr, std::move(entry->hold)};
  }

  require_runnable_temp();
  auto scratch = std::make_unique<TempFolder>();
  BuildSteps build(recipe, toolchain, scratch->path(), service, sink, stop);
  const ProgramCode code = compile_and_link(build);
  const fs::path products = scratch->path() / kProducts;
  // A stop may have come after the last tool.
  if (stop.stop_requested()) throw Cancelled();
  const auto is_late = [](const ModuleCode& module) { return std::ranges::any_of(module.debug, &DebugCode::is_late); };
  if (std::ranges::none_of(code.modules, is_late)) cache.store(key, products, program_dependencies(build), started);
  return {products / kExecutable, hashes_of(code), false, std::move(scratch)};
}

}  // namespace wg::build
