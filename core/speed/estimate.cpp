#include "core/speed/estimate.h"

#include <algorithm>
#include <cmath>

namespace wg {
namespace {

/// Of an SM.
constexpr double kIntegerLanes = 64;
constexpr double kSpecialLanes = 16;
/// From a block's end until the next one's warps run in its place.
constexpr double kBlockChangeCycles = 500;
/// Between these shares of L2, data goes from staying there between two launches to being fetched anew.
constexpr double kWarmShare = 0.3;
constexpr double kColdShare = 0.7;
constexpr double kLeastTailFactor = 1.3;

class Estimator {
 public:
  Estimator(const Hardware& hardware, const Kernel& kernel, const Launch& launch, Speed& speed)
      : hardware_(hardware),
        kernel_(kernel),
        launch_(launch),
        speed_(speed),
        sm_(hardware, launch.begin),
        blocks_(static_cast<double>(launch.begin.grid.volume())),
        warps_(blocks_ * warps_in(launch.begin.block)),
        // The SM with the most blocks is the last to finish.
        sms_(blocks_ / std::ceil(blocks_ / hardware.sms)),
        cold_(std::clamp((speed.traffic.touched_bytes / hardware.l2_bytes - kWarmShare) / (kColdShare - kWarmShare),
                         0.0, 1.0)),
        latencies_(kernel.sites.size()) {
    speed.tail_factor = blocks_ > hardware.sms ? hardware.sms / sms_ : 1;
  }

  void add_accesses() {
    for (const SiteTraffic& site : speed_.traffic.sites) add_through_l1(site);
    for (const SiteCount& count : launch_.counts->sites) {
      const bool is_shuffle = kernel_.sites[count.site].kind == SiteKind::Shuffle;
      if ((count.space != Space::Shared && !is_shuffle) || count.tally.requests == 0) continue;
      const auto cycles = static_cast<double>(is_shuffle ? count.tally.requests : count.tally.cost);
      speed_.site_parts[count.site][Limit::L1] += sm_time(cycles);
      if (!is_shuffle)
        latencies_[count.site] =
            hardware_.cycles_of(Rate::L1LatencyNs) - 8 + 2 * cycles / static_cast<double>(count.tally.requests);
    }
    PartTimes& parts = speed_.parts;
    for (const auto& [site, own] : speed_.site_parts)
      std::ranges::transform(parts.ns, own.ns, parts.ns.begin(), std::plus());
    const Flow& total = speed_.traffic.total;
    parts[Limit::Dram] = std::max(
        parts[Limit::Dram], cold_ * (total.dram_read_bytes + total.dram_write_bytes) / hardware_[Rate::DramBytes]);
  }

  void add_instructions(const KernelCode& code, const BlockSample& sample) {
    const std::vector<StretchRuns> runs = runs_of(code, kernel_, launch_.begin, *launch_.counts);
    double lanes = 0;
    for (std::size_t index = 0; index < runs.size(); ++index) {
      if (runs[index].warps == 0) continue;
      for (const CodeInstruction& instruction : code.stretches[index].instructions) {
        speed_.work.add(instruction.work, runs[index].warps, runs[index].lanes);
        speed_.work_by_line[instruction.line].add(instruction.work, runs[index].warps, runs[index].lanes);
        lanes += instruction.work.issued * runs[index].lanes;
      }
    }
    const Work& work = speed_.work;
    speed_.active_lanes = work.issued > 0 ? std::min<double>(lanes / work.issued, kWarpSize) : 0;
    PartTimes& parts = speed_.parts;
    const double fused_flops = 2.0 * kWarpSize * hardware_.sms / sms_;
    parts[Limit::Fp32] = work.fp32 * fused_flops / hardware_[Rate::Fp32Flops];
    parts[Limit::Fp64] = work.fp64 * fused_flops / hardware_[Rate::Fp64Flops];
    parts[Limit::Integer] = sm_time(work.integer * kWarpSize / kIntegerLanes);
    parts[Limit::Special] = sm_time(work.special * kWarpSize / kSpecialLanes);
    parts[Limit::Tensor] = sm_time(work.tensor / hardware_.tensor_flops_per_cycle);
    parts[Limit::Issue] = sm_time(work.issued / kSchedulers);
    parts[Limit::Blocks] = blocks_ / hardware_[Rate::Blocks];

    std::vector<double> leads(sample.sites.size());
    std::ranges::transform(sample.sites, leads.begin(), &SiteSample::lead);
    const WarpPaths paths = warp_paths(code, kernel_, runs, latencies_, leads);
    const double waves = std::max(1.0, blocks_ / sms_ / sm_.blocks);
    parts[Limit::Latency] =
        (waves * paths.cycles / warps_ + (waves - 1) * kBlockChangeCycles) / hardware_.cycles_per_ns;
    const double stops = paths.memory_stops > 0 ? paths.memory_stops : work.issued;
    speed_.scheduler.warps = std::max(1.0, sm_.blocks * warps_in(launch_.begin.block) / double{kSchedulers});
    if (stops <= 0) return;
    speed_.scheduler.instructions = std::max(1.0, work.issued / stops);
    speed_.scheduler.waiting_cycles = std::max(0.0, (paths.cycles - work.issued) / stops);
    speed_.scheduler.waits_for_memory = paths.memory_stops > 0;
  }

