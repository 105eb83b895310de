// Tells whether two runs of a program have given a launch the same inputs.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// Inputs that add up to more than this are sampled at even distances.
inline constexpr std::uint64_t kMaxChecksumBytes = std::uint64_t{16} << 20;

using ReadMemory = std::function<void(std::uint64_t address, std::span<std::byte> into)>;

/// Over the arguments and the contents of `inputs`. Addresses differ from run to run, so a pointer into `memory` counts
/// as the allocation's number and the offset in it.
[[nodiscard]] std::uint64_t input_checksum(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory,
                                           std::span<const Allocation> inputs, const ReadMemory& read);

}  // namespace wg::engine
