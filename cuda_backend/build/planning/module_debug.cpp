#include "cuda_backend/build/planning/module_debug.h"

#include <fmt/format.h>

#include "cuda_backend/debug/reader.h"

namespace wg::build {

void ModuleDebug::add_to(instrument::ModuleInput& input) const {
  for (std::size_t i = 0; i < units.size(); ++i) {
    input.units[i].debug = units[i].info;
    if (units[i].info) input.units[i].debug_ptx = units[i].ptx;
  }
  input.file_index = [this, ordinary = input.file_index](std::string_view path) {
    const auto found = file_indices.find(path);
    return found == file_indices.end() ? ordinary(path) : found->second;
  };
}

ModuleDebug read_module_debug(std::vector<DebugCode> codes, const FileIndices& by_path) {
  ModuleDebug module;
  if (codes.empty()) module.missing = "Its module was not compiled with -G.";
  for (DebugCode& code : codes) {
    ModuleDebug::Unit& unit = module.units.emplace_back(ModuleDebug::Unit{.ptx = std::move(code.ptx)});
    module.is_late = module.is_late || code.is_late;
    if (!code.missing.empty()) module.missing = code.missing;
    for (const ModuleFile& file : code.files) {
      if (const auto found = by_path.find(file.path); found != by_path.end())
        module.file_indices[file.spellings.front()] = found->second;
    }
    if (unit.ptx.find(".debug_info") == std::string::npos) continue;
    try {
      unit.info = std::make_shared<debug::DebugInfo>(debug::read_debug_info(unit.ptx));
    } catch (const std::runtime_error& error) {
      module.missing = fmt::format("Warpglass cannot read the compiler's debug information: {}.", error.what());
    }
  }
  return module;
}

}  // namespace wg::build
