// Tells the program's own host threads from those that an engine or the driver has started in its process.
#pragma once

#include <array>

namespace wg::engine {

/// The threads that this one starts while this exists are the engine's, and so are all that those start.
class EngineThreads {
 public:
  EngineThreads();
  EngineThreads(const EngineThreads&) = delete;
  EngineThreads& operator=(const EngineThreads&) = delete;
  ~EngineThreads();

 private:
  std::array<char, 16> own_name_{};
};

/// Whether the program has a thread other than the calling one that could run meanwhile.
[[nodiscard]] bool has_other_host_threads();

}  // namespace wg::engine
