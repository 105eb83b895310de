// Runs programs/values.cu with arrays kept.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tests/engines/on_engine.h"

namespace wg::test {

class WithValues : public OnEngine {
 protected:
  WithValues() { options.engine_settings.keep_arrays = true; }

  /// Sends `commands` at the first stop, each once the one before has been answered.
  void run_values(const std::string& mode, std::vector<Command> commands = {}) {
    options.program_arguments = {mode};
    options.engine_settings.stop_at_launches = !commands.empty();
    commands.emplace_back(Resume{.stop_again = false});
    std::size_t sent = 0;
    run(program("values.cu"), [&](const Event& event, Session& session) {
      told.push_back(event);
      if (std::holds_alternative<Stopped>(event)) session.send(commands.at(sent++));
    });
    ASSERT_EQ(recording.end()->outcome, Outcome::Exited) << recording.end()->message;
  }

  static std::size_t array_named(const Launch& launch, const std::string& name) {
    return std::ranges::find(launch.arrays, name, &Array::name) - launch.arrays.begin();
  }

  /// All the events, as they came.
  std::vector<Event> told;
};

}  // namespace wg::test
