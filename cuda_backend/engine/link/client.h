// Whoever watches the run, as the engine sees them.
#pragma once

#include <exception>

#include "core/trace/events.h"

namespace wg::engine {

class Client {
 public:
  virtual ~Client() = default;

  virtual void send(const Event& event) = 0;
  /// Blocks until there is one.
  virtual Command next_command() = 0;
  /// Whether next_command() would return at once.
  [[nodiscard]] virtual bool has_command() const { return true; }
  [[nodiscard]] virtual bool has_cancelled() const = 0;
  /// Whether the next launch will be recorded. If not, its LaunchBegin only counts it and its other events go unheard,
  /// so it should run with no passes.
  [[nodiscard]] virtual bool has_room() const { return true; }
};

/// The program must not go on: the viewer cancelled, or a kernel ran out of time.
struct EndProgram : std::exception {};

}  // namespace wg::engine
