// Runs a built program and talks to the hook inside it.
#pragma once

#include <stop_token>

#include "app/session/runner.h"
#include "core/file/recording_reader.h"
#include "core/system/process.h"
#include "cuda_backend/plan/module_link.h"

namespace wg::app {

struct ProgramSetup {
  ProcessOptions process;
  /// Answers the engine, on the thread of the run. Without it no module has a plan.
  ModuleProvider modules;
  Configure settings;
};

/// Blocks until the program has ended, and returns how. `sink` gets all the program's output and the hook's events,
/// on the calling thread. A stop request cancels the run. If `sink` or `setup.modules` throws, the program is killed.
[[nodiscard]] RunEnd run_program(ProgramSetup setup, CommandQueue& commands, const EventSink& sink,
                                 const std::stop_token& stop);

}  // namespace wg::app
