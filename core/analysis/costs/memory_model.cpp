#include "core/analysis/costs/memory_model.h"

#include <algorithm>

#include "core/analysis/costs/totals.h"

namespace wg {

std::uint64_t blocks_at_once(const Device& device, const LaunchBegin& begin) {
  if (!begin.occupancy || begin.occupancy->blocks_per_sm == 0) return begin.grid.volume();
  return std::min(begin.grid.volume(), std::uint64_t{begin.occupancy->blocks_per_sm} * device.sm_count);
}

MemoryModel memory_model_of(const Device& device, const Kernel& kernel, const Launch& launch) {
  const LaunchBegin& begin = launch.begin;
  const Totals totals = launch.counts ? totals_of(kernel, *launch.counts) : Totals{};
  const std::uint64_t blocks = begin.grid.volume();
  const std::uint64_t resident = blocks_at_once(device, begin);
  const std::uint64_t threads = begin.block.volume();
  const auto bytes_in = [&](Space space) {
    std::uint64_t bytes = 0;
    for (const Array& array : launch.arrays) bytes += array.space == space ? array.bytes : 0;
    return bytes;
  };
  return {resident,
          {begin.registers * sizeof(std::uint32_t), blocks * threads, resident * threads},
          {begin.local_bytes, blocks * threads, resident * threads,
           totals.local_load.requests + totals.local_store.requests},
          {std::uint64_t{begin.static_shared_bytes} + begin.dynamic_shared_bytes, blocks, resident,
           totals.shared().requests},
          {bytes_in(Space::Constant), 1, 1, totals.constant_load.requests},
          {bytes_in(Space::Global), 1, 1,
           totals.global_load.requests + totals.global_store.requests + totals.global_atomic.requests}};
}

}  // namespace wg
