#include "app/remote/job.h"

#include <fmt/format.h>

#include "core/format/extension.h"
#include "core/system/encodings.h"
#include "core/system/files.h"
#include "core/system/programs.h"
#include "cuda_backend/build/inputs/includes.h"
#include "cuda_backend/build/inputs/recipe.h"

namespace wg::app::remote {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxBundleBytes = std::uintmax_t{128} << 20;
/// A link to a folder above it gives a header ever longer names.
constexpr std::size_t kMaxBundleFiles = 10'000;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// The other machine has its own system and toolkit, and may have folders that this one lacks.
bool is_users_folder(const fs::path& folder) {
  std::error_code ignored;
  const auto has = [&](const char* name) { return is_file(folder / name); };
  return fs::is_directory(folder, ignored) && !folder.native().starts_with("/usr/include") &&
         !folder.native().starts_with("/usr/lib") && !has("cuda_runtime.h") && !has("../cuda_runtime.h") &&
         !has("libcudart.so") && !has("../libcudart.so");
}

/// A file or folder: its name in the bundle, which has no links, and a path that leads to it here.
struct Place {
  fs::path name;
  fs::path here;

  [[nodiscard]] Place operator/(const fs::path& inside) const {
    return {(name / inside).lexically_normal(), here / inside};
  }
  [[nodiscard]] Place folder() const { return {name.parent_path(), here.parent_path()}; }
};

class Gatherer {
 public:
  /// A header that is included by its absolute path is the other machine's own, unless `takes_absolute`.
  Gatherer(const build::Recipe& recipe, PreparedJob& prepared, bool takes_absolute = false)
      : recipe_(recipe), prepared_(prepared), takes_absolute_(takes_absolute) {
    for (const auto* folders : {&recipe.include_folders, &recipe.system_include_folders}) {
      for (const fs::path& folder : *folders) {
        if (add_folder(folder)) searched_.push_back({folder, folder});
      }
    }
    for (std::string definition : recipe.defines) {
      if (const std::size_t equals = definition.find('='); equals != std::string::npos) definition[equals] = ' ';
      all_text_ += "#define " + definition + "\n";
    }
  }

  void add_sources() {
    for (const build::Source& source : recipe_.sources)
      source_folders_.push_back(Place{source.path, source.path}.folder());
    for (const build::Source& source : recipe_.sources) add_text({source.path, source.path});
    for (const fs::path& header : recipe_.pre_includes)
      header.is_absolute() ? add_text({header, header}) : add_header({header, true}, {});
    for (std::size_t known = 0; known < texts_.size();) {
      known = texts_.size();
      for (const build::Include& include : build::includes_through_macros(all_text_)) {
        const std::vector<Place> texts = texts_;
        for (const Place& text : texts) add_header(include, text.folder());
      }
    }
  }

  void add_libraries() {
    for (const fs::path& file : recipe_.link_files) add_file({file, file});
    for (const fs::path& folder : recipe_.library_folders) {
      if (!is_users_folder(folder)) continue;
      for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        const auto is_named = [&](const std::string& library) {
          return ":" + name == library || name == "lib" + library + ".a" || name.starts_with("lib" + library + ".so");
        };
        if (!std::ranges::any_of(recipe_.libraries, is_named) || !is_file(entry)) continue;
        add_folder(folder);
        add_file({entry, entry});
      }
    }
  }

  /// False if it is there already.
  bool add_file(const Place& file) {
    if (!prepared_.originals.emplace(file.name, fs::canonical(file.here)).second) return false;
    bytes_ += fs::file_size(file.here);
    if (bytes_ > kMaxBundleBytes || prepared_.originals.size() > kMaxBundleFiles) {
      throw build::BuildError(fmt::format("The program is too large to send: with {} it has over {} MiB or {} files.",
                                          file.name.filename().string(), kMaxBundleBytes >> 20, kMaxBundleFiles));
    }
    prepared_.job.bundle.files[file.name] = recipe_.bytes_of(file.here);
    return true;
  }

 private:
  bool add_folder(const fs::path& folder) {
    if (!is_users_folder(folder)) return false;
    prepared_.job.bundle.folders.insert(folder);
    return true;
  }

  void add_text(const Place& file) {
    if (!add_file(file)) return;
    texts_.push_back(file);
    const std::string text = displayable_text(prepared_.job.bundle.files[file.name]);
    all_text_ += text + "\n";
    for (const build::Include& include : build::includes_in(text)) add_header(include, file.folder());
  }

  /// Which of several the compiler takes depends on the unit, so all go.
  void add_header(const build::Include& include, const std::optional<Place>& beside) {
    if (const fs::path name = include.name; name.is_absolute()) {
      if (takes_absolute_ && is_file(name)) add_text({name, name});
      return;
    }
    std::vector<Place> folders = searched_;
    if (include.is_quoted) folders.insert(folders.end(), source_folders_.begin(), source_folders_.end());
    if (include.is_quoted && beside && is_file(beside->here / include.name)) folders = {*beside};
    for (const Place& folder : folders) {
      if (is_file(folder.here / include.name)) add_text(folder / include.name);
    }
  }

  const build::Recipe& recipe_;
  PreparedJob& prepared_;
  bool takes_absolute_;
  std::vector<Place> searched_;
  std::vector<Place> source_folders_;
  std::vector<Place> texts_;
  std::string all_text_;
  std::uintmax_t bytes_ = 0;
};

}  // namespace

PreparedJob prepare_job(const SessionOptions& options) {
  PreparedJob prepared{{.options = options}};
  Job& job = prepared.job;
  build::BuildOptions& build = job.options.build;
  build.sources = options.inputs;
  const build::Recipe recipe = build::make_recipe(build);
  Gatherer gatherer(recipe, prepared);
  gatherer.add_sources();
  gatherer.add_libraries();
  for (const auto& [spelled, path] : recipe.named_paths) {
    if (job.bundle.files.contains(path) || job.bundle.folders.contains(path)) build.stand_ins[spelled] = path;
  }
  // Headers among the inputs are ignored, and need not have been sent.
  std::erase_if(job.options.inputs, [&](const fs::path& input) { return !build.stand_ins.contains(input); });

  build.overlays.clear();
  for (const auto& [path, bytes] : options.build.overlays) {
    if (path.native().starts_with(kBackendRoot)) build.overlays[path.native().substr(kBackendRoot.size())] = bytes;
  }
  if (const std::string choice = options.gpu_profile.value_or("");
      (lower_case(choice).ends_with(".json") || choice.find('/') != std::string::npos) && is_file(choice)) {
    const fs::path profile = fs::canonical(choice);
    gatherer.add_file({profile, profile});
    build.stand_ins[choice] = profile;
  }
  if (auto dump = job.options.environment.extract(kDumpVariable))
    job.dumped_launch = static_cast<std::uint32_t>(std::stoul(fs::path(dump.mapped()).filename()));
  return prepared;
}

std::vector<fs::path> files_of_build(const SessionOptions& options) {
  PreparedJob prepared;
  try {
    build::BuildOptions build = options.build;
    build.sources = options.inputs;
    build::Recipe recipe = build::make_recipe(build);
    for (const char* variable : build::kHeaderPathVariables)
      std::ranges::copy(path_folders(variable), std::back_inserter(recipe.include_folders));
    Gatherer gatherer(recipe, prepared, true);
    gatherer.add_sources();
    gatherer.add_libraries();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): if it matters, the build reports it.
  }
  std::vector<fs::path> files;
  files.reserve(prepared.originals.size());
  for (const auto& [name, original] : prepared.originals) files.push_back(original);
  return files;
}

}  // namespace wg::app::remote
