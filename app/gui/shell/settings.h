// What the window remembers from one start to the next.
#pragma once

#include <filesystem>
#include <vector>

#include "viz/player/display_settings.h"

namespace wg::app {

struct Settings {
  bool is_large = false;
  bool is_light = false;
  bool is_calm = false;
  /// Absolute, the newest first.
  std::vector<std::filesystem::path> recent;
  viz::DrawerState drawer;

  bool operator==(const Settings&) const = default;

  void note_opened(const std::filesystem::path& file);
};

/// In $XDG_CONFIG_HOME/warpglass. Empty if there is no home.
[[nodiscard]] std::filesystem::path settings_file();

/// Settings are never worth an error: a file that is missing, damaged or too new gives the defaults, and one that is
/// too new or cannot be written is left alone.
[[nodiscard]] Settings read_settings(const std::filesystem::path& file);
void write_settings(const Settings& settings, const std::filesystem::path& file);

/// The settings of one window, in a file that other windows may change meanwhile.
class StoredSettings {
 public:
  /// With an empty name, nothing is stored.
  explicit StoredSettings(std::filesystem::path file);

  [[nodiscard]] viz::DisplaySettings display() const {
    return {settings_.is_large, settings_.is_light, settings_.is_calm, settings_.drawer, is_first_start_};
  }
  [[nodiscard]] const std::vector<std::filesystem::path>& recent() const { return settings_.recent; }
  void set_display(const viz::DisplaySettings& display);
  void note_opened(const std::filesystem::path& file);

 private:
  std::filesystem::path file_;
  Settings settings_;
  /// There was no file yet.
  bool is_first_start_ = false;
};

}  // namespace wg::app
