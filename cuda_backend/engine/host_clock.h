// The time that the program's host code has had, with the time that Warpglass has held it up cut out.
#pragma once

#include <chrono>
#include <cstdint>

namespace wg::engine {

/// A steady clock that starts at 0, and stands still while it has a Pause. Not thread-safe.
class PausableClock {
 public:
  /// Pauses may overlap.
  class Pause {
   public:
    explicit Pause(PausableClock& clock);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    PausableClock* clock_;
  };

  [[nodiscard]] std::chrono::nanoseconds now() const;

 private:
  using Steady = std::chrono::steady_clock;

  /// Each pause moves it on by its length.
  Steady::time_point zero_ = Steady::now();
  Steady::time_point paused_at_;
  int pauses_ = 0;
};

/// When the program made a call, and on which of its threads.
struct CallOrigin {
  /// Never 0, which events keep for a time that is not known.
  std::uint64_t host_ns = 1;
  /// Unlike the system's, these are never used again.
  std::uint64_t thread = 0;

  /// Of a call that this thread makes at `time`.
  [[nodiscard]] static CallOrigin on_this_thread(std::chrono::nanoseconds time);
};

}  // namespace wg::engine
