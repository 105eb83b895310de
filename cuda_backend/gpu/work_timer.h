// Times the program's own copies and launches where they run, in a run with no replays.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "cuda_backend/engine/host/host_watch.h"
#include "cuda_backend/gpu/driver/handles.h"

namespace wg::engine::gpu {

/// Puts an event before and after each piece of work. So work starts when its stream is ready for it, even if it then
/// has to queue for a copy engine or for SMs.
class WorkTimer {
 public:
  /// Both must outlive this. Throws DriverError.
  WorkTimer(const Driver& driver, HostWatch& host);

  struct Stamps {
    explicit Stamps(const Driver& driver) : start(driver), end(driver) {}

    TimeStamp start;
    TimeStamp end;
    CUstream stream = nullptr;
    std::uint32_t call = 0;
  };

  /// Null if the stream takes no event, in which case the program's own call fails too.
  [[nodiscard]] std::unique_ptr<Stamps> begin(CUstream stream) const;
  void end(std::unique_ptr<Stamps> stamps, std::uint32_t call);
  /// Waits for the GPU, and tells the host watch.
  void report();

 private:
  const Driver* driver_;
  HostWatch* host_;
  TimeStamp zero_;
  /// The host's time at that event.
  std::uint64_t zero_ns_ = 0;
  std::deque<std::unique_ptr<Stamps>> timed_;
};

}  // namespace wg::engine::gpu
