// Guesses the sizes, the grid and the arrays that go with a kernel's block.
#pragma once

#include <optional>
#include <vector>

#include "cuda_backend/build/guess/dry_kernel.h"

namespace wg::build::guess {

struct SizedParameter {
  DryArgument argument;
  /// It is a size, whose value is to be guessed.
  bool is_open = false;
  /// It is a size that the user has set.
  bool is_set = false;
  /// Of a pointer's array.
  std::uint32_t element_bytes = 0;
  /// The array holds where each row starts, and so has one element more.
  bool has_end_mark = false;
};

struct SizeGuess {
  /// With every argument's value.
  DryLaunch launch;
  /// By parameter, in elements.
  std::vector<std::uint64_t> lengths;
  /// As far as the kernel reaches.
  std::uint64_t dynamic_shared_bytes = 0;
};

/// The launch with `side` for each size that is open.
[[nodiscard]] DryLaunch with_sizes(const std::vector<SizedParameter>& parameters, std::uint64_t side);

/// The first size that is set stands for those that are open. `grid` is the user's, if any.
[[nodiscard]] SizeGuess guess_sizes(const DryKernel& kernel, std::vector<SizedParameter> parameters, Dim3 block,
                                    std::optional<Dim3> grid);

}  // namespace wg::build::guess
