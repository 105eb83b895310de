// What app/session does for a program on this machine, in a build that has no engines.
#include "app/session/local/checkup.h"
#include "app/session/local/engine_choice.h"
#include "app/session/local/live_run.h"

namespace wg::app {
namespace {

constexpr const char* kRefusal =
    "This is the viewer alone, built with no CUDA toolkit. It opens recordings, and runs programs with --remote HOST.";

}  // namespace

ChosenEngine choose_engine(const SessionOptions& /*options*/) { throw std::runtime_error(kRefusal); }

bool gpu_is_usable() { return false; }

RunEnd run_live(const SessionOptions& /*options*/, CommandQueue& /*commands*/, const EventSink& /*sink*/,
                const build::FactSink& /*facts*/, const std::stop_token& /*stop*/) {
  throw std::runtime_error(kRefusal);
}

Checkup examine_machine() {
  return {.checks = {{"Engines", false, kRefusal}}, .conclusion = "Programs cannot be run here. Recordings open."};
}

}  // namespace wg::app
