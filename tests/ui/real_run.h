// A whole run of one of the tests' programs, for tests that then play it many times.
#pragma once

#include <string>
#include <vector>

#include "app/session/local/local_engines.h"
#include "core/system/temp_folder.h"
#include "core/trace/retell.h"
#include "tests/viz/sample_trials.h"

namespace wg {

/// `program` is a path within tests/.
inline Recording run_on_cpu(const std::string& program, std::vector<std::string> arguments = {},
                            std::vector<Dim3> traced = {}) {
  static const TempFolder kCache;
  app::SessionOptions options{.inputs = {WG_SOURCE_DIR "/tests/" + program},
                              .build = {.cache_folder = kCache.path()},
                              .engine = app::EngineChoice::Cpu,
                              .program_arguments = std::move(arguments),
                              .stdin_file = "/dev/null"};
  options.local = app::local_engines();
  options.engine_settings.trace_blocks = std::move(traced);
  const std::unique_ptr<app::Session> session = app::open_session(std::move(options));
  Recording recording;
  while (!recording.end()) {
    session->wait();
    sample::apply_all(recording, session->take_events());
  }
  return recording;
}

}  // namespace wg
