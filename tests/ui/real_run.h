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
                            Configure settings = {}) {
  static const TempFolder kCache;
  const std::unique_ptr<app::Session> session = app::open_session({.inputs = {WG_SOURCE_DIR "/tests/" + program},
                                                                   .build = {.cache_folder = kCache.path()},
                                                                   .local = app::local_engines(),
                                                                   .engine = app::EngineChoice::Cpu,
                                                                   .engine_settings = std::move(settings),
                                                                   .program_arguments = std::move(arguments),
                                                                   .stdin_file = "/dev/null"});
  Recording recording;
  while (!recording.end()) {
    session->wait();
    sample::apply_all(recording, session->take_events());
  }
  return recording;
}

}  // namespace wg
