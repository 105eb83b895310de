// What a few threads' dry runs tell of a whole launch.
#pragma once

#include <map>
#include <vector>

#include "cuda_backend/build/guess/dry_kernel.h"

namespace wg::build::guess {

struct Survey {
  /// By parameter: the end of the furthest access, in bytes.
  std::vector<std::int64_t> reach;
  std::int64_t dynamic_shared_bytes = 0;
  /// How far past the end of a variable an access goes, as a share of the variable. 0 if none does.
  double overrun = 0;
  /// The same, for __device__ and __constant__ variables alone.
  double device_overrun = 0;
  /// Two threads store to one element of an array.
  bool has_collision = false;
  bool has_failure = false;
  bool is_cut_short = false;
  std::uint64_t most_steps = 0;
};

/// Of some threads in each of `blocks`.
[[nodiscard]] Survey survey(const DryKernel& kernel, const DryLaunch& launch, const std::vector<Dim3>& blocks);

/// The positions at the ends of each axis, each once.
[[nodiscard]] std::vector<Dim3> corners_of(Dim3 shape);

/// The first access that each instruction makes.
using FirstAccesses = std::map<std::size_t, DryAccess>;
[[nodiscard]] FirstAccesses first_accesses(const DryKernel& kernel, const DryLaunch& launch, Dim3 block, Dim3 thread);

/// How many bytes further on `access` is in `other`; 0 if it is not there.
[[nodiscard]] std::int64_t distance_to(const FirstAccesses& other, const DryAccess& access);

/// The position that is `steps` along the axis.
[[nodiscard]] Dim3 moved(int axis, std::uint32_t steps);

}  // namespace wg::build::guess
