#include "cuda_backend/build/toolkit/toolkit.h"

#include <fmt/format.h>

#include <fstream>
#include <optional>
#include <sstream>

#include "core/system/files.h"
#include "core/system/programs.h"
#include "core/text/regex.h"
#include "cuda_backend/build/inputs/options.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestVersion = 13000;
constexpr const char* kHowToGetOne = "Install CUDA 13 and put its bin folder on PATH, or start Warpglass with ./run.";

int read_version(const fs::path& root) {
  for (const char* folder : {"targets/x86_64-linux/include", "include"}) {
    std::ifstream header(root / folder / "cuda_runtime_api.h");
    for (std::string line; std::getline(header, line);) {
      constexpr std::string_view kDefinition = "#define CUDART_VERSION";
      int version = 0;
      if (line.starts_with(kDefinition) && std::istringstream(line.substr(kDefinition.size())) >> version) {
        return version;
      }
    }
  }
  return 0;
}

Toolkit toolkit_of(const fs::path& nvcc, std::vector<fs::path> folders) {
  Toolkit toolkit{.nvcc = fs::canonical(nvcc)};
  const fs::path root = toolkit.nvcc.parent_path().parent_path();
  toolkit.version = read_version(root);
  if (toolkit.version != 0 && toolkit.version < kOldestVersion) {
    throw BuildError(fmt::format("The CUDA toolkit in {} is version {}, which is too old. {}", root.string(),
                                 toolkit.version / 1000, kHowToGetOne));
  }
  const auto lacks = [&root](const char* part) {
    return BuildError(fmt::format("The CUDA toolkit in {} lacks {}. {}", root.string(), part, kHowToGetOne));
  };
  folders.insert(folders.begin(), toolkit.nvcc.parent_path());
  toolkit.nvdisasm = find_program(folders, "nvdisasm").value_or("");
  if (toolkit.nvdisasm.empty()) throw lacks("nvdisasm");
  toolkit.cuobjdump = find_program(folders, "cuobjdump").value_or("");
  if (toolkit.cuobjdump.empty()) throw lacks("cuobjdump");
  for (const char* folder : {"targets/x86_64-linux/lib", "lib64", "lib/x86_64-linux-gnu", "lib"}) {
    toolkit.runtime_folder = root / folder;
    if (fs::exists(toolkit.runtime_folder / "libcudart.so")) return toolkit;
  }
  throw lacks("libcudart.so");
}

}  // namespace

std::vector<fs::path> tool_folders() {
  std::vector<fs::path> folders = path_folders();
  if (const std::string home = environment_variable("CUDA_HOME"); !home.empty()) {
    folders.push_back(fs::absolute(home) / "bin");
  }
  folders.insert(folders.end(), {install_prefix() / WG_TOOLKIT_FOLDER, "/usr/local/cuda/bin"});
  return folders;
}

Toolkit find_toolkit(const std::vector<fs::path>& folders) {
  std::string first_problem;
  for (const fs::path& folder : folders) {
    if (!is_executable(folder / "nvcc")) continue;
    try {
      return toolkit_of(folder / "nvcc", folders);
    } catch (const BuildError& problem) {
      if (first_problem.empty()) first_problem = problem.what();
    }
  }
  throw BuildError(first_problem.empty() ? fmt::format("No CUDA toolkit was found (nvcc). {}", kHowToGetOne)
                                         : first_problem);
}

fs::path find_host_compiler(const Toolkit& toolkit, const std::vector<std::string>& nvcc_flags) {
  std::string flags = environment_variable("NVCC_PREPEND_FLAGS");
  for (const std::string& flag : nvcc_flags) flags += " " + flag;
  flags += " " + environment_variable("NVCC_APPEND_FLAGS");

  fs::path name = environment_variable("NVCC_CCBIN");
  const Regex option(R"((?:-ccbin|--compiler-bindir)[= ] *(\S+))");
  for (const Regex::Groups& match : option.find_all(flags)) name = match[1];
  // A toolkit from conda comes with a compiler that suits it, which only the activated environment names.
  fs::path conda_compiler = toolkit.nvcc.parent_path() / "x86_64-conda-linux-gnu-c++";
  if (name.empty() && !toolkit.nvcc.empty() && is_executable(conda_compiler)) return conda_compiler;
  if (name.empty() || fs::is_directory(name)) name /= "g++";

  // nvcc puts its own folder first on PATH.
  std::vector<fs::path> folders = path_folders();
  folders.insert(folders.begin(), toolkit.nvcc.parent_path());
  if (const auto found = find_program(folders, name)) return *found;
  throw BuildError(
      fmt::format("The host compiler that nvcc needs was not found ({}). Install g++, or start Warpglass with ./run.",
                  name.string()));
}

}  // namespace wg::build
