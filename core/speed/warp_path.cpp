#include "core/speed/warp_path.h"

#include <algorithm>
#include <map>

namespace wg {
namespace {

/// One warp cannot issue in every cycle.
constexpr double kCyclesPerInstruction = 1.5;
constexpr double kJumpCycles = 10;
constexpr double kBarrierCycles = 25;

/// Both of its figures are those of the longest chain.
WarpPaths later(const WarpPaths& one, const WarpPaths& other) { return one.cycles >= other.cycles ? one : other; }

/// The assembler puts each instruction as early as its inputs allow, but no load ahead of a store or barrier.
WarpPaths path_of(const Stretch& stretch, const Kernel& kernel, std::span<const double> latencies) {
  std::map<std::uint32_t, WarpPaths> ready;
  std::map<Space, WarpPaths> stored;
  WarpPaths barrier;
  WarpPaths end;
  double issued = 0;
  for (std::uint32_t turn = 0; turn < stretch.unrolled; ++turn) {
    for (const CodeInstruction& instruction : stretch.instructions) {
      WarpPaths done;
      for (const std::uint32_t input : instruction.inputs) done = later(done, ready[input]);
      double cycles = instruction.cycles;
      if (const Site* site = instruction.site ? &kernel.sites[*instruction.site] : nullptr) {
        if (site->kind == SiteKind::Barrier) done = barrier = {end.cycles + kBarrierCycles, end.memory_stops};
        if (site->kind <= SiteKind::Atomic && !instruction.is_read_only) {
          done = later(done, later(barrier, stored[site->space]));
          if (site->kind != SiteKind::Load) stored[site->space] = done;
        }
        const double latency = latencies[site->fused_into >= 0 ? site->fused_into : *instruction.site];
        if (latency > 0 && !instruction.results.empty()) {
          cycles = latency;
          done.memory_stops += site->space != Space::Shared ? 1 : 0;
        }
      }
      done.cycles += cycles;
      for (const std::uint32_t result : instruction.results) ready[result] = done;
      end = later(end, done);
      issued += instruction.work.issued;
    }
  }
  const double cycles = std::max(end.cycles, kCyclesPerInstruction * issued) + (stretch.target ? kJumpCycles : 0);
  return {cycles / stretch.unrolled, end.memory_stops / stretch.unrolled};
}

}  // namespace

WarpPaths warp_paths(const KernelCode& code, const Kernel& kernel, std::span<const StretchRuns> runs,
                     std::span<const double> latencies, std::span<const double> leads) {
  WarpPaths sum;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (runs[index].warps == 0) continue;
    const WarpPaths path = path_of(code.stretches[index], kernel, latencies);
    const double warps = runs[index].warps * (runs[index].site ? leads[*runs[index].site] : 1);
    sum.cycles += warps * path.cycles;
    sum.memory_stops += warps * path.memory_stops;
  }
  return sum;
}

}  // namespace wg
