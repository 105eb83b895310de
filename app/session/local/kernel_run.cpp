#include "app/session/local/kernel_run.h"

#include <fcntl.h>

#include <future>
#include <sstream>

#include "app/session/session.h"
#include "core/system/files.h"
#include "cuda_backend/build/kernel_file/kernel_build.h"
#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg::app {
namespace {

/// A right kernel may never end on made-up data. Guessed sizes make a quick launch; those of the user may not.
constexpr double kGuessedSeconds = 10;
constexpr double kChosenSeconds = 120;

}  // namespace

RunEnd run_kernel_file(const build::BuildOptions& build, bool is_gpu_shared, build::ModuleService& modules,
                       ProgramSetup setup, CommandQueue& commands, const EventSink& sink, const std::stop_token& stop) {
  build::require_engine(build.target);
  const TempFolder folder;
  Pipe host_input;

  const bool on_gpu = build.target == build::Target::Gpu;
  const std::string library_path = environment_variable("LD_LIBRARY_PATH");
  setup.process.executable = library_folder() / (on_gpu ? "warpglass-host-hook" : "warpglass-host-cpu");
  setup.process.arguments.assign(on_gpu && is_gpu_shared ? 1 : 0, "gpu");
  setup.process.stdin_file = host_input.path();
  setup.process.environment["LD_LIBRARY_PATH"] =
      build::find_toolkit().runtime_folder.string() + (library_path.empty() ? "" : ":" + library_path);

  // The pattern chooses the one kernel that is launched, and that is watched whatever the form then chooses.
  const std::string pattern = std::exchange(setup.settings.kernel_pattern, {});
  if (setup.settings.timeout_seconds == 0)
    setup.settings.timeout_seconds = build.launch.values.empty() ? kGuessedSeconds : kChosenSeconds;

  std::mutex building;
  std::optional<build::BuiltKernel> built;
  const EventSink from_host = [&](Event event) {
    const std::scoped_lock lock(building);
    if (!built) return;
    built->guessed.amend(event);
    sink(std::move(event));
  };
  std::future<RunEnd> host;
  {
    // If the build throws, these go first, and the host ends at the end of its input.
    const std::scoped_lock lock(building);
    const Descriptor job_output = std::move(host_input.write_end);
    host = std::async(std::launch::async, [&] { return run_program(std::move(setup), commands, from_host, stop); });
    built = build::build_kernel_file(build, pattern, folder.path(), modules, sink, stop);
    std::ostringstream job;
    job << built->job;
    sink(program_starts());
    // The pipe has room for it whether or not the host still reads.
    const std::string text = job.str();
    fcntl(job_output.get(), F_SETPIPE_SZ, static_cast<int>(text.size()));
    if (write(job_output.get(), text.data(), text.size()) < 0)
      throw std::system_error(errno, std::generic_category(), "Cannot start the kernel");
  }
  RunEnd end = host.get();
  built->guessed.amend(end);
  return end;
}

}  // namespace wg::app
