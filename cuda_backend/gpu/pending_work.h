// The program's queued work that may be waiting for what the program has yet to do, so that a launch must not wait for
// it without end.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <optional>

#include "cuda_backend/engine/waits.h"
#include "cuda_backend/gpu/driver/handles.h"

namespace wg::engine::gpu {

/// How likely it is that a piece of work waits. The likelier, the sooner a launch goes ahead without it.
enum class Suspicion {
  /// Its code is not known.
  Unknown,
  /// A host function, or a kernel that polls.
  May,
  Waits,
};

/// Not thread-safe, but for `blocking_calls`.
class PendingWork {
 public:
  explicit PendingWork(const Driver& driver) : driver_(&driver) {}

  /// Calls `queue`, which adds the work to `stream`.
  void add(CUstream stream, Suspicion suspicion, const std::function<void()>& queue,
           std::optional<WaitingLaunch> waiter = {});
  /// From now on the program may queue work, such as a stream's wait for a value, that the hook does not see.
  void note_unseen_work() { has_unseen_work_ = true; }
  /// Work that is known to end has been queued, which may take so long.
  void note_known_work(double ms) { known_ = std::chrono::duration<double, std::milli>(ms); }
  void clear();

  /// Returns true once nothing but work that is sure to end is left, and false if some goes on for too long.
  [[nodiscard]] bool drain();
  /// The first that is still running.
  [[nodiscard]] std::optional<WaitingLaunch> waiter();

  /// The copies and waits that the program's threads are in.
  std::atomic<int> blocking_calls = 0;

 private:
  using Clock = std::chrono::steady_clock;

  struct Work {
    Work(const Driver& driver, Suspicion how_likely) : before(driver), after(driver), suspicion(how_likely) {}

    TimeStamp before;
    TimeStamp after;
    Suspicion suspicion;
    std::optional<WaitingLaunch> waiter;
    /// When it was first seen to have begun.
    std::optional<Clock::time_point> begun;
  };

  /// Also if the context has been spoilt.
  [[nodiscard]] bool has_passed(const TimeStamp& stamp) const;
  [[nodiscard]] bool is_overdue(Work& work) const;
  void add_unseen_work();

  const Driver* driver_;
  std::list<Work> work_;
  std::chrono::duration<double> known_{};
  bool has_unseen_work_ = false;
  /// Whether a launch has had to go ahead without a waiting kernel before.
  bool has_overlapped_ = false;
};

}  // namespace wg::engine::gpu
