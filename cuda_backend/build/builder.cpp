#include "cuda_backend/build/builder.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "core/file/recording_writer.h"
#include "core/system/encodings.h"
#include "core/system/files.h"
#include "cuda_backend/build/cache.h"
#include "cuda_backend/build/inputs/includes.h"
#include "cuda_backend/build/kernel_file/kernel_file.h"
#include "cuda_backend/build/kernel_file/kernel_launch.h"
#include "cuda_backend/build/modules.h"
#include "cuda_backend/build/toolkit/build_messages.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProducts = "products";
constexpr const char* kExecutable = "program";
constexpr const char* kPlan = "plan";
/// The Sources and Diagnostics of the build, to be told again on a cache hit.
constexpr const char* kEvents = "events.wgr";
/// BuildFacts::paths, each ended by a zero byte.
constexpr const char* kPaths = "paths";
constexpr const char* kLinkFolder = "link";

fs::path engine_library(Target target) {
  return library_folder() / (target == Target::Gpu ? "libwarpglass_hook.so" : "libwarpglass_cpu.so");
}

/// Where the libstdc++ that Warpglass runs with is.
fs::path own_cxx_library_folder() {
  Dl_info library = {};
  if (dladdr(dlsym(RTLD_DEFAULT, "__cxa_throw"), &library) == 0) return library_folder();
  return fs::canonical(fs::path(library.dli_fname).parent_path());
}

CacheKey key_of(const Recipe& recipe, const Toolkit& toolkit, const fs::path& host_compiler) {
  CacheKey key;
  const auto add_all = [&key](const auto& list) {
    key.add(std::to_string(list.size()));
    for (const auto& item : list) key.add(std::string(item));
  };
  for (const Source& source : recipe.sources) {
    key.add(fmt::format("{} {}", fmt::underlying(source.language), source.path.string()));
    key.add_content(source.path);
  }
  for (const auto& [path, bytes] : recipe.overlays) {
    key.add(path.native());
    key.add(bytes);
  }
  for (const auto* paths : {&recipe.link_files, &recipe.include_folders, &recipe.system_include_folders,
                            &recipe.pre_includes, &recipe.library_folders}) {
    add_all(*paths);
  }
  for (const auto* words : {&recipe.defines, &recipe.libraries, &recipe.flags}) add_all(*words);
  key.add(fmt::format("{} {} {} {} {} {}", recipe.standard, recipe.arch, fmt::underlying(recipe.target), recipe.debug,
                      recipe.relocatable, toolkit.version));
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "LIBRARY_PATH"})
    key.add(environment_variable(variable));
  for (const char* variable : kHeaderPathVariables) key.add(environment_variable(variable));
  for (const fs::path& tool : {toolkit.nvcc, toolkit.nvdisasm, host_compiler, engine_library(recipe.target)})
    key.add_size_and_time(tool);
  static const std::string kOwnHash = [] {
    CacheKey own;
    own.add_content("/proc/self/exe");
    return own.name();
  }();
  key.add(kOwnHash);
  return key;
}

/// One build from the sources, in a build folder.
class Build {
 public:
  Build(Recipe recipe, const Toolkit& toolkit, const fs::path& host_compiler, const fs::path& folder,
        const EventSink& sink, const FactSink& facts, const std::stop_token& stop)
      : recipe_(std::move(recipe)),
        build_folder_(folder, recipe_, SourceFiles(recipe_.sources.front().path.parent_path(), toolkit, host_compiler)),
        tools_(toolkit, host_compiler, folder, stop),
        messages_(build_folder_, toolkit, recipe_.target),
        toolkit_(toolkit),
        sink_(sink),
        facts_(facts) {
    fs::create_directory(build_folder_.folder() / kProducts);
    fs::create_directory(build_folder_.folder() / kLinkFolder);
  }

