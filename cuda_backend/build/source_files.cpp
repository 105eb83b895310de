#include "cuda_backend/build/source_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/system/encodings.h"
#include "core/system/files.h"
#include "core/text/regex.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

/// Larger headers are tables of data, which nobody reads in a source panel.
constexpr std::uintmax_t kMaxHeaderBytes = std::uintmax_t{16} << 20;

fs::path identity(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored);
}

}  // namespace

void place_at_call(Diagnostic& diagnostic, const std::string& function, const std::vector<SourceFile>& files) {
  for (const SourceFile& file : files) {
    if (!diagnostic.file_name.empty()) return;
    const std::size_t at = file.text.find(function + "(");
    if (at == std::string::npos) continue;
    diagnostic.file_name = file.name;
    diagnostic.line =
        1 + static_cast<std::uint32_t>(std::ranges::count(std::string_view(file.text).substr(0, at), '\n'));
  }
}

std::string unused_name(const std::string& wanted, const std::vector<SourceFile>& files) {
  std::string name = wanted;
  for (int copy = 2; std::ranges::find(files, name, &SourceFile::name) != files.end(); ++copy)
    name = fmt::format("{} ({})", wanted, copy);
  return name;
}

std::string without_folders(const std::string& text) {
  static const Regex kFolders(R"((^|[\s'"`(])(?:/[^\s/'"`():]+)+/)");
  return kFolders.replace_all(text, "$1");
}

SourceFiles::SourceFiles(fs::path home, const Toolkit& toolkit, const fs::path& host_compiler,
                         const std::vector<fs::path>& more_prefixes)
    : home_(std::move(home)),
      system_prefixes_{"/usr", "/usr/local", identity("/usr/local/cuda"), toolkit.nvcc.parent_path().parent_path(),
                       identity(host_compiler).parent_path().parent_path()} {
  for (const fs::path& prefix : more_prefixes) {
    if (!prefix.empty()) system_prefixes_.push_back(identity(prefix));
  }
}

void SourceFiles::add_source(const fs::path& path, std::string bytes) {
  if (!index_by_path_.emplace(identity(path), static_cast<std::int32_t>(files_.size())).second) return;
  files_.push_back({.name = unused_name(name_of(path), files_), .text = displayable_text(std::move(bytes))});
}

void SourceFiles::add_header(const fs::path& path, const fs::path& copy) {
  const fs::path real = identity(path);
  if (index_by_path_.contains(real) || is_system_file(real)) return;
  std::error_code error;
  if (fs::file_size(real, error) > kMaxHeaderBytes || error) return;
  add_source(identity(path.parent_path()) / path.filename(), read_file(copy));
}

std::vector<fs::path> SourceFiles::paths() const {
  std::vector<fs::path> paths(files_.size());
  for (const auto& [path, index] : index_by_path_) paths[static_cast<std::size_t>(index)] = path;
  return paths;
}

std::int32_t SourceFiles::index_of(const fs::path& path) const {
  const auto found = index_by_path_.find(identity(path));
  return found == index_by_path_.end() ? -1 : found->second;
}

std::string SourceFiles::name_of(const fs::path& path) const {
  const fs::path relative = path.lexically_relative(home_);
  const auto steps_up = std::ranges::count(relative, fs::path(".."));
  const auto depth = std::ranges::distance(home_.relative_path());
  // A path that climbs far, or to a top-level folder such as /home, would spell out an absolute one.
  const bool near = steps_up == 0 || (steps_up <= 2 && depth - steps_up >= 2);
  return as_utf8((near ? relative : path.filename()).string());
}

bool SourceFiles::is_system_file(const fs::path& path) const {
  return std::ranges::any_of(system_prefixes_, [&path](const fs::path& prefix) {
    const fs::path relative = path.lexically_relative(prefix);
    const std::string top = relative.empty() ? "" : relative.begin()->string();
    return top == "include" || top == "lib" || top == "lib64" || top == "targets" || top == "bin" ||
           top.starts_with("x86_64-");
  });
}

}  // namespace wg::build
