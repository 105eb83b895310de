// Puts what an engine caught into words.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/trace/events.h"

namespace wg {

enum class Problem {
  OutOfBounds,
  Freed,
  HostMemory,
  Misaligned,
  Trap,
  /// A member mask names lanes that never come. They are in SiteFault::address.
  AbsentLanes,
};

/// One thread's error at a site.
struct SiteFault {
  std::uint32_t site = 0;
  Problem problem = Problem::OutOfBounds;
  Space space = Space::None;
  std::uint64_t address = 0;
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
};

/// Its launch is the caller's to fill in.
[[nodiscard]] Finding error_finding(std::string kind, std::int32_t file, std::uint32_t line, std::string message);

/// One for each line and kind of problem.
[[nodiscard]] std::vector<Finding> fault_findings(std::span<const SiteFault> faults, const Kernel& kernel, Dim3 grid,
                                                  Dim3 block, std::span<const Array> arrays);

}  // namespace wg