  /// Fills the folder kProducts.
  void run() {
    announce();
    const bool compiled = compile();
    send_sources();
    if (!compiled) fail("compile");

    sink_(Progress{.text = "Linking", .fraction = 0.5F});
    // The plan needs nothing of the linker's unless device code is linked too.
    std::future<ToolResult> linking = std::async(std::launch::async, [this] { return link(); });
    const auto finish_link = [&] {
      const ToolResult result = linking.get();
      messages_.collect(result);
      if (!result.succeeded()) fail("link");
    };
    if (recipe_.relocatable) finish_link();
    const ProgramPlan plan = make_plan();
    if (linking.valid()) finish_link();
    write_plan(plan, plan_in(build_folder_.folder()));

    std::string paths;
    for (const fs::path& path : build_folder_.paths()) paths += path.native() + '\0';
    write_file(build_folder_.folder() / kProducts / kPaths, paths);
    RecordingWriter events(build_folder_.folder() / kProducts / kEvents);
    events.write(Sources{.files = build_folder_.files()});
    for (const Diagnostic& diagnostic : messages_.all()) {
      events.write(diagnostic);
      sink_(diagnostic);
    }
    events.write(RunEnd{});
  }

  /// For a file with no main function: makes the plan, and nothing to link.
  BuiltKernel run_kernel(const LaunchChoices& choices, const std::string& pattern, SpareDisassembler* spare) {
    // -G leaves no PTX lines in the cubin.
    if (!recipe_.debug) {
      tools_.use(spare != nullptr ? spare->take(toolkit_, recipe_.arch)
                                  : std::make_unique<WaitingDisassembler>(toolkit_, recipe_.arch));
    }
    note_included_files(build_folder_);
    announce();
    KernelLaunch launch(build_folder_.files(), choices, pattern);
    form_ = launch.form();
    send_sources();
    const CompiledKernel compiled = compile_kernel(launch.expression(), recipe_, build_folder_, tools_, toolkit_);
    messages_.collect(compiled.result);
    if (!compiled.result.succeeded()) fail("compile");
    const ProgramPlan plan = make_plan();
    write_plan(plan, plan_in(build_folder_.folder()));
    for (const Diagnostic& diagnostic : messages_.all()) sink_(diagnostic);

    guess::GuessedLaunch guessed = launch.add_parameters(
        plan, compiled.symbol, read_file(build_folder_.folder() / build_folder_.units().front().output(".ptx")));
    form_ = launch.form();
    send_sources();
    return {launch.job(build_folder_.folder() / build_folder_.units().front().output(".fatbin")), std::move(guessed)};
  }

  /// What the products depend on that the key does not cover.
  [[nodiscard]] std::vector<fs::path> dependencies() const {
    std::vector<fs::path> paths = build_folder_.dependencies();
    for (const Source& source : recipe_.sources) paths.push_back(source.path);
    paths.insert(paths.end(), recipe_.link_files.begin(), recipe_.link_files.end());
    for (const fs::path& folder : recipe_.library_folders) {
      // The toolkit's libraries run to gigabytes, and its version is in the key.
      if (fs::exists(folder / "libcudart.so")) continue;
      for (const std::string& name : recipe_.libraries) {
        if (name.starts_with(':')) {
          paths.push_back(folder / name.substr(1));
        } else {
          paths.insert(paths.end(), {folder / ("lib" + name + ".a"), folder / ("lib" + name + ".so")});
        }
      }
    }
    return paths;
  }

 private:
  void send_sources() const {
    if (facts_) facts_({build_folder_.paths(), form_});
    sink_(Sources{.files = build_folder_.files()});
  }

  void announce() const {
    send_sources();
    const std::size_t more = build_folder_.units().size() - 1;
    sink_(Progress{
        .text = "Compiling " + build_folder_.units().front().name + (more > 0 ? fmt::format(" and {} more", more) : ""),
        .fraction = 0});
  }

