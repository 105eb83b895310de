// A launch's time, estimated from the time that each part of the GPU alone would need.
#pragma once

#include <array>
#include <map>
#include <string_view>

#include "core/speed/traffic.h"
#include "core/speed/warp_path.h"

namespace wg {

enum class Limit { L1, L2, Dram, Fp32, Fp64, Integer, Special, Tensor, Issue, Atomics, Latency, Blocks, Tail, Launch };

/// Those up to Limit::Blocks are parts of the GPU.
inline constexpr std::size_t kSpeedParts = static_cast<std::size_t>(Limit::Blocks) + 1;

/// They share an SM's schedulers, so only the slowest counts.
inline constexpr std::array kComputingParts{Limit::Fp32,    Limit::Fp64,   Limit::Integer,
                                            Limit::Special, Limit::Tensor, Limit::Issue};
/// Of an SM.
inline constexpr std::uint32_t kSchedulers = 4;

/// In nanoseconds.
struct PartTimes {
  std::array<double, kSpeedParts> ns{};

  [[nodiscard]] double& operator[](Limit part) { return ns.at(static_cast<std::size_t>(part)); }
  [[nodiscard]] double operator[](Limit part) const { return ns.at(static_cast<std::size_t>(part)); }
  [[nodiscard]] Limit slowest() const;
  /// The parts work side by side, but get in each other's way.
  [[nodiscard]] double together() const;
};

/// What one scheduler has to do, on average.
struct SchedulerLoad {
  double warps = 1;
  /// A warp issues so many instructions, and then waits so many cycles.
  double instructions = 1;
  double waiting_cycles = 0;
  bool waits_for_memory = false;
};

/// As in JSON, such as "l1".
[[nodiscard]] std::string_view limit_key(Limit limit);

struct Speed {
  Traffic traffic;
  Work work;
  std::map<SourceLine, Work> work_by_line;
  /// The lanes that run an instruction, on average.
  double active_lanes = 0;
  /// False if the listing lacks some of the code, whose arithmetic is then left out.
  bool has_all_code = false;
  /// False if no block has a trace, so that every load is taken to miss in L1.
  bool is_sampled = false;

  PartTimes parts;
  /// By site: its share of the parts that accesses use.
  std::map<std::uint32_t, PartTimes> site_parts;
  SchedulerLoad scheduler;
  double launch_ns = 0;
  /// How much longer it takes because the last blocks leave SMs idle.
  double tail_factor = 1;
  bool is_calibrated = false;

  /// Comparable with Timing::median_us.
  [[nodiscard]] double time_ns() const { return launch_ns + parts.together(); }
  [[nodiscard]] Limit bound_by() const;
  [[nodiscard]] double flops() const { return work.fp32_flops + work.fp64_flops; }
  /// Of DRAM, read and written. 0 if it moves none.
  [[nodiscard]] double flops_per_byte() const {
    const double bytes = traffic.total.dram_read_bytes + traffic.total.dram_write_bytes;
    return bytes > 0 ? flops() / bytes : 0;
  }
};

/// The launch has complete counts and an occupancy.
[[nodiscard]] Speed estimate(const Hardware& hardware, const Kernel& kernel, const KernelCode& code,
                             const Launch& launch, const BlockSample& sample);

}  // namespace wg
