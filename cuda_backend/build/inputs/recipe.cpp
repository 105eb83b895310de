#include "cuda_backend/build/inputs/recipe.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <initializer_list>
#include <sstream>
#include <string_view>

#include "core/format/extension.h"
#include "core/system/encodings.h"
#include "core/system/files.h"
#include "core/text/regex.h"
#include "cuda_backend/build/inputs/gpu_libraries.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Names names) { return std::ranges::find(names, word) != names.end(); }

fs::path resolved(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

/// A link keeps its own name and folder, as it does for the compiler.
fs::path existing_file(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) {
    throw BuildError(fmt::format("Cannot read {}: {}.", path.string(), std::generic_category().message(errno)));
  }
  if (!fs::is_regular_file(path)) {
    throw BuildError(fmt::format("{} is {}. Name the source files.", path.string(),
                                 fs::is_directory(path) ? "a folder" : "not a regular file"));
  }
  return resolved(fs::absolute(path).parent_path()) / path.filename();
}

/// Goes by a stand-in if there is one, and else takes note of what `find` makes of the name.
fs::path locate(Recipe& recipe, const fs::path& spelled, fs::path (*find)(const fs::path&) = resolved) {
  if (!recipe.named_paths.contains(spelled)) recipe.named_paths.emplace(spelled, find(spelled));
  return recipe.named_paths.at(spelled);
}

std::string extension_of(const fs::path& path) { return path.extension() == ".C" ? ".cpp" : lower_extension(path); }

bool is_link_file(const fs::path& path) { return is_one_of(extension_of(path), {".o", ".a", ".so"}); }

void require_source_text(const fs::path& path) {
  constexpr std::uintmax_t kMaxSourceBytes = std::uintmax_t{16} << 20;
  constexpr std::size_t kSampleBytes = 4096;
  const std::string name = path.filename();
  if (fs::file_size(path) > kMaxSourceBytes)
    throw BuildError(fmt::format("{} is too large: a source file may have {} MiB.", name, kMaxSourceBytes >> 20));
  if (compilable_text(read_file(path)).find('\0') < kSampleBytes)
    throw BuildError(fmt::format("{} is not text: it has zero bytes. If it is a source file, save it as UTF-8.", name));
}

void add_input(Recipe& recipe, const fs::path& input) {
  const fs::path path = locate(recipe, input, existing_file);
  const std::string extension = extension_of(path);
  if (is_link_file(path)) {
    recipe.link_files.push_back(path);
  } else if (is_one_of(extension, {".cu", ".cpp", ".cc", ".cxx", ".c"})) {
    if (std::ranges::find(recipe.sources, path, &Source::path) != recipe.sources.end()) return;
    require_source_text(path);
    recipe.sources.push_back({path, extension == ".cu"  ? Language::Cuda
                                    : extension == ".c" ? Language::C
                                                        : Language::Cpp});
  } else if (!is_one_of(extension, {".h", ".cuh", ".hpp", ".hh"})) {  // Headers arrive with a pattern such as src/*.
    throw BuildError(
        fmt::format("{} is neither a source file (.cu, .cpp, .c) nor a recording (.wgr).", input.string()));
  }
}

/// nvcc takes -lcublas,curand for two libraries.
void add_libraries(Recipe& recipe, const std::string& list) {
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) recipe.libraries.push_back(name);
}

/// The words of the --nvcc options, taken from the front.
class Words {
 public:
  explicit Words(const std::vector<std::string>& flags) {
    for (const std::string& flag : flags) {
      // "-Xptxas -O0" is two words, but a definition or a folder may have spaces of its own.
      if (flag.size() > 2 && flag[2] != ' ' && is_one_of(flag.substr(0, 2), {"-D", "-I", "-L"})) {
        words_.push_back(flag);
        continue;
      }
      std::istringstream text(flag);
      for (std::string word; text >> word;) words_.push_back(word);
    }
  }

