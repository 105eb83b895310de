// What the occupancy calculator that is linked in says of many GPUs and blocks, a line each.
#pragma once

#include <string>

#include "core/analysis/costs/occupancy.h"

namespace wg::test {

inline std::string occupancy_table() {
  // The compute capability, warps and KiB of shared memory. The last is unknown to both calculators.
  constexpr std::array<std::array<std::uint32_t, 3>, 15> kGpus{{{75, 32, 64},
                                                                {80, 64, 164},
                                                                {86, 48, 100},
                                                                {87, 48, 164},
                                                                {88, 48, 100},
                                                                {89, 48, 100},
                                                                {90, 64, 228},
                                                                {90, 32, 64},
                                                                {100, 64, 228},
                                                                {101, 48, 228},
                                                                {103, 64, 228},
                                                                {110, 48, 228},
                                                                {120, 48, 100},
                                                                {121, 48, 100},
                                                                {990, 64, 228}}};
  std::string table;
  for (const auto& [capability, warps, kib] : kGpus) {
    const Device device{.compute_major = capability / 10,
                        .compute_minor = capability % 10,
                        .sm_count = 4,
                        .warps_per_sm = warps,
                        .registers_per_sm = 65536,
                        .shared_bytes_per_sm = kib << 10,
                        .reserved_shared_bytes = capability >= 80 ? 1024U : 0U};
    for (const std::uint32_t threads : {0, 1, 33, 96, 256, 416, 1024, 1025}) {
      for (const std::uint32_t registers : {0, 16, 33, 64, 65, 152, 255, 257}) {
        for (const std::uint32_t bytes :
             {0U, 1U, 4224U, 49152U, 70000U, (kib - 1) << 10, (kib << 10) - 1023, 1U << 20}) {
          for (const int carveout : {-1, 0, 28, 100}) {
            const Occupancy fit = occupancy_on(device, {threads, registers, bytes, carveout});
            for (const std::uint32_t number :
                 {capability, threads, registers, bytes, carveout + 1U, fit.blocks_per_sm, fit.registers_per_block,
                  fit.shared_bytes_per_block, fit.shared_bytes_per_sm})
              table += std::to_string(number) + ' ';
            for (const Resource limit : fit.limited_by) table += wire::EnumNameResource(limit);
            table += '\n';
          }
        }
      }
    }
  }
  return table;
}

}  // namespace wg::test