  [[nodiscard]] ToolResult compile(const CopiedUnit& unit) const {
    std::vector<std::string> arguments = build_folder_.compile_arguments();
    arguments.insert(arguments.end(), {"-Xcompiler", "@" + unit.host_flags_file.string()});
    arguments.insert(arguments.end(), {"-keep", "-keep-dir", unit.output_folder, "-MD", "-MF", unit.output(".d")});
    arguments.insert(arguments.end(), {"-c", unit.source, "-o", unit.output(".o")});
    if (unit.language != Language::C) arguments.push_back("-std=" + recipe_.standard);
    return tools_.compile(recipe_, arguments, unit.output(""));
  }

  bool compile() {
    std::vector<ToolResult> results(build_folder_.units().size());
    const auto compile_all = [&] {
      in_parallel(results.size(), [&](std::size_t i) { results[i] = compile(build_folder_.units()[i]); });
    };
    compile_all();
    const auto calls_into_another_unit = [](const ToolResult& result) {
      return result.err.find("Unresolved extern") != std::string::npos ||
             result.err.find("requires separate compilation mode") != std::string::npos;
    };
    if (!recipe_.relocatable && std::ranges::any_of(results, calls_into_another_unit)) {
      recipe_.relocatable = true;
      sink_(Progress{.text = "Compiling again with relocatable device code", .fraction = 0.25F});
      compile_all();
    }
    build_folder_.read_dependencies();
    for (const ToolResult& result : results) messages_.collect(result);
    return std::ranges::all_of(results, &ToolResult::succeeded);
  }

  [[nodiscard]] ToolResult link() const {
    // The engine's functions stand in for the runtime's, so it comes first and stays although nothing needs it by name.
    std::vector<std::string> linker = {"--no-as-needed", engine_library(recipe_.target), "--allow-shlib-undefined",
                                       "--disable-new-dtags"};
    std::vector<fs::path> run_paths = {library_folder(), toolkit_.runtime_folder};
    run_paths.insert(run_paths.end(), recipe_.library_folders.begin(), recipe_.library_folders.end());
    for (const fs::path& file : recipe_.link_files) run_paths.push_back(file.parent_path());
    // The program's libstdc++ also serves the CPU engine's TBB, for which that of a system's compiler can be too old.
    if (recipe_.target == Target::Cpu) run_paths.push_back(own_cxx_library_folder());
    for (const fs::path& folder : run_paths) {
      if (folder.filename() != "stubs") linker.insert(linker.end(), {"-rpath", folder});
    }
    std::vector<std::string> words;
    for (const std::string& word : linker) words.insert(words.end(), {"-Xlinker", word});
    const fs::path flags_file = fs::path(kLinkFolder) / "host.flags";
    build_folder_.write_response_file(flags_file, words);

    std::vector<std::string> arguments = {"-Xcompiler", "@" + flags_file.string(), "-cudart=shared"};
    if (recipe_.target == Target::Cpu) {
      // With -cudart=none nvcc would skip the device linker, so its -lcudart is led to the engine instead.
      fs::create_symlink(engine_library(recipe_.target), build_folder_.folder() / kLinkFolder / "libcudart.so");
      arguments.insert(arguments.end(), {"-L", kLinkFolder});
    }
    arguments.insert(arguments.end(), {"-keep", "-keep-dir", kLinkFolder, "-o", fs::path(kProducts) / kExecutable});
    // Only relocatable code needs the device linker, but the user's libraries may hold some.
    if (!recipe_.relocatable && build_folder_.link_arguments().empty()) arguments.emplace_back("--no-device-link");
    for (const CopiedUnit& unit : build_folder_.units()) arguments.push_back(unit.output(".o"));
    arguments.insert(arguments.end(), build_folder_.link_arguments().begin(), build_folder_.link_arguments().end());
    // nvcc adds these by itself only for the static runtime, its default, so programs count on them.
    arguments.insert(arguments.end(), {"-lrt", "-lpthread", "-ldl"});
    return tools_.nvcc(recipe_, arguments);
  }

