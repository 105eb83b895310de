// The local runner of the viewer alone.
#include <stdexcept>

#include "app/session/runner.h"
#include "app/session/session.h"

namespace wg::app {
namespace {

class NoEngines final : public LocalRunner {
 public:
  RunEnd run(const SessionOptions& /*options*/, CommandQueue& /*commands*/, const EventSink& /*sink*/,
             const build::FactSink& /*facts*/, const std::stop_token& /*stop*/) override {
    throw std::runtime_error(kRefusal);
  }

  Checkup examine(const std::stop_token& /*stop*/) override {
    return {.checks = {{"Engines", false, kRefusal}}, .conclusion = "Programs cannot be run here. Recordings open."};
  }

  void check_engine(const SessionOptions& /*options*/) const override { throw std::runtime_error(kRefusal); }
  [[nodiscard]] bool has_gpu() const override { return false; }

 private:
  static constexpr const char* kRefusal =
      "This is the viewer alone, built with no CUDA toolkit. It opens recordings, and runs programs with --remote "
      "HOST.";
};

}  // namespace

std::shared_ptr<LocalRunner> no_engines() { return std::make_shared<NoEngines>(); }

}  // namespace wg::app
