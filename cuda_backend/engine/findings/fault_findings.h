// Puts what an engine caught into words.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cuda_backend/plan/plan.h"

namespace wg::engine {

enum class Problem {
  OutOfBounds,
  Freed,
  HostMemory,
  Misaligned,
  Trap,
  /// A member mask names lanes that never come. They are in SiteFault::address.
  AbsentLanes,
  /// A member mask, in SiteFault::address, leaves out the thread that passes it.
  OutsideMask,
  /// A read of bytes that nothing has written. It goes ahead, and is only a warning.
  Unwritten,
};

/// One thread's error at a site.
struct SiteFault {
  std::uint32_t site = 0;
  Problem problem = Problem::OutOfBounds;
  Space space = Space::None;
  std::uint64_t address = 0;
  std::uint64_t block = 0;
  std::uint32_t thread = 0;
  /// Where the array starts that the access had to stay in, if the site's origin confines it.
  std::optional<std::uint64_t> origin;
};

class HostWatch;

/// What the host's side can add about the causes of faults.
struct FaultContext {
  /// As size_arguments().
  std::set<std::uint64_t> sizes;
  const HostWatch* host = nullptr;
};

/// Whether the address lies between the end of one row and the start of the next.
[[nodiscard]] bool is_row_padding(const Array& array, std::uint64_t address);

/// Its launch is the caller's to fill in.
[[nodiscard]] Finding error_finding(FindingKind kind, std::int32_t file, std::uint32_t line, std::string message);

/// One for each line and kind of problem.
[[nodiscard]] std::vector<Finding> fault_findings(std::span<const SiteFault> faults, const KernelPlan& plan, Dim3 grid,
                                                  Dim3 block, std::span<const Array> arrays,
                                                  const FaultContext& context = {});

}  // namespace wg::engine
