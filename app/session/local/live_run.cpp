#include "app/session/local/live_run.h"

#include <stdexcept>

#include "app/session/local/engine_choice.h"
#include "app/session/local/gpu_turn.h"
#include "app/session/local/kernel_run.h"
#include "core/link/channel.h"
#include "core/system/encodings.h"
#include "cuda_backend/build/kernel_file/kernel_file.h"
#include "cuda_backend/build/planning/module_service.h"
#include "cuda_backend/profile/profile.h"

namespace wg::app {

namespace fs = std::filesystem;

RunEnd run_live(const SessionOptions& options, CommandQueue& commands, const EventSink& events,
                const build::FactSink& facts, const std::stop_token& stop) {
  if (options.inputs.empty()) throw std::runtime_error("There is nothing to open. Name source files or a recording.");
  const fs::path& first = options.inputs.front();
  const ChosenEngine engine = choose_engine(options);
  GpuTurn turn(engine.exclusive_gpu, events, stop);
  const EventSink sink = [&turn](Event event) { turn.pass_on(std::move(event)); };
  sink(RunInfo{.program = displayable_text(first.filename()),
               .engine = engine.profile ? "cpu" : "gpu",
               .warpglass_version = WG_VERSION,
               .engine_reason = engine.reason});
  check_run_options(options);

  // A program that will be refused is still built, since its compile errors are worth more than the refusal.
  build::BuildOptions build = options.build;
  build.sources = options.inputs;
  build.target = engine.profile ? build::Target::Cpu : build::Target::Gpu;
  if (!engine.arch.empty()) build.arch = engine.arch;
  build::ModuleService modules(build, sink, facts, stop);
  ProgramSetup setup{.process = {.arguments = options.program_arguments,
                                 .name = "./" + first.stem().string(),
                                 .working_folder = options.working_folder,
                                 .environment = options.environment,
                                 .stdin_file = options.stdin_file},
                     .modules = [&modules](const ModuleRequest& request) { return modules.plan(request); },
                     .settings = options.engine_settings};
  if (!options.working_folder.empty()) setup.process.environment["PWD"] = fs::canonical(options.working_folder);
  if (engine.profile) setup.process.environment[kProfileVariable] = *engine.profile;
  if (build::is_kernel_file(build)) {
    if (!engine.refusal.empty()) throw std::runtime_error(engine.refusal);
    return run_kernel_file(build, engine.exclusive_gpu.empty(), modules, std::move(setup), commands, sink, stop);
  }
  const build::BuiltProgram program = build::build_program(build, modules, sink, stop);
  // The program asks for its own modules before main(), so their wait, warnings and failure belong to the build.
  for (const std::uint64_t hash : program.modules) modules.finish_planning(hash);
  if (!engine.refusal.empty()) throw std::runtime_error(engine.refusal);
  if (stop.stop_requested()) throw Cancelled();

  sink(program_starts());
  setup.process.executable = program.executable;
  setup.process.environment[kHostLinesVariable] = program.host_lines();
  return run_program(std::move(setup), commands, sink, stop);
}

}  // namespace wg::app
