// The host's calls in their order, with when each is made and when the GPU does its work.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/trace/recording.h"

namespace wg {

/// In nanoseconds.
struct TimeSpan {
  double start = 0;
  double end = 0;

  [[nodiscard]] double length() const { return end - start; }
};

/// The part of a GPU that does a piece of work. Each can work while the others do.
enum class GpuUnit { CopyIn, Sms, CopyOut };

struct TimedCall {
  const HostCall* call = nullptr;
  /// Null unless it has led to one.
  const Launch* launch = nullptr;
  /// While the host is in the call.
  TimeSpan host;
  /// When its stream is at it. That takes no time for an event or a wait.
  TimeSpan stream;
  /// Empty unless it gives the GPU work.
  std::optional<GpuUnit> unit;
};

/// It points into the recording, until that gets another event.
struct RunTimeline {
  /// By their numbers.
  std::vector<TimedCall> calls;
  /// If not, the times are estimated, and leave out what the host computes.
  bool is_measured = false;
  /// How many more calls there were, of which only sums are known.
  std::uint64_t left_out = 0;

  /// From the start of the first work to the end of the last.
  TimeSpan total;
  /// For how long the GPU is busy with each; and with anything.
  double copy_ns = 0;
  double kernel_ns = 0;
  double busy_ns = 0;

  [[nodiscard]] std::optional<std::size_t> index_of(std::uint32_t number) const;
  /// How much longer the work would take one piece after another.
  [[nodiscard]] double overlap_ns() const { return copy_ns + kernel_ns - busy_ns; }
  /// In order, and apart.
  [[nodiscard]] std::vector<TimeSpan> busy_spans(std::optional<GpuUnit> unit = {}) const;
};

[[nodiscard]] RunTimeline timeline_of(const Recording& recording);

}  // namespace wg
