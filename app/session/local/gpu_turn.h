// Makes one user's runs take turns on a GPU in exclusive mode, where a second program's first CUDA call would fail.
#pragma once

#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "app/session/runner.h"
#include "core/file/descriptor.h"

namespace wg::app {

/// The Progress of a run that has the GPU while another waits for it.
inline constexpr const char* kGpuWantedText =
    "Press R to free the GPU, which runs one program at a time: a second run waits until this one has ended";

/// Lasts as long as one run, whose events go through it.
class GpuTurn {
 public:
  /// `gpu` is as GpuIdentity::exclusive_name; if it is empty, nothing ever waits. `sink` must outlive this.
  GpuTurn(std::string gpu, const EventSink& sink, std::stop_token stop)
      : gpu_(std::move(gpu)), sink_(sink), stop_(std::move(stop)) {}

  /// After the Progress that ends the build, this returns only once the GPU is the run's own. Throws Cancelled.
  void pass_on(Event event);

 private:
  void send(Event event);
  void take();
  /// Tells the run whenever another waits.
  void watch(const std::stop_token& ended);

  std::string gpu_;
  const EventSink& sink_;
  std::stop_token stop_;
  std::mutex mutex_;
  /// Whether what was last shown is that another run waits.
  bool has_told_ = false;
  /// Locked by the run that has the GPU, and by all that wait for it.
  Descriptor turn_;
  Descriptor queue_;
  std::jthread watcher_;
};

}  // namespace wg::app
