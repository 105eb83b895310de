// Other shapes that a launch could have, and which of those tried is the best.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/recording.h"

namespace wg {

/// On every GPU that CUDA 13 runs on.
inline constexpr std::uint32_t kMostBlockThreads = 1024;

/// Whether its blocks are rows of threads, whatever the grid.
[[nodiscard]] inline bool is_one_dimensional(const LaunchBegin& launch) { return launch.block.y == 1; }

template <class A, class B>
[[nodiscard]] bool is_same_shape(const A& a, const B& b) {
  return a.grid == b.grid && a.block == b.block && a.dynamic_shared_bytes == b.dynamic_shared_bytes;
}

/// The smallest grid of `block` that has, along each axis, at least the threads of the launch. An axis of size 0 stays
/// 0.
[[nodiscard]] Dim3 covering_grid(const LaunchBegin& launch, Dim3 block);

/// The launch's dynamic shared memory for a block of another size: in proportion where it is a whole number of bytes
/// for each thread, as it mostly is then meant; otherwise unchanged.
[[nodiscard]] std::uint32_t scaled_shared_bytes(const LaunchBegin& launch, Dim3 block);

/// The blocks that a sweep tries: each multiple of a warp for blocks of one dimension, else powers of two along x and
/// y. The launch's own is among them.
[[nodiscard]] std::vector<Dim3> sweep_blocks(const LaunchBegin& launch);

/// Whether `time` is the longer by more than the noise of both.
[[nodiscard]] bool is_slower(const Timing& time, const Timing& other);

/// Such a trial was made by another build of the program, which has ended.
[[nodiscard]] inline bool is_constant_trial(const Launch& launch) {
  return launch.begin.trial && !launch.begin.trial->constant.empty();
}

/// Whether it is a trial of a shape that stores nothing to global memory, so that being the same proves nothing.
[[nodiscard]] bool proves_nothing(const Launch& trial);
/// Whether it has the program's output, and no error.
[[nodiscard]] bool is_right(const Launch& trial);
/// Whether the right ones among trials of a constant were given inputs of different sizes, and so did different work.
[[nodiscard]] bool differ_in_size(std::span<const Launch* const> trials);

/// The trials whose output is right and whose time cannot be told from the fastest such one's, fastest first. So there
/// is a winner only if this has one entry. Empty if none was timed, or they differ in size.
[[nodiscard]] std::vector<const Launch*> fastest_correct(std::span<const Launch* const> trials);

}  // namespace wg
