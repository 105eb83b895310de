// Guesses the block that a kernel was written for.
#pragma once

#include <span>
#include <string>

#include "cuda_backend/build/guess/dry_kernel.h"

namespace wg::build::guess {

/// A constant of the file, or a template argument.
struct NamedNumber {
  std::string name;
  std::int64_t value = 0;
  bool is_in_kernel = false;
};

struct BlockGuess {
  Dim3 block;
  /// The kernel names it with its own constants.
  bool is_stated = false;
};

/// The kernel tells its block by its constants' names, its shared tile, or what it multiplies blockIdx with. The first
/// such block is taken that stays within the kernel's variables and gives no two threads one element to store.
/// `launch` has the arguments to try them with.
[[nodiscard]] BlockGuess guess_block(const DryKernel& kernel, DryLaunch launch, std::span<const NamedNumber> numbers,
                                     std::uint32_t most_threads);

/// How many axes the kernel's threads or blocks have, at least 1.
[[nodiscard]] int dimensions_of(const DryKernel& kernel);

/// An overrun by less than this share of a variable is a slip in the index, which no other launch should hide.
inline constexpr double kSlip = 0.125;

}  // namespace wg::build::guess
