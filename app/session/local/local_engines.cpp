#include "app/session/local/local_engines.h"

#include <tuple>

#include "app/session/local/checkup.h"
#include "app/session/local/engine_choice.h"
#include "app/session/local/live_run.h"

namespace wg::app {
namespace {

class LocalEngines final : public LocalRunner {
 public:
  RunEnd run(const SessionOptions& options, CommandQueue& commands, const EventSink& sink, const build::FactSink& facts,
             const std::stop_token& stop) override {
    return run_live(options, commands, sink, facts, stop);
  }

  Checkup examine(const std::stop_token& /*stop*/) override { return examine_machine(); }
  void check_engine(const SessionOptions& options) const override { std::ignore = choose_engine(options); }
  [[nodiscard]] bool has_gpu() const override { return gpu_is_usable(); }
};

}  // namespace

std::shared_ptr<LocalRunner> local_engines() { return std::make_shared<LocalEngines>(); }

}  // namespace wg::app