  [[nodiscard]] bool empty() const { return words_.empty(); }

  std::string take() {
    std::string word = std::move(words_.front());
    words_.pop_front();
    return word;
  }

  bool take_switch(Names names) {
    if (!is_one_of(words_.front(), names)) return false;
    take();
    return true;
  }

  /// Matches "NAME VALUE" and "NAME=VALUE", and for -I, -D and -L also "NAMEVALUE".
  bool take_option(Names names, std::string& value) {
    for (const std::string_view name : names) {
      const std::string& word = words_.front();
      if (!word.starts_with(name)) continue;
      if (word == name) {
        take();
        if (empty()) throw BuildError(fmt::format("The nvcc flag {} needs a value.", name));
        value = take();
        return true;
      }
      const bool equals = word[name.size()] == '=';
      if (equals || is_one_of(name, {"-I", "-D", "-L"})) {
        value = take().substr(name.size() + (equals ? 1 : 0));
        return true;
      }
    }
    return false;
  }

 private:
  std::deque<std::string> words_;
};

std::string passable(const std::string& word) {
  std::string rest = word;
  std::erase(rest, ',');
  if (!is_plain(rest)) {
    throw BuildError(fmt::format(
        "Cannot pass {} to nvcc, which would hand it to a shell. Use -D, -I and -L for text with such characters.",
        word));
  }
  return word;
}

/// The code must suit the GPU at hand, so only a variant of its architecture, such as sm_90a, is honoured.
void adopt_arch_variant(Recipe& recipe, const std::string& value) {
  const auto match = Regex("(?:sm|compute)_([0-9]+)([af])").find(value);
  if (match && "sm_" + match->at(1) == recipe.arch) recipe.arch += match->at(2);
}

bool take_search_path(Recipe& recipe, Words& words) {
  std::string value;
  if (words.take_option({"-I", "--include-path"}, value)) {
    recipe.include_folders.push_back(locate(recipe, value));
  } else if (words.take_option({"-isystem", "--system-include"}, value)) {
    recipe.system_include_folders.push_back(locate(recipe, value));
  } else if (words.take_option({"-include", "--pre-include"}, value)) {
    const bool is_file = recipe.named_paths.contains(value) || fs::exists(value);
    recipe.pre_includes.push_back(is_file ? locate(recipe, value, existing_file) : fs::path(value));
  } else if (words.take_option({"-L", "--library-path"}, value)) {
    recipe.library_folders.push_back(locate(recipe, value));
  } else {
    return false;
  }
  return true;
}

