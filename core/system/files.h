// Whole files, and where Warpglass's own are.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace wg {

/// Both throw std::system_error, whose message names the file.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// PREFIX, PREFIX/lib/warpglass and PREFIX/share/warpglass, where the running program is in PREFIX/bin.
[[nodiscard]] std::filesystem::path install_prefix();
[[nodiscard]] std::filesystem::path library_folder();
[[nodiscard]] std::filesystem::path data_folder();
/// $XDG_CONFIG_HOME/warpglass. Empty if there is no home.
[[nodiscard]] std::filesystem::path config_folder();
/// The same for $XDG_STATE_HOME/warpglass/NAME.
[[nodiscard]] std::filesystem::path state_folder(std::string_view name);

/// The value of an environment variable; empty if it is not set.
[[nodiscard]] std::string environment_variable(const char* name);

/// Whether nvcc and the shell that it uses take the text as it is. Commas separate items for nvcc, so are not plain.
[[nodiscard]] bool is_plain(std::string_view text);

}  // namespace wg
