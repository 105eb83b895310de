#include "core/speed/traffic.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/analysis/opcodes/opcode.h"

namespace wg {
namespace {

constexpr double kFootprintParts = 64;
/// Large GPUs keep data that all SMs read in both halves of their L2.
constexpr double kUsefulL2Share = 0.5;
constexpr double kLinesPerSector = 0.25;

double share_of(double part, double whole, double otherwise = 1) { return whole > 0 ? part / whole : otherwise; }

/// Of `count` things, how many get at least one of so many picks at random.
double picked(double count, double picks) {
  return count <= 1 ? std::min(count, picks) : count * (1 - std::pow(1 - 1 / count, picks));
}

/// The shares of an array that blocks touch, in 64ths.
struct Reach {
  double read = 1;
  double written = 1;
  /// By the blocks that run together, and by one block.
  double read_by_a_wave = 1;
  double written_by_a_block = 1;
};

Reach reach_of(const Launch& launch, std::size_t array, double wave_blocks, bool has_atomics) {
  if (!launch.footprints) return {};
  const auto found = std::ranges::find(launch.footprints->arrays, array, &Footprint::array);
  if (found == launch.footprints->arrays.end() || found->loads.empty()) return {};
  const std::size_t entries = std::min(found->loads.size(), found->stores.size());
  const auto each = static_cast<double>(std::max<std::uint64_t>(launch.footprints->blocks_per_entry, 1));
  const auto wave = std::min(entries, static_cast<std::size_t>(std::ceil(wave_blocks / each)));
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  std::uint64_t by_wave = 0;
  for (std::size_t entry = 0; entry < entries; ++entry) {
    const std::uint64_t reads = found->loads[entry] | (has_atomics ? found->stores[entry] : 0);
    read |= reads;
    written |= found->stores[entry];
    if (entry - (entries - wave) / 2 < wave) by_wave |= reads;
  }
  const auto share = [](std::uint64_t parts) { return std::popcount(parts) / kFootprintParts; };
  return {share(read), share(written), share(by_wave), entries > 0 ? share(found->stores[entries / 2]) : 1};
}

/// The bytes of the sectors that lie in a share of an array's parts. In a tiny array, a part is less than a sector.
double reached_bytes(double bytes, double share) {
  return std::min(std::ceil(bytes / kSectorBytes) * kSectorBytes,
                  share * std::max(bytes, kFootprintParts * kSectorBytes));
}

class TrafficModel {
 public:
  TrafficModel(const Hardware& hardware, const Kernel& kernel, const Launch& launch, const BlockSample& sample)
      : hardware_(hardware),
        kernel_(kernel),
        launch_(launch),
        sample_(sample),
        sm_(hardware, launch.begin),
        blocks_(static_cast<double>(launch.begin.grid.volume())),
        wave_blocks_(std::min(blocks_, sm_.blocks * hardware.sms)) {}

  Traffic run() {
    for (const SiteCount& count : launch_.counts->sites) {
      if ((count.space == Space::Global || count.space == Space::Local) && count.tally.cost > 0) add_site(count);
      if (kernel_.sites[count.site].kind == SiteKind::BulkCopy) add_bulk_copy(count);
    }
    for (const ArrayTraffic& counted : launch_.counts->traffic) add_array(counted);
    for (const auto& [index, use] : uses_) add_dram(index, use);
    for (const SiteTraffic& site : traffic_.sites) traffic_.total += site.flow;
    // An array that no sampled site reaches has its DRAM traffic all the same.
    traffic_.total.dram_read_bytes = traffic_.total.dram_write_bytes = 0;
    for (const auto& [index, flow] : traffic_.arrays) {
      traffic_.total.dram_read_bytes += flow.dram_read_bytes;
      traffic_.total.dram_write_bytes += flow.dram_write_bytes;
    }
    return std::move(traffic_);
  }

 private:
  /// In bytes of whole pieces of DRAM.
  struct ArrayUse {
    double read = 0;
    /// Counting each block's, or each wave's, reads anew.
    double read_again = 0;
    bool is_scattered = false;
    std::vector<SiteTraffic*> sites;
  };