void take_flag(Recipe& recipe, Words& words) {
  std::string value;
  if (words.take_switch({"-lineinfo", "--generate-line-info", "-keep", "--keep", "-link", "--link"}) ||
      words.take_option({"-cudart", "--cudart", "-o", "--output-file"}, value) || take_search_path(recipe, words)) {
    return;
  }
  if (words.take_switch({"-G", "--device-debug"})) {
    recipe.debug = true;
  } else if (words.take_switch({"-dc", "--device-c"})) {
    recipe.relocatable = true;
  } else if (words.take_option({"-rdc", "--relocatable-device-code"}, value)) {
    recipe.relocatable = value == "true";
  } else if (words.take_option({"-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"},
                               value)) {
    adopt_arch_variant(recipe, value);
  } else if (words.take_option({"-std", "--std"}, value)) {
    recipe.standard = passable(value);
  } else if (words.take_option({"-x", "--x"}, value)) {
    if (value != "cu") throw BuildError(fmt::format("The nvcc flag -x {} is not supported; -x cu is.", value));
    for (Source& source : recipe.sources) source.language = Language::Cuda;
  } else if (words.take_option({"-D", "--define-macro"}, value)) {
    recipe.defines.push_back(value);
  } else if (words.take_option({"-Xcompiler", "--compiler-options"}, value)) {
    recipe.flags.push_back("-Xcompiler=" + passable(value));
  } else if (words.take_option({"-Xptxas", "--ptxas-options"}, value)) {
    recipe.flags.push_back("-Xptxas=" + passable(value));
  } else if (words.take_option({"-Xlinker", "--linker-options"}, value)) {
    recipe.flags.push_back("-Xlinker=" + passable(value));
  } else if (words.take_option({"-ccbin", "--compiler-bindir"}, value)) {
    recipe.flags.push_back("-ccbin=" +
                           passable(value.find('/') == std::string::npos ? value : fs::absolute(value).string()));
  } else if (const std::string word = words.take();
             is_one_of(word, {"-c",      "--compile", "-E",      "-M",
                              "-ptx",    "--ptx",     "-cubin",  "--cubin",
                              "-fatbin", "--fatbin",  "-lib",    "--lib",
                              "-shared", "--shared",  "-dlink",  "--device-link",
                              "-run",    "--run",     "-dlto",   "--dlink-time-opt",
                              "-lto",    "--lto",     "-dryrun", "--dryrun"})) {
    throw BuildError(
        fmt::format("The nvcc flag {} is not supported: Warpglass builds a whole program from PTX.", word));
  } else if (word == "-l" && !words.empty()) {
    add_libraries(recipe, words.take());
  } else if (word.starts_with("-l")) {
    add_libraries(recipe, word.substr(2));
  } else if (!word.starts_with('-') && is_link_file(word)) {
    add_input(recipe, word);
  } else {
    recipe.flags.push_back(passable(word));
  }
}

}  // namespace

std::string Recipe::bytes_of(const fs::path& file) const {
  const auto overlay = overlays.find(resolved(file));
  return overlay != overlays.end() ? overlay->second : read_file(file);
}

Recipe make_recipe(const BuildOptions& options) {
  Recipe recipe{.defines = options.defines,
                .arch = passable(options.arch),
                .target = options.target,
                .cache_folder = options.cache_folder,
                .debug = options.debug,
                .named_paths = options.stand_ins};
  for (const fs::path& input : options.sources) add_input(recipe, input);
  if (recipe.sources.empty()) throw BuildError("There is no source file (.cu, .cpp, .c) to build.");
  for (const auto& [path, given] : options.overlays) {
    const std::string bytes = compilable_text(given);
    recipe.overlay_folders.push_back(path.parent_path());
    if (access(path.c_str(), R_OK) != 0 || read_file(path) != bytes) recipe.overlays[path] = bytes;
  }
  for (const fs::path& folder : options.include_folders) recipe.include_folders.push_back(locate(recipe, folder));
  for (const fs::path& folder : options.library_folders) recipe.library_folders.push_back(locate(recipe, folder));
  for (const std::string& list : options.libraries) add_libraries(recipe, list);
  for (Words words(options.nvcc_flags); !words.empty();) take_flag(recipe, words);

  for (const std::string& definition : recipe.defines) {
    if (definition.empty() || (std::isalpha(static_cast<unsigned char>(definition[0])) == 0 && definition[0] != '_')) {
      throw BuildError(fmt::format("-D needs NAME or NAME=VALUE, not \"{}\".", definition));
    }
  }
  // Only the variant has wgmma and setmaxnreg. It runs on every such GPU, and other code compiles to the same.
  if (recipe.arch == "sm_90") recipe.arch += 'a';
  // The hook can only stand in front of the shared runtime.
  std::erase(recipe.libraries, "cudart_static");
  for (const std::string& library : recipe.libraries) passable(library);
  if (recipe.target == Target::Cpu) {
    // A program that names one needlessly then runs, and the linker finds each call in one that does use it.
    std::erase_if(recipe.libraries, gpu_library_of);
    std::erase_if(recipe.link_files,
                  [](const fs::path& file) { return gpu_library_of(file.filename().native()) != nullptr; });
  }
  return recipe;
}

}  // namespace wg::build
