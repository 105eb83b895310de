#include "cuda_backend/build/toolkit/kept_code.h"

#include <xxhash.h>

#include <map>
#include <span>

#include "core/system/files.h"
#include "cuda_backend/build/planning/file_directives.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

/// Empty where a flag of the user's has kept nvcc from making it. The tool that needs it then says so.
std::string kept_file(const BuildFolder& build_folder, const fs::path& stem, const std::string& suffix) {
  const fs::path path = (build_folder.folder() / stem).concat(suffix);
  return fs::exists(path) ? read_file(path) : "";
}

std::string kept_cubin(const BuildFolder& build_folder, const fs::path& stem, const std::string& arch) {
  // nvcc puts the architecture in the name only in some modes.
  std::string cubin = kept_file(build_folder, stem, "." + arch + ".cubin");
  return cubin.empty() ? kept_file(build_folder, stem, ".cubin") : cubin;
}

/// A module has only the files that its own units read, so that an edit of any other leaves its plan as it is.
ModuleCode kept_module(const BuildFolder& build_folder, std::span<const CopiedUnit* const> units,
                       const std::string& arch, const fs::path& image_stem) {
  const std::string image = kept_file(build_folder, image_stem, ".fatbin");
  ModuleCode code{.hash = XXH3_64bits(image.data(), image.size()), .name = units.front()->name};
  std::map<std::int32_t, std::vector<std::string>> spellings;
  for (const CopiedUnit* unit : units) {
    for (const std::int32_t index : unit->files) spellings.try_emplace(index);
    for (const std::string& path : paths_in_ptx(code.units.emplace_back(kept_unit(build_folder, *unit, arch)).ptx)) {
      if (const std::int32_t index = build_folder.file_index(path); index >= 0) spellings[index].emplace_back(path);
    }
  }
  const std::vector<fs::path> paths = build_folder.paths();
  for (auto& [index, spelled] : spellings) {
    const SourceFile& file = build_folder.files()[index];
    code.files.push_back({.path = paths[index], .name = file.name, .text = file.text, .spellings = std::move(spelled)});
  }
  return code;
}

}  // namespace

UnitCode kept_unit(const BuildFolder& build_folder, const CopiedUnit& unit, const std::string& arch) {
  return {.stem = unit.source.stem(),
          .ptx = read_file(build_folder.folder() / unit.output(".ptx")),
          .cubin = kept_cubin(build_folder, unit.output(""), arch)};
}

std::vector<ModuleCode> kept_modules(const BuildFolder& build_folder, const std::string& arch,
                                     std::vector<DebugCode> debug, const fs::path& linked) {
  std::vector<const CopiedUnit*> units;
  for (const CopiedUnit& unit : build_folder.units()) {
    if (unit.language == Language::Cuda) units.push_back(&unit);
  }
  std::vector<ModuleCode> modules;
  if (linked.empty()) {
    for (const CopiedUnit* const& unit : units)
      modules.push_back(kept_module(build_folder, {&unit, 1}, arch, unit->output("")));
  } else if (!units.empty()) {
    modules.push_back(kept_module(build_folder, units, arch, linked));
    modules.back().linked_cubin = kept_cubin(build_folder, linked, arch);
  }
  for (std::size_t unit = 0; unit < debug.size(); ++unit)
    modules[linked.empty() ? unit : 0].debug.push_back(std::move(debug[unit]));
  return modules;
}

}  // namespace wg::build
