#include "cuda_backend/build/toolkit/build_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "core/system/encodings.h"
#include "core/system/files.h"
#include "cuda_backend/build/planning/file_directives.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPrelude = "command-line";
constexpr const char* kOwnHeaders = "wg-headers";

/// A new glibc's assert names its file with __builtin_FILE(), to which the device compiler applies no prefix map.
constexpr const char* kAssertHeader = R"(#include_next <assert.h>
#ifdef __ASSERT_FILE
#undef __ASSERT_FILE
#define __ASSERT_FILE __FILE__
#endif
)";

std::string plain_stem(const fs::path& path) {
  std::string stem = path.stem().string().substr(0, 64);
  std::ranges::replace_if(stem, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return stem;
}

const char* extension_for(Language language) {
  return language == Language::Cuda ? ".cu" : language == Language::Cpp ? ".cpp" : ".c";
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

/// Makes __FILE__ read as the user's name. The compiler splits the option at its last '='.
std::string prefix_map(const std::string& copy, std::string name) {
  std::ranges::replace(name, '=', '_');
  return fmt::format("-fmacro-prefix-map={}={}", copy, name);
}

std::string as_prefix(const std::string& folder_name) { return folder_name == "." ? "" : folder_name + "/"; }

}  // namespace

BuildFolder::BuildFolder(fs::path folder, const Recipe& recipe, SourceFiles files,
                         const std::vector<fs::path>& last_header_folders)
    : folder_(std::move(folder)), files_(std::move(files)) {
  mirror_edited_headers(recipe);
  // -g1 gives host code its lines. A call that became a jump would leave its line off the stack.
  std::vector<std::string> flags = {"-g1", "-fno-optimize-sibling-calls", "-fno-working-directory",
                                    "-fdiagnostics-color=never"};
  for (const Source& source : recipe.sources) header_folders_.emplace_back(link_to(source.path.parent_path()));
  for (const fs::path& include : recipe.include_folders) {
    flags.insert(flags.end(), {"-I", header_folders_.emplace_back(link_to(include))});
  }
  fs::create_directory(folder_ / kOwnHeaders);
  write_file(folder_ / kOwnHeaders / "assert.h", kAssertHeader);
  flags.insert(flags.end(), {"-isystem", kOwnHeaders});
  for (const fs::path& include : recipe.system_include_folders) {
    flags.insert(flags.end(), {"-isystem", header_folders_.emplace_back(link_to(include))});
  }
  for (const fs::path& include : last_header_folders) flags.insert(flags.end(), {"-idirafter", include});
  add_prelude(recipe);
  for (const fs::path& prefix : files_.system_prefixes()) flags.push_back(prefix_map((prefix / "").string(), ""));
  for (const auto& [link, original] : originals_) {
    flags.push_back(prefix_map(link.string() + "/", as_prefix(files_.name_of(original))));
  }
  for (const Source& source : recipe.sources) add_unit(source, recipe.bytes_of(source.path), flags);

  for (const fs::path& file : recipe.link_files) link_arguments_.push_back(link_to_file(file));
  for (const fs::path& libraries : recipe.library_folders) link_arguments_.push_back("-L" + link_to(libraries));
  for (const std::string& library : recipe.libraries) link_arguments_.push_back("-l" + library);
}

/// Each folder on the way to an overlay, or to a folder that is searched, is made anew with links to its other entries.
/// So every relative #include, even one that climbs, finds the overlay.
void BuildFolder::mirror_edited_headers(const Recipe& recipe) {
  const auto is_source = [&](const auto& overlay) {
    return std::ranges::any_of(recipe.sources,
                               [&](const Source& source) { return fs::canonical(source.path) == overlay.first; });
  };
  if (std::ranges::all_of(recipe.overlays, is_source)) return;
  mirror_ = folder_ / "wg-mirror";
  std::set<fs::path> folders;
  const auto add = [&](fs::path folder) {
    while (fs::is_directory(folder) && folders.insert(folder).second) folder = folder.parent_path();
  };
  for (const fs::path& folder : recipe.overlay_folders) add(folder);
  for (const Source& source : recipe.sources) add(source.path.parent_path());
  for (const fs::path& folder : recipe.include_folders) add(folder);
  for (const fs::path& folder : folders) fs::create_directories(mirror_ / folder.relative_path());
  for (const auto& [path, bytes] : recipe.overlays) {
    if (folders.contains(path.parent_path())) write_file(mirror_ / path.relative_path(), bytes);
  }
  for (const fs::path& folder : folders) {
    // Entries that were made above stay, and others may come and go meanwhile.
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      const fs::path target =
          entry.is_symlink(ignored) ? mirror_ / fs::weakly_canonical(entry, ignored).relative_path() : entry.path();
      fs::create_symlink(target, mirror_ / entry.path().relative_path(), ignored);
    }
  }
}

