// The time that the program's own CUDA events see: the GPU's, with our pauses and replays cut out.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "cuda_backend/gpu/driver/handles.h"

namespace wg::engine::gpu {

class ProgramClock {
 public:
  explicit ProgramClock(const Driver& driver);

  /// The program has recorded or destroyed an event.
  void note_recorded(CUevent event) { marks_[event] = {.stretch = stretch_}; }
  void forget(CUevent event) { marks_.erase(event); }

  /// Waits for all the GPU's work and stops the clock.
  void pause();
  /// The clock runs again when `stream` gets here.
  void resume(CUstream stream);

  /// Empty if no pause lies between the two, so that the GPU's own answer stands. Both must have completed.
  [[nodiscard]] std::optional<float> elapsed_ms(CUevent start, CUevent end) const;

 private:
  struct Mark {
    std::uint64_t stretch = 0;  ///< How many pauses came before.
    std::optional<double> ms;   ///< Known from the next pause on.
  };

  [[nodiscard]] std::optional<double> between(CUevent earlier, CUevent later) const;
  [[nodiscard]] std::optional<double> time_of(CUevent event, const Mark& mark) const;

  const Driver* driver_;
  TimeStamp resumed_;
  TimeStamp queued_;
  TimeStamp drained_;
  bool is_running_ = false;  ///< Whether `resumed_` starts the current stretch.
  double resumed_ms_ = 0;
  std::uint64_t stretch_ = 0;
  std::map<CUevent, Mark> marks_;
};

}  // namespace wg::engine::gpu
