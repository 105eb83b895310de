#include "cuda_backend/build/program/link.h"

#include <dlfcn.h>

#include <sstream>

#include "core/system/files.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLinkFolder = "link";

/// Where the libstdc++ that Warpglass runs with is.
fs::path own_cxx_library_folder() {
  Dl_info library = {};
  if (dladdr(dlsym(RTLD_DEFAULT, "__cxa_throw"), &library) == 0) return library_folder();
  return fs::canonical(fs::path(library.dli_fname).parent_path());
}

std::vector<std::string> host_linker_flags(const BuildSteps& build) {
  const Recipe& recipe = build.recipe;
  const Toolkit& toolkit = build.tools.toolchain().toolkit;
  // The engine's functions stand in for the runtime's, so it comes first and stays although nothing needs it by name.
  std::vector<std::string> linker = {"--no-as-needed", engine_library(recipe.target), "--allow-shlib-undefined",
                                     "--disable-new-dtags"};
  std::vector<fs::path> run_paths = {library_folder(), toolkit.runtime_folder};
  run_paths.insert(run_paths.end(), recipe.library_folders.begin(), recipe.library_folders.end());
  for (const fs::path& file : recipe.link_files) run_paths.push_back(file.parent_path());
  // The program's libstdc++ also serves the CPU engine's TBB, for which that of a system's compiler can be too old.
  if (recipe.target == Target::Cpu) run_paths.push_back(own_cxx_library_folder());
  for (const fs::path& folder : build.fetched_folders("lib")) {
    if (!fs::exists(folder)) continue;
    run_paths.push_back(folder);
    // Those that come with the driver are only stubs there.
    for (const fs::path& searched : {folder, folder / "stubs"}) linker.insert(linker.end(), {"-L", searched});
  }
  for (const fs::path& folder : run_paths) {
    if (folder.filename() != "stubs") linker.insert(linker.end(), {"-rpath", folder});
  }
  std::vector<std::string> words;
  for (const std::string& word : linker) words.insert(words.end(), {"-Xlinker", word});
  return words;
}

}  // namespace

fs::path engine_library(Target target) {
  return library_folder() / (target == Target::Gpu ? "libwarpglass_hook.so" : "libwarpglass_cpu.so");
}

ToolResult ProgramLinker::link() const {
  const Recipe& recipe = build_.recipe;
  const BuildFolder& folder = build_.folder;
  fs::create_directory(folder.folder() / kLinkFolder);
  const fs::path flags_file = fs::path(kLinkFolder) / "host.flags";
  folder.write_response_file(flags_file, host_linker_flags(build_));

  std::vector<std::string> arguments = {"-Xcompiler", "@" + flags_file.string(), "-cudart=shared"};
  if (recipe.relocatable) arguments.emplace_back("-rdc=true");
  if (recipe.target == Target::Cpu) {
    // With -cudart=none nvcc would skip the device linker, so its -lcudart is led to the engine instead.
    fs::create_symlink(engine_library(recipe.target), folder.folder() / kLinkFolder / "libcudart.so");
    arguments.insert(arguments.end(), {"-L", kLinkFolder});
  }
  arguments.insert(arguments.end(), {"-keep", "-keep-dir", kLinkFolder, "-o", executable_});
  // Only relocatable code needs the device linker, but the user's libraries may hold some.
  if (!recipe.relocatable && folder.link_arguments().empty()) arguments.emplace_back("--no-device-link");
  for (const CopiedUnit& unit : folder.units()) arguments.push_back(unit.output(".o"));
  for (const std::string& argument : folder.link_arguments()) {
    if (!left_out_.contains(argument)) arguments.push_back(argument);
  }
  for (const GpuLibrary* library : added_) {
    std::istringstream names(library->files);
    for (std::string name; names >> name;) arguments.push_back("-l" + name);
  }
  // nvcc adds these by itself only for the static runtime, its default, so programs count on them.
  arguments.insert(arguments.end(), {"-lrt", "-lpthread", "-ldl"});
  return build_.tools.nvcc(arguments);
}

// None is linked before it is missed, because with one the GPU engine can no longer follow all that the program does.
bool ProgramLinker::mend(const ToolResult& failed) {
  if (failed.succeeded() || build_.recipe.target != Target::Gpu) return false;
  bool has_changed = false;
  for (const ToolMessage& message : parse_tool_messages(failed.err + failed.out)) {
    const std::string& text = message.diagnostic.message;
    if (const std::optional<std::string> name = missing_gpu_file(text)) {
      const GpuLibrary* library = gpu_library_of(*name);
      has_changed |= added_.contains(library) ? build_.fetch(*library) : left_out_.insert("-l" + *name).second;
    } else if (const std::optional<GpuFeature> feature = missing_gpu_feature(text, build_.tools.toolchain().toolkit)) {
      has_changed |= added_.insert(feature->library).second;
    }
  }
  return has_changed;
}

fs::path ProgramLinker::linked_device_code() const { return (kLinkFolder / executable_.filename()).concat("_dlink"); }

}  // namespace wg::build
