// What the window remembers from one start to the next.
#pragma once

#include <filesystem>
#include <vector>

namespace wg::app {

struct Settings {
  bool is_large = false;
  bool is_light = false;
  bool is_calm = false;
  /// Absolute, the newest first.
  std::vector<std::filesystem::path> recent;

  bool operator==(const Settings&) const = default;

  void note_opened(const std::filesystem::path& file);
};

/// In $XDG_CONFIG_HOME/warpglass. Empty if there is no home.
[[nodiscard]] std::filesystem::path settings_file();

/// Settings are never worth an error: a file that is missing, damaged or too new gives the defaults, and one that is
/// too new or cannot be written is left alone.
[[nodiscard]] Settings read_settings(const std::filesystem::path& file);
void write_settings(const Settings& settings, const std::filesystem::path& file);

}  // namespace wg::app
