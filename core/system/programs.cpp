#include "core/system/programs.h"

#include <unistd.h>

#include <sstream>

#include "core/system/files.h"

namespace wg {

namespace fs = std::filesystem;

bool is_executable(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::vector<fs::path> path_folders(const char* variable) {
  std::vector<fs::path> folders;
  std::istringstream list(environment_variable(variable));
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.push_back(fs::absolute(folder));
  }
  return folders;
}

std::optional<fs::path> find_program(const std::vector<fs::path>& folders, const fs::path& name) {
  for (const fs::path& folder : folders) {
    if (is_executable(folder / name)) return folder / name;
  }
  return std::nullopt;
}

}  // namespace wg
