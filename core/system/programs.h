// Finds other programs.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace wg {

[[nodiscard]] bool is_executable(const std::filesystem::path& path);

/// Those of $PATH or another such list, made absolute.
[[nodiscard]] std::vector<std::filesystem::path> path_folders(const char* variable = "PATH");

/// The first executable file of that name. An absolute name stands for itself.
[[nodiscard]] std::optional<std::filesystem::path> find_program(const std::vector<std::filesystem::path>& folders,
                                                                const std::filesystem::path& name);

}  // namespace wg