std::string BuildFolder::link_to(const fs::path& folder) {
  for (const auto& [link, original] : originals_) {
    if (original == folder) return link;
  }
  const std::string link = fmt::format("wg-folder-{}", originals_.size());
  fs::create_directory_symlink(mirror_.empty() ? folder : mirror_ / folder.relative_path(), folder_ / link);
  originals_.emplace(link, folder);
  return link;
}

std::string BuildFolder::link_to_file(const fs::path& file) {
  // A shared library without a soname is looked for under the name that it was linked by.
  if (is_plain(file.native())) return file;
  const std::string link = fmt::format("wg-file-{}{}", originals_.size(), file.extension().string());
  fs::create_symlink(file, folder_ / link);
  originals_.emplace(link, file);
  return link;
}

/// These cannot go in the response file: the host compiler would apply them again to the preprocessed source.
void BuildFolder::add_prelude(const Recipe& recipe) {
  std::string prelude;
  for (const std::string& definition : recipe.defines) {
    if (is_plain(definition)) {
      compile_arguments_.insert(compile_arguments_.end(), {"-D", definition});
      continue;
    }
    const std::size_t equals = definition.find('=');
    const std::string value = equals == std::string::npos ? "1" : definition.substr(equals + 1);
    // The empty line ends the definition even if its value ends in a backslash.
    prelude += fmt::format("#define {} {}\n\n", definition.substr(0, equals), value.substr(0, value.find('\n')));
  }
  for (const fs::path& header : recipe.pre_includes) {
    const fs::path copy = header.is_absolute() ? link_to(header.parent_path()) / header.filename() : header;
    prelude += fmt::format("#include \"{}\"\n", copy.string());
  }
  if (prelude.empty()) return;
  write_file(folder_ / kPrelude, prelude);
  compile_arguments_.insert(compile_arguments_.end(), {"-include", kPrelude});
}

void BuildFolder::add_unit(const Source& source, const std::string& bytes,
                           const std::vector<std::string>& common_flags) {
  files_.add_source(source.path, bytes);

  // The copy lies deep, so that an #include "../../x.h" finds nothing beside it and goes on to the user's folder.
  const fs::path home = fmt::format("wg-unit-{}", units_.size());
  const CopiedUnit& unit = units_.emplace_back(
      CopiedUnit{.name = files()[static_cast<std::size_t>(files_.index_of(source.path))].name,
                 .language = source.language,
                 .source = home / "_/_/_/_/_/_" / (plain_stem(source.path) + extension_for(source.language)),
                 .host_flags_file = home / "host.flags",
                 .output_folder = home / "made",
                 .files = {files_.index_of(source.path)}});
  fs::create_directories(folder_ / unit.source.parent_path());
  fs::create_directories(folder_ / unit.output_folder);
  write_file(folder_ / unit.source, compilable_text(bytes));

  std::vector<std::string> flags = {"-iquote", link_to(source.path.parent_path()), prefix_map(unit.source, unit.name)};
  flags.insert(flags.end(), common_flags.begin(), common_flags.end());
  write_response_file(unit.host_flags_file, flags);
  originals_.emplace(unit.source, source.path);
}

