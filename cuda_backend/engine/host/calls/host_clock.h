// The time that the program's host code has had, with the time that Warpglass has held it up cut out.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>

namespace wg::engine {

/// A steady clock that starts at 0 when it is first used, and stands still while it has a Pause. Any thread may use it.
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

  mutable std::mutex mutex_;
  /// Each pause moves it on by its length.
  mutable std::optional<Steady::time_point> zero_;
  Steady::time_point paused_at_;
  int pauses_ = 0;
};

}  // namespace wg::engine
