#include "cuda_backend/build/kernel_file/kernel_build.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "cuda_backend/build/build_steps.h"
#include "cuda_backend/build/kernel_file/kernel_file.h"
#include "cuda_backend/build/kernel_file/kernel_launch.h"
#include "cuda_backend/build/kernel_file/kernel_outline.h"

namespace wg::build {

BuiltKernel build_kernel_file(const BuildOptions& options, const std::string& kernel_pattern,
                              const std::filesystem::path& folder, ModuleService& service, const EventSink& sink,
                              const std::stop_token& stop) {
  Recipe recipe = make_recipe(options);
  recipe.relocatable = false;
  BuildSteps build(recipe, find_toolchain(recipe), folder, service, sink, stop);
  note_included_files(build.folder);
  build.announce_compiling();
  KernelLaunch launch(build.folder.files(), options.launch, kernel_pattern);
  build.send_sources({.form = launch.form()});
  name_kernel(launch.expression(), build.folder);
  build.start_debug_compile();
  const CompiledKernel compiled = compile_kernel(launch.expression(), recipe, build.folder, build.tools);
  build.messages.collect(compiled.result);
  if (!compiled.result.succeeded()) build.fail("compile");
  const ModuleCode code = std::move(build.compiled_modules({}).modules.front());
  service.add(code, build.tools.toolchain(),
              std::async(std::launch::async,
                         [compile = build.debug_compile, files = build.folder] { return compile->finish(files); }));
  service.start_planning(code.hash);
  build.send_diagnostics();

  const std::string unreadable = fmt::format("Warpglass cannot read the code of {}.", launch.form().kernel);
  const std::optional<ModulePlan> draft = service.draft(code.hash);
  if (!draft) {
    std::ignore = service.plan({.hash = code.hash});  // This says why.
    throw BuildError(unreadable);
  }
  const std::vector<KernelPlan>& kernels = draft->kernels;
  const auto kernel = std::ranges::find(kernels, compiled.symbol, &KernelPlan::symbol);
  if (kernel == kernels.end()) throw BuildError(fmt::format("The compiler made no code for {}.", launch.form().kernel));

  BuiltKernel built{.guessed = launch.add_parameters(*kernel, code.units.front().ptx),
                    .debug_compile = {build.debug_compile.get(),
                                      [compile = build.debug_compile](DebugCompile*) { compile->cancel(); }}};
  try {
    built.job = launch.job(folder / build.folder.units().front().output(".fatbin"));
  } catch (const BuildError&) {
    build.send_sources({.form = launch.form()});  // The user needs the form to put the field right.
    throw;
  }
  LaunchOutline outline = outline_of(*kernel, built.job);
  outline.begin.guess = built.guessed.sentence();
  build.send_sources({.form = launch.form(), .outline = std::move(outline)});
  if (!service.plan({.hash = code.hash})) throw BuildError(unreadable);
  return built;
}

}  // namespace wg::build