void BuildFolder::write_response_file(const fs::path& name, const std::vector<std::string>& words) const {
  std::string text;
  for (std::string word : words) {
    replace_all(word, "\\", "\\\\");
    replace_all(word, "\"", "\\\"");
    text += '"' + word + "\"\n";
  }
  write_file(folder_ / name, text);
}

fs::path BuildFolder::unstaged(const fs::path& spelled) const {
  const fs::path relative = spelled.native().starts_with(folder_.native() + "/")
                                ? fs::path(spelled.native().substr(folder_.native().size() + 1))
                                : spelled;
  const auto found = originals_.find(relative);
  if (found != originals_.end()) return found->second;
  fs::path path = folder_ / relative;
  if (mirror_.empty()) return path;
  std::error_code ignored;
  const std::string real = fs::weakly_canonical(path.parent_path(), ignored) / path.filename();
  return real.starts_with(mirror_.native() + "/") ? fs::path(real.substr(mirror_.native().size())) : path;
}

void BuildFolder::read_dependencies() {
  for (CopiedUnit& unit : units_) {
    // nvcc writes "object : source \", then one indented name a line with only its spaces escaped.
    std::ifstream list(folder_ / unit.output(".d"));
    for (std::string line; std::getline(list, line);) {
      if (!line.starts_with(' ')) continue;
      if (line.ends_with(" \\")) line.resize(line.size() - 2);
      line.erase(0, line.find_first_not_of(' '));
      if (line.starts_with("./")) line.erase(0, 2);
      replace_all(line, "\\ ", " ");
      if (!fs::exists(folder_ / line)) line = unescaped(line);
      const auto [header, is_new] = headers_.try_emplace(line);
      if (is_new) header->second = note_file(line);
      if (header->second >= 0) unit.files.insert(header->second);
    }
  }
}

void BuildFolder::note_header_of_all(std::string_view spelled) {
  const std::int32_t index = note_file(spelled);
  if (index < 0) return;
  for (CopiedUnit& unit : units_) unit.files.insert(index);
}

std::vector<fs::path> BuildFolder::dependencies() const {
  std::set<fs::path> paths;
  for (const auto& [header, index] : headers_) {
    if (header.empty() || !originals_.contains(*header.begin())) {
      if (header.is_absolute()) paths.insert(header);
      continue;
    }
    const fs::path inside = header.native().substr(header.begin()->native().size() + 1);
    paths.insert(originals_.at(*header.begin()) / inside);
    for (const fs::path& link : header_folders_) paths.insert(originals_.at(link) / inside);
  }
  return {paths.begin(), paths.end()};
}

std::int32_t BuildFolder::file_index(std::string_view spelled) const {
  const std::int32_t index = files_.index_of(unstaged(spelled));
  return index >= 0 ? index : files_.index_of(unstaged(unescaped(spelled)));
}

std::int32_t BuildFolder::note_file(std::string_view spelled) {
  const fs::path path = unstaged(spelled);
  std::error_code error;
  const bool generated = fs::weakly_canonical(path, error).native().starts_with(folder_.native() + "/");
  if (!generated && !error) files_.add_header(path, folder_ / spelled);
  return file_index(spelled);
}

std::string BuildFolder::in_users_terms(std::string text) const {
  replace_all(text, folder_.native() + "/", "");
  for (const CopiedUnit& unit : units_) {
    replace_all(text, unit.source.native(), unit.name);
    replace_all(text, unit.output_folder.native() + "/", "");
  }
  for (const auto& [link, original] : originals_) {
    replace_all(text, link.native() + "/", as_prefix(files_.name_of(original)));
  }
  return without_folders(text);
}

}  // namespace wg::build
