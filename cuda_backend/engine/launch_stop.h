// What happens while the program is stopped at a launch: traces of more blocks, and trials of other shapes.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/engine/link/launch_feed.h"

namespace wg::engine {

/// A trial of a shape that the GPU can launch.
struct ShapeTrial {
  LaunchShape shape;
  std::uint32_t blocks_per_sm = 0;
  LaunchFeed feed;
  /// The engine's to fill in. They are kept so that a later trace has the same indices.
  std::optional<LaunchArrays> arrays;
};

/// A trial has left the GPU unusable. The message is a sentence.
struct GpuLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An engine's ways of running a stopped launch again. Those for trials leave the launch as they found it, also when
/// they throw TrialTimeout, or another std::runtime_error than GpuLost, whose message is a clause that gives the
/// cause.
class Replays {
 public:
  virtual ~Replays() = default;

  virtual void trace(std::uint64_t block) = 0;
  /// Calls dump_output(), if it is known what the launch writes.
  virtual void dump() = 0;
  /// Sends the trial's events from Arrays on, except for the verdict.
  [[nodiscard]] virtual Verdict run(ShapeTrial& trial) = 0;
  /// The block is in the trial's grid.
  virtual void trace(ShapeTrial& trial, std::uint64_t block) = 0;
};

class LaunchStop {
 public:
  /// As add_resources(), for a kernel that has opted in to all the shared memory that it can have.
  using Fit = std::function<std::optional<std::string>(LaunchBegin&, const LaunchShape&)>;

  /// `feed` is that of the program's own launch, and must outlive this, as must `kernel`.
  LaunchStop(LaunchFeed& feed, const Kernel& kernel, LaunchBegin own, Fit fit)
      : feed_(&feed), kernel_(&kernel), own_(std::move(own)), fit_(std::move(fit)) {}

  /// Returns when the viewer lets the launch go ahead. With no `replays`, trials fail. Throws EndProgram.
  void wait(Replays* replays = nullptr);

 private:
  void trace(const TraceBlock& request, Replays& replays);
  void try_shape(const TryShape& request, Replays* replays);
  /// Returns whether it can run.
  [[nodiscard]] bool begin(ShapeTrial& trial, std::uint32_t number);
  [[nodiscard]] Verdict run(ShapeTrial& trial, Replays* replays);
  [[noreturn]] void end_program(const GpuLost& loss);

  LaunchFeed* feed_;
  const Kernel* kernel_;
  LaunchBegin own_;
  Fit fit_;
  std::map<std::uint32_t, ShapeTrial> trials_;
};

}  // namespace wg::engine
