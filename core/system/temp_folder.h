// Private folders that go away, and the locks that tell a folder in use from an abandoned one.
#pragma once

#include <filesystem>

#include "core/file/descriptor.h"

namespace wg {

/// Keeps remove_if_unused() off a folder while the descriptor is open. Invalid if the folder is gone.
[[nodiscard]] Descriptor hold_folder(const std::filesystem::path& folder);

/// Removes a folder of this user's that no process holds.
bool remove_if_unused(const std::filesystem::path& folder);

/// $TMPDIR if its path is plain and leaves room for a socket's name, else /tmp.
[[nodiscard]] std::filesystem::path temp_parent();

/// False if the folder's file system is mounted noexec.
[[nodiscard]] bool lets_programs_run(const std::filesystem::path& folder);

/// Throws std::runtime_error unless temp_parent() lets programs run.
void require_runnable_temp();

/// Removes the TempFolders that killed runs left in `parent`.
void remove_abandoned(const std::filesystem::path& parent);

class TempFolder {
 public:
  /// Also calls remove_abandoned(). Throws std::system_error.
  explicit TempFolder(const std::filesystem::path& parent = temp_parent());
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  /// Canonical.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor hold_;
};

}  // namespace wg
