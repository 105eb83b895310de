#include "cuda_backend/build/toolkit/fetched_libraries.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <thread>

#include "core/system/encodings.h"
#include "core/system/files.h"
#include "core/system/process.h"
#include "core/system/programs.h"
#include "cuda_backend/build/cache.h"
#include "cuda_backend/build/inputs/options.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

/// A shell that has been set up for one of them names it in a variable, and often has it on no path.
std::optional<fs::path> find_package_tool() {
  for (const std::string& name : {std::string("micromamba"), std::string("mamba"), std::string("conda"),
                                  environment_variable("MAMBA_EXE"), environment_variable("CONDA_EXE")}) {
    if (name.empty()) continue;
    if (std::optional<fs::path> tool = find_program(path_folders(), name)) return tool;
  }
  return std::nullopt;
}

/// Lets one run at a time change the environment.
Descriptor await_turn_to_fetch(const fs::path& lock_file, const std::stop_token& stop) {
  fs::create_directories(lock_file.parent_path());
  Descriptor lock(open(lock_file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (stop.stop_requested()) throw Cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return lock;
}

std::string last_words(const ToolResult& result) {
  constexpr std::size_t kMaxLength = 300;
  std::string words = result.err.empty() ? result.out : result.err;
  words.erase(words.find_last_not_of(" \n.") + 1);
  words.erase(0, words.size() - std::min(words.size(), kMaxLength));
  std::ranges::replace(words, '\n', ' ');
  return words.empty() ? fmt::format("status {}", result.status.code) : displayable_text(words);
}

}  // namespace

FetchedLibraries::FetchedLibraries(const fs::path& cache_folder, const Toolkit& toolkit)
    : version_(toolkit.version == 0 ? "13"
                                    : fmt::format("{}.{}", toolkit.version / 1000, toolkit.version % 1000 / 10)) {
  const fs::path cache = cache_folder.empty() ? own_cache_folder() : fs::absolute(cache_folder);
  if (!cache.empty()) prefix_ = cache / "libraries" / ("cuda-" + version_);
}

std::vector<fs::path> FetchedLibraries::folders(const char* kind) const {
  if (prefix_.empty()) return {};
  return {prefix_ / "targets/x86_64-linux" / kind, prefix_ / kind};
}

void FetchedLibraries::fetch(const GpuLibrary& library, const std::stop_token& stop) const {
  const auto failure = [&](const std::string& cause) {
    return BuildError(
        fmt::format("The program needs {}, which the CUDA toolkit lacks, and Warpglass cannot fetch it: {}.",
                    library.title, cause));
  };
  const std::optional<fs::path> tool = find_package_tool();
  if (!tool) throw failure("none of micromamba, mamba and conda is on PATH");
  if (prefix_.empty()) throw failure("neither HOME nor XDG_CACHE_HOME names a folder to keep it in");
  const Descriptor turn = await_turn_to_fetch(fs::path(prefix_).concat(".lock"), stop);
  const ToolResult result =
      run_to_end({.executable = *tool,
                  .arguments = {fs::exists(prefix_ / "conda-meta") ? "install" : "create", "--yes", "--quiet",
                                "--override-channels", "--channel", "conda-forge", "--prefix", prefix_,
                                std::string(library.package), "cuda-version=" + version_},
                  // Without this the tool refuses a library that is newer than the driver, or where there is none.
                  .environment = {{"CONDA_OVERRIDE_CUDA", version_}}},
                 stop);
  if (!result.succeeded()) throw failure(fmt::format("{} failed ({})", tool->filename().string(), last_words(result)));
}

}  // namespace wg::build
