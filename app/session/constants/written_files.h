// What a run on private files has written, in a form that can be compared with another run's.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wg::app {

struct WrittenFile {
  /// Without its folder, which differs between runs on another machine.
  std::string name;
  /// For a file that is large or no text, a line with its size and checksum.
  std::string text;
};

/// Puts the private copies of a run's folder into its dump, with which they travel from another machine.
void dump_written_files(const std::filesystem::path& run_folder, const std::filesystem::path& dump_folder);

/// In the order of their paths.
[[nodiscard]] std::vector<WrittenFile> read_written_files(const std::filesystem::path& dump_folder);

}  // namespace wg::app
