#include "cuda_backend/build/toolkit/toolchain.h"

#include <fmt/format.h>

#include "core/system/files.h"
#include "core/text/regex.h"
#include "cuda_backend/build/cache.h"
#include "cuda_backend/build/inputs/recipe.h"

namespace wg::build {

std::vector<std::filesystem::path> LinkInputs::candidates() const {
  std::vector<std::filesystem::path> paths = files;
  for (const std::filesystem::path& folder : folders) {
    // The toolkit's libraries run to gigabytes, and its version stands for them.
    if (std::filesystem::exists(folder / "libcudart.so")) continue;
    for (const std::string& name : libraries) {
      if (name.starts_with(':')) {
        paths.push_back(folder / name.substr(1));
      } else {
        paths.insert(paths.end(), {folder / ("lib" + name + ".a"), folder / ("lib" + name + ".so")});
      }
    }
  }
  return paths;
}

void Toolchain::add_to(CacheKey& key) const {
  key.add_list(flags);
  key.add(std::to_string(toolkit.version));
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "LIBRARY_PATH"})
    key.add(environment_variable(variable));
  for (const std::filesystem::path& tool : {toolkit.nvcc, toolkit.nvdisasm, host_compiler}) key.add_size_and_time(tool);
  static const std::string kOwnHash = [] {
    CacheKey own;
    own.add_content("/proc/self/exe");
    return own.name();
  }();
  key.add(kOwnHash);
}

std::string architecture_flag(const std::string& arch) {
  // For a variant, -arch would also compile for the plain architecture, which refuses the variant's instructions.
  const bool is_variant = arch.ends_with('a') || arch.ends_with('f');
  return is_variant ? fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", arch.substr(3))
                    : "-arch=" + arch;
}

std::string without_ptx(const std::string& flag) { return Regex(R"(\[(\w+),\w+\]$)").replace_all(flag, "$1"); }

Toolchain find_toolchain(const Recipe& recipe) {
  Toolchain toolchain{.toolkit = find_toolkit(),
                      .flags = {architecture_flag(recipe.arch), recipe.debug ? "-G" : "-lineinfo"},
                      .link_inputs = {recipe.link_files, recipe.library_folders, recipe.libraries}};
  toolchain.host_compiler = find_host_compiler(toolchain.toolkit, recipe.flags);
  toolchain.flags.insert(toolchain.flags.end(), recipe.flags.begin(), recipe.flags.end());
  return toolchain;
}

}  // namespace wg::build
