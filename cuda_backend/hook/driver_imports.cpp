#include "cuda_backend/hook/driver_imports.h"

#include <link.h>

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "core/text/regex.h"

namespace wg::engine::hook {
namespace {

/// The names that the executable's relocations have. The loader has made the addresses of its tables absolute.
std::vector<std::string_view> imported_names() {
  std::map<ElfW(Sxword), ElfW(Xword)> entries;
  for (const ElfW(Dyn)* entry = _r_debug.r_map->l_ld; entry->d_tag != DT_NULL; ++entry)
    entries[entry->d_tag] = entry->d_un.d_val;
  const auto* symbols = std::bit_cast<const ElfW(Sym)*>(entries[DT_SYMTAB]);
  const auto* text = std::bit_cast<const char*>(entries[DT_STRTAB]);
  std::vector<std::string_view> names;
  for (const auto& [table, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    const std::span relocations(std::bit_cast<const ElfW(Rela)*>(entries[table]), entries[bytes] / sizeof(ElfW(Rela)));
    for (const ElfW(Rela) & relocation : relocations)
      names.emplace_back(text + symbols[ELF64_R_SYM(relocation.r_info)].st_name);
  }
  return names;
}

}  // namespace

bool only_consults_driver() {
  const Regex consults(R"(cu(TensorMap\w+|Init|DriverGetVersion|GetError\w+|DeviceGet(Count|Name|Attribute)?))");
  std::vector<std::string_view> names = imported_names();
  std::erase_if(names, [](std::string_view name) {
    return name.size() < 3 || !name.starts_with("cu") || name[2] < 'A' || name[2] > 'Z';
  });
  return !names.empty() && std::ranges::all_of(names, [&](std::string_view name) { return consults.matches(name); });
}

}  // namespace wg::engine::hook