 private:
  [[nodiscard]] double sm_time(double cycles) const { return cycles / sms_ / hardware_.cycles_per_ns; }

  void add_through_l1(const SiteTraffic& site) {
    const Flow& flow = site.flow;
    PartTimes& parts = speed_.site_parts[site.site];
    parts[Limit::L1] += sm_time(site.l1_cycles);
    const bool is_load = flow.read_sectors > 0;
    const double bytes = (flow.l2_read_sectors + flow.l2_write_sectors) * kSectorBytes;
    // One SM can take twice its share of L2's speed.
    const double reach = std::min(1.0, 2 * sms_ / hardware_.sms);
    if (site.turns > 0) {
      parts[Limit::Atomics] +=
          std::max(site.turns / hardware_[Rate::ScatteredAtomics], site.queued_turns * hardware_[Rate::AtomicTurnNs]);
    } else {
      parts[Limit::L2] +=
          std::max(bytes / hardware_[is_load ? Rate::L2ReadBytes : Rate::L2WriteBytes],
                   site.l2_lines / hardware_[is_load ? Rate::L2ScatteredReads : Rate::L2ScatteredWrites]) /
          reach;
    }
    const double in_order = flow.dram_read_bytes + flow.dram_write_bytes - site.scattered_pieces * kDramPieceBytes;
    parts[Limit::Dram] +=
        cold_ * (in_order / hardware_[Rate::DramBytes] + site.scattered_pieces / hardware_[Rate::DramScatteredReads]);

    const double l1 = hardware_.cycles_of(Rate::L1LatencyNs);
    const double l2 = hardware_.cycles_of(Rate::L2LatencyNs);
    const double from_dram = bytes > 0 ? cold_ * std::min(1.0, flow.dram_read_bytes / bytes) : 0;
    const double miss = l2 - l1 + from_dram * (hardware_.cycles_of(Rate::DramLatencyNs) - l2);
    latencies_[site.site] =
        l1 + 2 * std::max(site.l1_cycles, site.l2_lines) / site.requests + site.waiting_share * miss;
  }

  const Hardware& hardware_;
  const Kernel& kernel_;
  const Launch& launch_;
  Speed& speed_;
  SmShare sm_;
  double blocks_;
  double warps_;
  /// As many as would finish together.
  double sms_;
  /// The share of its data that is not in L2 when it starts.
  double cold_;
  std::vector<double> latencies_;
};

}  // namespace

std::string_view limit_key(Limit limit) {
  constexpr std::array kKeys{"l1",     "l2",    "dram",    "fp32",    "fp64",   "integer", "special",
                             "tensor", "issue", "atomics", "latency", "blocks", "tail",    "launch"};
  return kKeys.at(static_cast<std::size_t>(limit));
}

Limit PartTimes::slowest() const { return static_cast<Limit>(std::ranges::max_element(ns) - ns.begin()); }

double PartTimes::together() const {
  const PartTimes& of = *this;
  double computing = 0;
  for (const Limit part : kComputingParts) computing = std::max(computing, of[part]);
  double squares = 0;
  for (const double part :
       {computing, of[Limit::L1], of[Limit::L2], of[Limit::Dram], of[Limit::Atomics], of[Limit::Latency]})
    squares += part * part;
  return std::max(std::sqrt(squares), of[Limit::Blocks]);
}

Limit Speed::bound_by() const {
  if (parts.together() < launch_ns) return Limit::Launch;
  const Limit slowest = parts.slowest();
  const bool is_of_sms = slowest == Limit::L1 || (slowest >= Limit::Fp32 && slowest <= Limit::Issue);
  if (is_of_sms && tail_factor >= kLeastTailFactor) return Limit::Tail;
  // Nearly every instruction is of that kind, so it says more to name the kind.
  for (const Limit kind : {Limit::Fp32, Limit::Fp64, Limit::Integer, Limit::Special}) {
    if (slowest == Limit::Issue && parts[kind] >= 0.75 * parts[slowest]) return kind;
  }
  return slowest;
}

Speed estimate(const Hardware& hardware, const Kernel& kernel, const KernelCode& code, const Launch& launch,
               const BlockSample& sample) {
  Speed speed{.traffic = traffic_of(hardware, kernel, launch, sample),
              .has_all_code = code.is_whole,
              .launch_ns = hardware[Rate::LaunchNs],
              .is_calibrated = hardware.is_calibrated};
  Estimator estimator(hardware, kernel, launch, speed);
  estimator.add_accesses();
  estimator.add_instructions(code, sample);
  return speed;
}

}  // namespace wg
