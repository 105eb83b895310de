// The user's own files as a recording holds them: decoded, and under names that give away no folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/trace/events.h"
#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg::build {

/// Gives a diagnostic that has no place the first line where `function` is written as a call, if there is one.
void place_at_call(Diagnostic& diagnostic, const std::string& function, const std::vector<SourceFile>& files);

/// `wanted`, with a number after it if one of the files has that name.
[[nodiscard]] std::string unused_name(const std::string& wanted, const std::vector<SourceFile>& files);

/// A tool's words with bare names for absolute paths.
[[nodiscard]] std::string without_folders(const std::string& text);

class SourceFiles {
 public:
  /// Names are relative to `home`, the folder of the first source file.
  SourceFiles(std::filesystem::path home, const Toolkit& toolkit, const std::filesystem::path& host_compiler,
              const std::vector<std::filesystem::path>& more_prefixes = {});

  /// Adds a file that the user named, with the bytes that were compiled.
  void add_source(const std::filesystem::path& path, std::string bytes);
  /// Adds a file that was included, unless it is known, unreadable, or the toolkit's or system's.
  /// The compiler read it as `copy`.
  void add_header(const std::filesystem::path& path, const std::filesystem::path& copy);

  /// -1 for a file that was not added.
  [[nodiscard]] std::int32_t index_of(const std::filesystem::path& path) const;
  [[nodiscard]] const std::vector<SourceFile>& files() const { return files_; }
  /// Canonical, in the order of files().
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

  /// What to call a file or folder: its path from `home` if it is near, else its bare name.
  [[nodiscard]] std::string name_of(const std::filesystem::path& path) const;

  /// The folders of the toolkit, the host compiler and the system.
  [[nodiscard]] const std::vector<std::filesystem::path>& system_prefixes() const { return system_prefixes_; }

 private:
  [[nodiscard]] bool is_system_file(const std::filesystem::path& path) const;

  std::filesystem::path home_;
  std::vector<std::filesystem::path> system_prefixes_;
  std::vector<SourceFile> files_;
  std::map<std::filesystem::path, std::int32_t> index_by_path_;
};

}  // namespace wg::build
