#include "core/speed/block_sample.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/speed/line_cache.h"
#include "core/speed/request_lines.h"

namespace wg {
namespace {

constexpr std::size_t kMostSampledBlocks = 3;
/// A window samples a launch between two frames.
constexpr std::size_t kMostSampledLines = 60'000;

/// Few of its lanes are as far from their neighbour as the lane before is.
bool is_scattered(const LineRequest& each) {
  if (each.lines.size() < 4) return false;
  const LaneAddresses& at = each.request.addresses;
  int even = 0;
  for (std::uint32_t lane = 2; lane < kWarpSize; ++lane) {
    if (has_lane(each.request.mask, lane))
      even += at[lane] - at[lane - 1] == at[lane - 1] - at[lane - 2] ||
                      (lane >= 4 && at[lane] - at[lane - 2] == at[lane - 2] - at[lane - 4])
                  ? 1
                  : 0;
  }
  return 4 * even < std::popcount(each.request.mask);
}

class BlockSampler {
 public:
  BlockSampler(const Kernel& kernel, const Launch& launch, std::size_t lines)
      : kernel_(kernel), launch_(launch), lines_(lines), mean_runs_(kernel.sites.size()), most_runs_(mean_runs_) {
    sample_.sites.resize(kernel.sites.size());
  }

  /// Returns whether there is time for another.
  bool add(const BlockTrace& trace) {
    LineCache cache(lines_);
    read_.clear();
    visit_line_requests(kernel_, trace, [&](const LineRequest& each) {
      add(each, cache);
      return (seen_ += each.lines.size()) < kMostSampledLines;
    });
    count_runs(trace);
    return 2 * seen_ < kMostSampledLines;
  }

  BlockSample finish() {
    for (std::size_t site = 0; site < most_runs_.size(); ++site)
      sample_.sites[site].lead = mean_runs_[site] > 0 ? most_runs_[site] / mean_runs_[site] : 1;
    for (const auto& [place, turns] : turns_) {
      double& busiest = sample_.arrays[place.first].busiest_turns;
      busiest = std::max(busiest, turns);
    }
    return std::move(sample_);
  }

 private:
  void count_runs(const BlockTrace& trace) {
    std::vector<double> most(most_runs_.size());
    for (const WarpTrace& warp : trace.warps) {
      std::vector<double> runs(most.size());
      for (const TraceEvent& event : warp.events) {
        most[event.site()] = std::max(most[event.site()], ++runs[event.site()]);
        mean_runs_[event.site()] += 1.0 / static_cast<double>(trace.warps.size());
      }
    }
    std::ranges::transform(most_runs_, most, most_runs_.begin(), std::plus());
  }

  void add(const LineRequest& each, LineCache& cache) {
    const Request& request = each.request;
    SiteSample& site = sample_.sites[each.site];
    const bool is_global = request.space == Space::Global;
    const bool is_load = request.kind == SiteKind::Load;
    if (is_global && site.requests == 0)
      site.array = array_at(launch_.arrays, Space::Global, request.addresses[std::countr_zero(request.mask)]);
    const bool is_cached = !is_global || (is_load && is_cached_load(each.site));
    bool waits = false;
    for (const LineUse& use : each.lines) {
      const LineCache::Visit visit =
          is_cached ? cache.visit(use.line, use.sectors, each.event.index) : LineCache::Visit{use.sectors, true};
      const std::uint32_t sent = is_load ? visit.missed : use.sectors;
      site.sectors += std::popcount(use.sectors);
      site.l2_sectors += std::popcount(sent);
      site.l2_lines += sent != 0 ? 1 : 0;
      waits = waits || visit.is_fresh;
    }
    ++site.requests;
    site.waits += waits ? 1 : 0;
    site.l1_cycles += l1_cycles_of(each);
    if (request.kind == SiteKind::Atomic) add_turns(each, site);
    if (site.array && request.kind != SiteKind::Store) add_reads(each, sample_.arrays[*site.array]);
  }

  bool is_cached_load(std::uint32_t site) {
    const auto [known, is_new] = is_cached_.try_emplace(site);
    if (is_new) {
      const Opcode opcode = opcode_of(kernel_.sites[site]);
      known->second = opcode.caching() == Caching::AnyCache && opcode.order() == MemoryOrder::Weak;
    }
    return known->second;
  }

