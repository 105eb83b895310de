// Copies of unsaved work. They are written as it changes, so they outlast the process however it ends.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "core/file/descriptor.h"

namespace wg::app {

/// In $XDG_STATE_HOME/warpglass. Empty if there is no home.
[[nodiscard]] std::filesystem::path recovery_folder();

/// A private folder that one window holds. It stays on disk until remove().
class RecoveryCopy {
 public:
  /// A new one, whose name starts with `kind`. Throws std::system_error.
  RecoveryCopy(const std::filesystem::path& parent, std::string_view kind);

  /// The newest of the kind that no window holds and that `is_wanted`.
  [[nodiscard]] static std::optional<RecoveryCopy> find(
      const std::filesystem::path& parent, std::string_view kind,
      const std::function<bool(const std::filesystem::path&)>& is_wanted);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The file is never seen half written. Throws std::system_error.
  void put(const char* name, std::string_view bytes) const;
  void remove() const;

 private:
  explicit RecoveryCopy(std::filesystem::path path);

  std::filesystem::path path_;
  Descriptor hold_;
};

}  // namespace wg::app
