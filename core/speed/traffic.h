// What a launch moves through L1, L2 and DRAM, from empty caches. It is modelled, from its counts and a sample.
#pragma once

#include <map>

#include "core/analysis/costs/totals.h"
#include "core/speed/block_sample.h"

namespace wg {

/// Of global and local memory.
struct Flow {
  /// What the warps ask L1 for.
  double read_sectors = 0;
  double l2_read_sectors = 0;
  /// Stores and atomics, which L1 passes on.
  double l2_write_sectors = 0;
  double dram_read_bytes = 0;
  double dram_write_bytes = 0;
  /// The part of l2_write_sectors that is of atomics.
  double l2_atomic_sectors = 0;

  Flow& operator+=(const Flow& other);
  [[nodiscard]] double l1_hit_share() const { return read_sectors > 0 ? 1 - l2_read_sectors / read_sectors : 0; }
};

struct SiteTraffic {
  std::uint32_t site = 0;
  Space space = Space::Global;
  Flow flow;
  double requests = 0;
  double l1_cycles = 0;
  double l2_lines = 0;
  /// Of its requests.
  double waiting_share = 0;
  /// Of what it reads from DRAM, in pieces that have no neighbours.
  double scattered_pieces = 0;
  /// As in SiteSample; and those that the busiest part of L2 serves, in turns for whole numbers.
  double turns = 0;
  double queued_turns = 0;
};

struct Traffic {
  Flow total;
  std::vector<SiteTraffic> sites;
  /// By the launch's arrays. Only global ones have any.
  std::map<std::size_t, Flow> arrays;
  /// The bytes that it touches, each counted once.
  double touched_bytes = 0;

  [[nodiscard]] std::map<SourceLine, Flow> by_line(const Kernel& kernel) const;
};

/// The launch has complete counts and an occupancy. The sample may be of another launch of the same shape.
[[nodiscard]] Traffic traffic_of(const Hardware& hardware, const Kernel& kernel, const Launch& launch,
                                 const BlockSample& sample);

}  // namespace wg
