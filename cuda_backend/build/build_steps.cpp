#include "cuda_backend/build/build_steps.h"

#include <fmt/format.h>

#include "core/system/encodings.h"
#include "cuda_backend/build/toolkit/kept_code.h"

namespace wg::build {

BuildSteps::BuildSteps(Recipe given, const Toolchain& toolchain, const std::filesystem::path& path,
                       ModuleService& service, const EventSink& events, const std::stop_token& stop)
    : recipe(std::move(given)),
      fetched(recipe.cache_folder, toolchain.toolkit),
      folder(path, recipe,
             SourceFiles(recipe.sources.front().path.parent_path(), toolchain.toolkit, toolchain.host_compiler,
                         {fetched.prefix(), own_header_folder().parent_path()}),
             last_header_folders()),
      tools(toolchain, path, stop),
      messages(folder, tools.toolchain().toolkit, recipe.target),
      modules(service),
      sink(events),
      stop_(stop) {}

std::vector<std::filesystem::path> BuildSteps::fetched_folders(const char* kind) const {
  return recipe.target == Target::Gpu ? fetched.folders(kind) : std::vector<std::filesystem::path>();
}

std::vector<std::filesystem::path> BuildSteps::last_header_folders() const {
  std::vector<std::filesystem::path> folders = fetched_folders("include");
  folders.push_back(own_header_folder());
  return folders;
}

bool BuildSteps::fetch(const GpuLibrary& library) {
  if (library.package.empty() || !fetched_here_.insert(&library).second) return false;
  sink(Progress{
      .text = fmt::format("Fetching {} from conda-forge. This is done once, and can take minutes", library.title),
      .fraction = 0.25F});
  fetched.fetch(library, stop_);
  return true;
}

void BuildSteps::send_sources(BuildFacts facts) const {
  facts.paths = folder.paths();
  modules.sources().set(folder.files(), std::move(facts));
}

void BuildSteps::announce_compiling() const {
  send_sources();
  const std::size_t more = folder.units().size() - 1;
  sink(
      Progress{.text = "Compiling " + folder.units().front().name + (more > 0 ? fmt::format(" and {} more", more) : ""),
               .fraction = 0});
}

void BuildSteps::send_diagnostics() const {
  for (const Diagnostic& diagnostic : messages.all()) sink(diagnostic);
}

void BuildSteps::fail(const char* step) const {
  send_diagnostics();
  throw messages.failure(step);
}

/// A header that is included by its absolute path is read from where it is, whatever has been edited.
void BuildSteps::require_edits_compiled() const {
  const std::vector<std::filesystem::path> paths = folder.paths();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const auto edit = recipe.overlays.find(paths[i]);
    if (edit == recipe.overlays.end() || displayable_text(edit->second) == folder.files()[i].text) continue;
    throw BuildError(
        fmt::format("{} is included by its absolute path, so save its edits to run them.", folder.files()[i].name));
  }
}

void BuildSteps::start_debug_compile() {
  debug_compile.reset();
  debug_compile = std::make_shared<DebugCompile>(recipe, folder, tools.toolchain(), stop_);
}

ProgramCode BuildSteps::compiled_modules(std::vector<DebugCode> debug, const std::filesystem::path& linked) const {
  require_edits_compiled();
  sink(Progress{.text = recipe.target == Target::Gpu ? "Adding probes to the kernels" : "Reading the kernels",
                .fraction = 0.6F});
  ProgramCode code{.modules = kept_modules(folder, recipe.arch, std::move(debug), linked)};
  for (ModuleCode& module : code.modules) module.definitions = recipe.defines;
  return code;
}

void hand_over(ProgramCode code, const Toolchain& toolchain, ModuleService& service) {
  for (ModuleCode& module : code.modules) {
    const std::uint64_t hash = module.hash;
    service.add(std::move(module), toolchain);
    service.start_planning(hash);
  }
}

}  // namespace wg::build