  /// A header that is included by its absolute path is read from where it is, whatever has been edited.
  void require_edits_compiled() const {
    const std::vector<fs::path> paths = build_folder_.paths();
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const auto edit = recipe_.overlays.find(paths[i]);
      if (edit == recipe_.overlays.end() || displayable_text(edit->second) == build_folder_.files()[i].text) continue;
      throw BuildError(fmt::format("{} is included by its absolute path, so save its edits to run them.",
                                   build_folder_.files()[i].name));
    }
  }

  ProgramPlan make_plan() {
    require_edits_compiled();
    const fs::path linked = fs::path(kLinkFolder) / kExecutable += "_dlink";
    const bool for_gpu = recipe_.target == Target::Gpu;
    sink_(Progress{.text = for_gpu ? "Adding probes to the kernels" : "Reading the kernels", .fraction = 0.6F});
    PlannedProgram program = for_gpu ? instrument_program(recipe_, build_folder_, tools_, linked, kProducts)
                                     : plan_program_for_cpu(recipe_, build_folder_, tools_, linked);
    for (Diagnostic& warning : program.warnings) messages_.add(std::move(warning));
    return std::move(program.plan);
  }

  [[noreturn]] void fail(const char* step) const {
    for (const Diagnostic& diagnostic : messages_.all()) sink_(diagnostic);
    throw messages_.failure(step);
  }

  Recipe recipe_;
  BuildFolder build_folder_;
  Tools tools_;
  BuildMessages messages_;
  const Toolkit& toolkit_;
  const EventSink& sink_;
  const FactSink& facts_;
  std::optional<LaunchForm> form_;
};

}  // namespace

void require_engine(Target target) {
  if (const fs::path library = engine_library(target); !fs::exists(library)) {
    throw BuildError(fmt::format("Warpglass is not completely installed: {} is missing.", library.string()));
  }
}

BuiltProgram build_program(const BuildOptions& options, const EventSink& sink, const std::stop_token& stop,
                           const FactSink& facts) {
  const auto started = fs::file_time_type::clock::now();
  const Recipe recipe = make_recipe(options);
  const Toolkit toolkit = find_toolkit();
  const fs::path host_compiler = find_host_compiler(toolkit, recipe.flags);
  require_engine(recipe.target);

  const BuildCache cache(options.cache_folder);
  const CacheKey key = key_of(recipe, toolkit, host_compiler);
  if (std::optional<CacheEntry> entry = cache.find(key); entry && lets_programs_run(entry->folder)) {
    BuildFacts known;
    std::istringstream paths(read_file(entry->folder / kPaths));
    for (std::string path; std::getline(paths, path, '\0');) known.paths.emplace_back(path);
    if (facts) facts(known);
    read_recording(entry->folder / kEvents, [&sink](Event event) {
      if (!std::holds_alternative<RunEnd>(event)) sink(std::move(event));
    });
    return {entry->folder / kExecutable, entry->folder / kPlan, true, nullptr, std::move(entry->hold)};
  }

  require_runnable_temp();
  auto scratch = std::make_unique<TempFolder>();
  Build build(recipe, toolkit, host_compiler, scratch->path(), sink, facts, stop);
  build.run();
  const fs::path products = scratch->path() / kProducts;
  cache.store(key, products, build.dependencies(), started);
  return {products / kExecutable, products / kPlan, false, std::move(scratch)};
}

BuiltKernel build_kernel_file(const BuildOptions& options, const std::string& kernel_pattern, const fs::path& folder,
                              const EventSink& sink, const std::stop_token& stop, const FactSink& facts) {
  Recipe recipe = make_recipe(options);
  recipe.relocatable = false;
  const Toolkit toolkit = find_toolkit();
  const fs::path host_compiler = find_host_compiler(toolkit, recipe.flags);
  return Build(std::move(recipe), toolkit, host_compiler, folder, sink, facts, stop)
      .run_kernel(options.launch, kernel_pattern, options.spare_disassembler.get());
}

fs::path plan_in(const fs::path& folder) { return folder / kProducts / kPlan; }

}  // namespace wg::build