  void add_site(const SiteCount& count) {
    const SiteSample& seen = sample_.sites[count.site];
    const SiteKind kind = kernel_.sites[count.site].kind;
    const auto requests = static_cast<double>(count.tally.requests);
    const auto sectors = static_cast<double>(count.tally.cost);
    SiteTraffic site{.site = count.site, .space = count.space, .requests = requests};
    // A spill has no trace. It is fetched back from L1, as far as that holds the stacks of all the SM's threads.
    const double stacks = sm_.blocks * static_cast<double>(launch_.begin.block.volume()) * launch_.begin.local_bytes;
    const double unseen_misses =
        kernel_.sites[count.site].is_spill ? 1 - std::min(1.0, share_of(sm_.l1_bytes, stacks)) : 1;
    const double sent = sectors * share_of(seen.l2_sectors, seen.sectors, unseen_misses);
    site.flow = kind == SiteKind::Load ? Flow{sectors, sent} : Flow{.l2_write_sectors = sectors};
    site.l1_cycles = std::max(requests, sectors * share_of(seen.l1_cycles, seen.sectors, kLinesPerSector));
    site.l2_lines =
        sectors * share_of(seen.l2_lines, seen.sectors, kLinesPerSector * (kind == SiteKind::Load ? unseen_misses : 1));
    site.waiting_share = share_of(seen.waits, seen.requests, unseen_misses);
    if (kind == SiteKind::Atomic) {
      site.flow.l2_atomic_sectors = sectors;
      site.turns = sectors * share_of(seen.turns, seen.sectors);
    }
    traffic_.sites.push_back(site);
  }

  /// It moves whole lines between L2 and shared memory, past L1's cache.
  void add_bulk_copy(const SiteCount& count) {
    const Site& site = kernel_.sites[count.site];
    const bool loads = copy_source(site) == Space::Global;
    if (count.tally.cost == 0 || (!loads && copy_destination(site) != Space::Global)) return;
    const double sectors = static_cast<double>(count.tally.cost) / kSectorBytes;
    SiteTraffic copy{.site = count.site, .space = Space::Global, .requests = static_cast<double>(count.tally.requests)};
    copy.flow = loads ? Flow{sectors, sectors} : Flow{.l2_write_sectors = sectors};
    copy.l1_cycles = copy.l2_lines = sectors * kLinesPerSector;
    traffic_.sites.push_back(copy);
  }

  void add_array(const ArrayTraffic& counted) {
    ArrayUse& use = uses_[counted.array];
    Flow sampled;
    for (SiteTraffic& site : traffic_.sites) {
      if (site.space != Space::Global || sample_.sites[site.site].array != counted.array) continue;
      use.sites.push_back(&site);
      sampled += site.flow;
    }
    const double atomic_sectors = sampled.l2_atomic_sectors;
    const auto found = sample_.arrays.find(counted.array);
    const ArraySample seen = found != sample_.arrays.end() ? found->second : ArraySample{};
    const auto bytes = static_cast<double>(launch_.arrays[counted.array].bytes);
    const Reach reach = reach_of(launch_, counted.array, wave_blocks_, atomic_sectors > 0);
    const auto loads = static_cast<double>(counted.load_sectors);
    const double span = std::ceil(reached_bytes(bytes, reach.read) / kDramPieceBytes) * kDramPieceBytes;
    const double by_blocks =
        (loads + atomic_sectors) * kDramPieceBytes * share_of(seen.distinct_pieces, seen.sectors, 0.5);
    use.is_scattered = 2 * seen.scattered > seen.requests;
    use.read = use.is_scattered ? kDramPieceBytes * picked(span / kDramPieceBytes, by_blocks / kDramPieceBytes)
                                : std::min(span, by_blocks);
    const double by_wave = use.read * share_of(reach.read_by_a_wave, reach.read);
    // A wave's share is rounded up to 64ths, so only a large one shows that waves read the same bytes.
    const bool waves_overlap = reach.read_by_a_wave > 4 / kFootprintParts + wave_blocks_ / blocks_ * reach.read;
    use.read_again = use.is_scattered ? by_blocks
                     : waves_overlap  ? std::min(by_blocks, by_wave * blocks_ / wave_blocks_)
                                      : use.read;
    reused_bytes_ += use.read_again > use.read ? by_wave : 0;

    Flow& flow = traffic_.arrays[counted.array];
    const double alone = loads * share_of(sampled.l2_read_sectors, sampled.read_sectors);
    const double of_a_block = loads * share_of(seen.distinct_sectors, seen.sectors) / blocks_;
    flow = {loads, shared_reads(alone, of_a_block, use, by_wave), static_cast<double>(counted.store_sectors)};
    flow.l2_atomic_sectors = std::min(atomic_sectors, flow.l2_write_sectors);
    flow.dram_write_bytes = std::min(reached_bytes(bytes, reach.written), flow.l2_write_sectors * kSectorBytes);
    traffic_.touched_bytes += (reach.read > 0 && reach.written > 0 ? std::max(use.read, flow.dram_write_bytes)
                                                                   : use.read + flow.dram_write_bytes);
    // Blocks that each stay in a part of their own cannot all queue where the sampled ones do.
    const double busiest = share_of(seen.busiest_turns, seen.turns) * share_of(reach.written_by_a_block, reach.written);
    const double parts = std::max(1.0, flow.dram_write_bytes / kL2PartBytes);
    const bool is_common = reach.written_by_a_block == reach.written && parts < kFootprintParts;
    for (SiteTraffic* site : use.sites) {
      const SiteSample& own = sample_.sites[site->site];
      if (site->turns > 0)
        site->queued_turns =
            site->turns * share_of(seen.turns, turns_of(use)) * (is_common || busiest > 0.5 ? busiest : 1 / parts);
      if (own.requests == 0 || site->flow.read_sectors == 0) continue;
      const double kept = share_of(flow.l2_read_sectors, alone);
      site->flow.l2_read_sectors *= kept;
      site->l2_lines *= kept;
      if (use.read <= sm_.l1_bytes) site->waiting_share *= kept;
    }
  }

