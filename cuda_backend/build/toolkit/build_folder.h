// The folder that a build runs in. nvcc hands names to a shell, so it only ever sees names made here: copies of the
// sources, links to the user's folders, and response files that the host compiler reads without a shell.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/build/inputs/recipe.h"
#include "cuda_backend/build/source_files.h"

namespace wg::build {

/// Paths are relative to the build folder.
struct CopiedUnit {
  /// The user's name for it.
  std::string name;
  Language language = Language::Cuda;
  std::filesystem::path source;
  std::filesystem::path host_flags_file;
  /// Where nvcc leaves what it makes of this unit.
  std::filesystem::path output_folder;
  /// The user's files that it is known to read, by their index.
  std::set<std::int32_t> files;

  /// Such as output(".ptx").
  [[nodiscard]] std::filesystem::path output(std::string_view suffix) const {
    return output_folder / source.stem().concat(suffix);
  }
};

class BuildFolder {
 public:
  /// Fills `folder`, which must be empty and have a plain path. A header that is nowhere else is looked for in
  /// `last_header_folders`.
  BuildFolder(std::filesystem::path folder, const Recipe& recipe, SourceFiles files,
              const std::vector<std::filesystem::path>& last_header_folders = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::vector<CopiedUnit>& units() const { return units_; }
  /// The user's definitions and pre-included headers, as nvcc arguments.
  [[nodiscard]] const std::vector<std::string>& compile_arguments() const { return compile_arguments_; }
  /// The user's objects, -L and -l, as nvcc arguments.
  [[nodiscard]] const std::vector<std::string>& link_arguments() const { return link_arguments_; }
  [[nodiscard]] const std::vector<SourceFile>& files() const { return files_.files(); }
  [[nodiscard]] std::vector<std::filesystem::path> paths() const { return files_.paths(); }
  /// The user's folders that are searched for headers.
  [[nodiscard]] const std::vector<std::filesystem::path>& header_folders() const { return header_folders_; }

  /// Writes words for the host compiler to read with @`name`.
  void write_response_file(const std::filesystem::path& name, const std::vector<std::string>& words) const;

  /// Takes note of the headers in the dependency files that nvcc has written so far.
  void read_dependencies();
  /// For a compiler that writes no such files.
  void note_header_of_all(std::string_view spelled);
  /// Every header that was read, and the places where a new one would take precedence.
  [[nodiscard]] std::vector<std::filesystem::path> dependencies() const;

  /// The index in files() of a path as a tool spells it, or -1. note_file() first adds it if it is the user's.
  [[nodiscard]] std::int32_t file_index(std::string_view spelled) const;
  std::int32_t note_file(std::string_view spelled);

  /// A tool's words with the user's names for copied paths, and bare names for absolute ones.
  [[nodiscard]] std::string in_users_terms(std::string text) const;

 private:
  std::string link_to(const std::filesystem::path& folder);
  std::string link_to_file(const std::filesystem::path& file);
  void add_prelude(const Recipe& recipe);
  void mirror_edited_headers(const Recipe& recipe);
  void add_unit(const Source& source, const std::string& bytes, const std::vector<std::string>& common_flags);
  [[nodiscard]] std::filesystem::path unstaged(const std::filesystem::path& spelled) const;

  std::filesystem::path folder_;
  SourceFiles files_;
  std::vector<CopiedUnit> units_;
  std::vector<std::string> compile_arguments_;
  std::vector<std::string> link_arguments_;
  /// The user's file or folder behind each copied name.
  std::map<std::filesystem::path, std::filesystem::path> originals_;
  std::vector<std::filesystem::path> header_folders_;
  /// Each with its index in files(), or -1.
  std::map<std::filesystem::path, std::int32_t> headers_;
  /// Stands for the root folder, with overlays in place of their files. Empty if no header has one.
  std::filesystem::path mirror_;
};

}  // namespace wg::build
