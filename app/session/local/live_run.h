// A run from source files: check the options, choose the engine, build, run.
#pragma once

#include <stop_token>

#include "app/session/local/program_run.h"
#include "app/session/run_options.h"
#include "app/session/session.h"
#include "cuda_backend/build/builder.h"

namespace wg::app {

/// Blocks. `events` gets every event before the RunEnd, one at a time. Throws Cancelled if a stop is requested
/// before the program starts, and another exception, with a message for the user, if it cannot start.
[[nodiscard]] RunEnd run_live(const SessionOptions& options, CommandQueue& commands, const EventSink& events,
                              const build::FactSink& facts, const std::stop_token& stop);

}  // namespace wg::app