  [[nodiscard]] double turns_of(const ArrayUse& use) const {
    double turns = 0;
    for (const SiteTraffic* site : use.sites) turns += sample_.sites[site->site].turns;
    return turns;
  }

  /// What is left of the sectors that blocks would fetch by themselves, since those on one SM fetch for each other.
  [[nodiscard]] double shared_reads(double alone, double of_a_block, const ArrayUse& use, double by_wave) const {
    const double sms = std::min(blocks_, hardware_.sms);
    const double once_for_each_sm = sms * use.read / kSectorBytes;
    if (use.is_scattered) {
      const double fits = std::min(1.0, share_of(sm_.l1_bytes, use.read));
      return std::min(alone, fits * sms * picked(use.read / kSectorBytes, alone / sms) + (1 - fits) * alone);
    }
    // The blocks of a wave fall into groups that read the same, as those of one row of a matrix product do.
    const double groups = share_of(by_wave / kSectorBytes, of_a_block);
    const double together =
        2 * groups < wave_blocks_ ? alone * picked(std::max(groups, 1.0), sm_.blocks) / sm_.blocks : alone;
    return 2 * use.read <= sm_.l1_bytes ? std::min(together, once_for_each_sm) : together;
  }

  void add_dram(std::size_t index, const ArrayUse& use) {
    Flow& flow = traffic_.arrays[index];
    const double lost = std::max(0.0, 1 - share_of(kUsefulL2Share * hardware_.l2_bytes, reused_bytes_));
    flow.dram_read_bytes = use.read + lost * std::max(0.0, use.read_again - use.read);
    const auto reads_of = [](const SiteTraffic& site) {
      return site.flow.l2_read_sectors + site.flow.l2_atomic_sectors;
    };
    double reads = 0;
    for (const SiteTraffic* site : use.sites) reads += reads_of(*site);
    for (SiteTraffic* site : use.sites) {
      site->flow.dram_read_bytes = flow.dram_read_bytes * share_of(reads_of(*site), reads, 0);
      site->flow.dram_write_bytes =
          flow.dram_write_bytes * share_of(site->flow.l2_write_sectors, flow.l2_write_sectors, 0);
      if (use.is_scattered) site->scattered_pieces = site->flow.dram_read_bytes / kDramPieceBytes;
    }
  }

  const Hardware& hardware_;
  const Kernel& kernel_;
  const Launch& launch_;
  const BlockSample& sample_;
  SmShare sm_;
  double blocks_;
  double wave_blocks_;
  /// What L2 would have to hold for nothing to be fetched twice.
  double reused_bytes_ = 0;
  std::map<std::size_t, ArrayUse> uses_;
  Traffic traffic_;
};

}  // namespace

Flow& Flow::operator+=(const Flow& other) {
  for (double Flow::* figure : {&Flow::read_sectors, &Flow::l2_read_sectors, &Flow::l2_write_sectors,
                                &Flow::dram_read_bytes, &Flow::dram_write_bytes, &Flow::l2_atomic_sectors})
    this->*figure += other.*figure;
  return *this;
}

std::map<SourceLine, Flow> Traffic::by_line(const Kernel& kernel) const {
  std::map<SourceLine, Flow> lines;
  for (const SiteTraffic& each : sites) {
    const Site& site = kernel.sites[each.site];
    lines[{site.file, site.file < 0 ? 0 : site.line}] += each.flow;
  }
  return lines;
}

Traffic traffic_of(const Hardware& hardware, const Kernel& kernel, const Launch& launch, const BlockSample& sample) {
  return TrafficModel(hardware, kernel, launch, sample).run();
}

}  // namespace wg
