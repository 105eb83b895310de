#include "app/session/live_run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <regex>
#include <stdexcept>
#include <tuple>

#include "app/session/engine_choice.h"
#include "app/session/kernel_run.h"
#include "cuda_backend/build/kernel_file.h"
#include "cuda_backend/build/source_files.h"

namespace wg {
namespace {

namespace fs = std::filesystem;

void check(const SessionOptions& options) {
  const Configure& settings = options.engine_settings;
  try {
    std::ignore = std::regex(settings.kernel_pattern);
  } catch (const std::regex_error& error) {
    throw std::runtime_error(
        fmt::format("The kernel pattern {} is not a regular expression ({}).", settings.kernel_pattern, error.what()));
  }
  if (!std::isfinite(settings.timeout_seconds) || settings.timeout_seconds < 0) {
    throw std::runtime_error("The timeout must be a number of seconds, or 0 for none.");
  }
  if (!options.working_folder.empty() && !fs::is_directory(options.working_folder)) {
    throw std::runtime_error(
        fmt::format("Cannot run in {}: there is no such folder.", options.working_folder.string()));
  }
  const fs::path& input = options.stdin_file;
  if (!input.empty() && (access(input.c_str(), R_OK) != 0 || fs::is_directory(input))) {
    const int cause = errno;
    throw std::runtime_error(fmt::format("Cannot read {}: {}.", input.string(),
                                         std::generic_category().message(fs::is_directory(input) ? EISDIR : cause)));
  }
  for (const fs::path& path : options.inputs) {
    if (is_recording(path)) {
      throw std::runtime_error(fmt::format("{} is a recording, so it must be the only input.", path.string()));
    }
  }
}

}  // namespace

RunEnd run_live(const SessionOptions& options, CommandQueue& commands, const EventSink& sink, const FactSink& facts,
                const std::stop_token& stop) {
  if (options.inputs.empty()) throw std::runtime_error("There is nothing to open. Name source files or a recording.");
  const fs::path& first = options.inputs.front();
  const ChosenEngine engine = choose_engine(options);
  sink(RunInfo{.program = displayable_text(first.filename()),
               .engine = engine.profile ? "cpu" : "gpu",
               .warpglass_version = WG_VERSION,
               .engine_reason = engine.reason});
  check(options);

  // A program that will be refused is still built, since its compile errors are worth more than the refusal.
  BuildOptions build = options.build;
  build.sources = options.inputs;
  build.target = engine.profile ? Target::Cpu : Target::Gpu;
  if (!engine.arch.empty()) build.arch = engine.arch;
  std::vector<SourceFile> files;
  const EventSink from_build = [&](Event event) {
    if (const auto* sources = std::get_if<Sources>(&event)) files = sources->files;
    sink(std::move(event));
  };
  ProgramSetup setup{.process = {.arguments = options.program_arguments,
                                 .name = "./" + first.stem().string(),
                                 .working_folder = options.working_folder,
                                 .environment = options.environment,
                                 .stdin_file = options.stdin_file},
                     .settings = options.engine_settings};
  if (!options.working_folder.empty()) setup.process.environment["PWD"] = fs::canonical(options.working_folder);
  if (engine.profile) setup.process.environment[kProfileVariable] = engine.profile->json;
  if (is_kernel_file(build)) {
    if (!engine.refusal.empty()) throw std::runtime_error(engine.refusal);
    return run_kernel_file(build, std::move(setup), commands, sink, facts, stop);
  }
  const BuiltProgram program = build_program(build, from_build, stop, facts);
  if (!engine.refusal.empty()) throw std::runtime_error(engine.refusal);
  if (stop.stop_requested()) throw Cancelled();

  sink(Progress{.text = kRunningText});
  setup.process.executable = program.executable;
  setup.plan_file = program.plan_file;
  const EventSink from_program = [&](Event event) {
    // An engine does not have the host's source, so it begins a message about a call with the function's name.
    if (auto* diagnostic = std::get_if<Diagnostic>(&event); diagnostic && diagnostic->message.starts_with("cuda")) {
      place_at_call(*diagnostic, diagnostic->message.substr(0, diagnostic->message.find(' ')), files);
    }
    sink(std::move(event));
  };
  return run_program(std::move(setup), commands, from_program, stop);
}

}  // namespace wg
