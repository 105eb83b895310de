// Runs an example to its end, and times such things.
#pragma once

#include <chrono>
#include <string>

#include "app/session/local/local_engines.h"
#include "app/session/session.h"
#include "core/trace/recording.h"

namespace wg {

using namespace app;

[[nodiscard]] inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

[[nodiscard]] inline Recording run_example(const std::string& name, int size, EngineChoice engine) {
  const auto session = open_session({.inputs = {WG_SOURCE_DIR "/assets/examples/" + name},
                                     .local = local_engines(),
                                     .engine = engine,
                                     .program_arguments = {std::to_string(size)}});
  Recording recording;
  while (!recording.end()) {
    session->wait();
    for (Event& event : session->take_events()) recording.apply(std::move(event));
  }
  return recording;
}

}  // namespace wg