  void add_reads(const LineRequest& each, ArraySample& array) {
    const auto pieces = [](std::uint32_t sectors) { return std::popcount((sectors | sectors >> 1) & 0b0101U); };
    ++array.requests;
    array.scattered += is_scattered(each) ? 1 : 0;
    for (const LineUse& use : each.lines) {
      std::uint32_t& earlier = read_[use.line];
      array.sectors += std::popcount(use.sectors);
      array.distinct_sectors += std::popcount(use.sectors & ~earlier);
      array.distinct_pieces += pieces(earlier | use.sectors) - pieces(earlier);
      earlier |= use.sectors;
    }
  }

  void add_turns(const LineRequest& each, SiteSample& site) {
    const Request& request = each.request;
    std::map<std::uint64_t, double> lanes;
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (has_lane(request.mask, lane)) ++lanes[request.addresses[lane]];
    }
    // The compiler has the warp sum whole numbers first, where it can tell that all lanes name one address.
    const bool is_float = kernel_.sites[each.site].value_type == ValueType::Float;
    const bool is_summed = lanes.size() == 1 && !is_float && !request.compares_and_swaps;
    // Adding floats takes L2 longer.
    constexpr double kFloatTurns = 2.4;
    std::map<std::uint64_t, double> sectors;
    for (const auto& [address, count] : lanes) {
      double& turns = sectors[address / kSectorBytes];
      turns = std::max(turns, is_summed ? 1 : count);
    }
    for (const auto& [sector, turns] : sectors) {
      site.turns += turns;
      if (!site.array) continue;
      const double slow_turns = turns * (is_float ? kFloatTurns : 1);
      sample_.arrays[*site.array].turns += slow_turns;
      turns_[{*site.array, sector * kSectorBytes / kL2PartBytes}] += slow_turns;
    }
  }

  const Kernel& kernel_;
  const Launch& launch_;
  std::size_t lines_;
  std::size_t seen_ = 0;
  BlockSample sample_;
  /// By site, summed over the blocks.
  std::vector<double> mean_runs_;
  std::vector<double> most_runs_;
  std::map<std::uint32_t, bool> is_cached_;
  /// The sectors of each line that the block has read.
  std::unordered_map<std::uint64_t, std::uint32_t> read_;
  /// By array and part of L2.
  std::map<std::pair<std::size_t, std::uint64_t>, double> turns_;
};

}  // namespace

SmShare::SmShare(const Hardware& hardware, const LaunchBegin& begin) {
  constexpr double kLeastL1Bytes = 16 * 1024;
  const Occupancy& occupancy = *begin.occupancy;
  blocks = std::clamp<double>(std::ceil(static_cast<double>(begin.grid.volume()) / hardware.sms), 1,
                              std::max(occupancy.blocks_per_sm, 1U));
  l1_bytes = std::max(kLeastL1Bytes,
                      hardware.on_chip_bytes - 1.0 * occupancy.blocks_per_sm * occupancy.shared_bytes_per_block);
}

std::size_t SmShare::lines_of_a_block() const {
  return std::max<std::size_t>(1, static_cast<std::size_t>(l1_bytes / blocks / kLineBytes));
}

std::vector<const BlockTrace*> sampled_traces(const Launch& launch) {
  std::vector<const BlockTrace*> traces;
  traces.reserve(launch.traces.size());
  for (const auto& [block, trace] : launch.traces) traces.push_back(&trace);
  // The first and last block are often at an edge of the data.
  const std::uint64_t middle = launch.begin.grid.volume() / 2;
  std::ranges::stable_sort(traces, {}, [&](const BlockTrace* trace) {
    return std::max(trace->block, middle) - std::min(trace->block, middle);
  });
  traces.resize(std::min(traces.size(), kMostSampledBlocks));
  return traces;
}

BlockSample sample_blocks(const Hardware& hardware, const Kernel& kernel, const Launch& launch) {
  BlockSampler sampler(kernel, launch, SmShare(hardware, launch.begin).lines_of_a_block());
  for (const BlockTrace* trace : sampled_traces(launch)) {
    if (!sampler.add(*trace)) break;
  }
  return sampler.finish();
}

}  // namespace wg
