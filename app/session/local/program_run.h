// Runs a built program and talks to the hook inside it.
#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>

#include "app/session/queue.h"
#include "core/file/recording_reader.h"
#include "core/system/process.h"

namespace wg::app {

/// How long a cancelled program has to end by itself. Its kernel must leave the GPU first.
inline constexpr std::chrono::milliseconds kCancelGrace{1500};

/// Commands on their way to the hook. They wait here until it has connected.
using CommandQueue = Queue<Command>;

struct ProgramSetup {
  ProcessOptions process;
  std::filesystem::path plan_file;
  Configure settings;
};

/// Blocks until the program has ended, and returns how. `sink` gets all the program's output and the hook's events,
/// on the calling thread. A stop request cancels the run. If `sink` throws, the program is killed.
[[nodiscard]] RunEnd run_program(ProgramSetup setup, CommandQueue& commands, const EventSink& sink,
                                 const std::stop_token& stop);

}  // namespace wg::app
