// CUDA's kinds of memory, filled in from one launch: how large each is, how often it exists, and how often at once.
#pragma once

#include <cstdint>

#include "core/trace/recording.h"

namespace wg {

struct MemoryKind {
  std::uint64_t bytes = 0;  ///< Of one instance.
  std::uint64_t instances = 0;
  std::uint64_t at_once = 0;   ///< The most that the GPU has room for together.
  std::uint64_t requests = 0;  ///< Over the launch, so far.
};

struct MemoryModel {
  std::uint64_t blocks_at_once = 0;
  MemoryKind registers;
  MemoryKind local;
  MemoryKind shared;
  /// Only the variables and allocations that the launch uses.
  MemoryKind constant;
  MemoryKind global;
};

/// The most blocks of the launch that can be resident together; all of them if its occupancy is not known.
[[nodiscard]] std::uint64_t blocks_at_once(const Device& device, const LaunchBegin& begin);

[[nodiscard]] MemoryModel memory_model_of(const Device& device, const Kernel& kernel, const Launch& launch);

}  // namespace wg
