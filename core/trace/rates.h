// The constants of a GPU that `warpglass calibrate` measures.
#pragma once

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>

namespace wg {

/// An index into Device::rates, so these are only ever appended.
enum class Rate {
  LaunchNs,
  Blocks,
  Fp32Flops,
  Fp64Flops,
  DramBytes,
  DramScatteredReads,
  L2ReadBytes,
  L2ScatteredReads,
  L2WriteBytes,
  L2ScatteredWrites,
  ScatteredAtomics,
  AtomicTurnNs,
  L1LatencyNs,
  L2LatencyNs,
  DramLatencyNs,
};

/// As a profile calls them.
inline constexpr std::array kRateNames{"launch_ns",
                                       "blocks_per_ns",
                                       "fp32_flops_per_ns",
                                       "fp64_flops_per_ns",
                                       "dram_bytes_per_ns",
                                       "dram_scattered_reads_per_ns",
                                       "l2_read_bytes_per_ns",
                                       "l2_scattered_reads_per_ns",
                                       "l2_write_bytes_per_ns",
                                       "l2_scattered_writes_per_ns",
                                       "scattered_atomics_per_ns",
                                       "atomic_turn_ns",
                                       "l1_latency_ns",
                                       "l2_latency_ns",
                                       "dram_latency_ns"};
static_assert(kRateNames.size() == static_cast<std::size_t>(Rate::DramLatencyNs) + 1);

inline constexpr double kLeastRate = 1e-6;
inline constexpr double kMostRate = 1e9;

/// As Device::dram_bytes_per_us. Memory moves data twice a cycle.
[[nodiscard]] constexpr std::uint32_t dram_peak(std::uint64_t clock_khz, std::uint64_t bus_bits) {
  return static_cast<std::uint32_t>(clock_khz * 2 * bus_bits / CHAR_BIT / 1000);
}

}  // namespace wg
