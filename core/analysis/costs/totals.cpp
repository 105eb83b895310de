#include "core/analysis/costs/totals.h"

#include "core/analysis/costs/request_cost.h"

namespace wg {
namespace {

using Category = Tally Totals::*;

/// Constant memory has nothing but loads.
Category by_space(Space space, Category global, Category shared, Category local) {
  switch (space) {
    case Space::Global:
      return global;
    case Space::Shared:
      return shared;
    case Space::Local:
      return local;
    case Space::Constant:
      return &Totals::constant_load;
    case Space::Cluster:
      return &Totals::cluster_shared;
    case Space::None:
    case Space::Generic:
      break;
  }
  return nullptr;
}

/// The member of Totals that such a count belongs to, or null.
Category category(SiteKind kind, Space space) {
  switch (kind) {
    case SiteKind::Load:
      return by_space(space, &Totals::global_load, &Totals::shared_load, &Totals::local_load);
    case SiteKind::Store:
      return by_space(space, &Totals::global_store, &Totals::shared_store, &Totals::local_store);
    case SiteKind::Atomic:
      return by_space(space, &Totals::global_atomic, &Totals::shared_atomic, &Totals::local_store);
    case SiteKind::Branch:
      return &Totals::branch;
    case SiteKind::Barrier:
      return &Totals::barrier;
    case SiteKind::Shuffle:
      return &Totals::shuffle;
    case SiteKind::BulkCopy:
      return &Totals::bulk_copy;
    case SiteKind::Matrix:
      return &Totals::matrix;
    case SiteKind::Texel:
      return &Totals::texel;
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::WarpSync:
    case SiteKind::Fence:
    case SiteKind::Exit:
    case SiteKind::Trap:
      break;
  }
  return nullptr;
}

/// As Nsight Compute counts.
void add_count(Totals& totals, const Site& site, const SiteCount& count) {
  Tally tally = count.tally;
  // L1 takes a request for each word of a wide local access.
  if (count.space == Space::Local && site.machine_bytes > kBankBytes) {
    tally.requests *= site.machine_bytes / kBankBytes;
    tally.lanes *= site.machine_bytes / kBankBytes;
  }
  totals.add(site.kind, count.space, tally);
  if (site.kind != SiteKind::Matrix || site.bytes == 0) return;
  // A warpgroup's product reads its tiles from shared memory, in whole rows of banks.
  tally.cost = tally.ideal = tally.lanes * site.bytes / (std::uint64_t{kBanks} * kBankBytes);
  totals.shared_load += tally;
}

}  // namespace

void Totals::add(SiteKind kind, Space space, const Tally& tally) {
  if (const auto member = category(kind, space)) this->*member += tally;
}

Tally Totals::shared() const {
  Tally sum = shared_load;
  sum += shared_store;
  sum += shared_atomic;
  return sum;
}

Totals totals_of(const Kernel& kernel, const Counts& counts) {
  Totals totals;
  for (const SiteCount& count : counts.sites) add_count(totals, kernel.sites[count.site], count);
  return totals;
}

std::map<SourceLine, Totals> totals_by_line(const Kernel& kernel, const Counts& counts) {
  std::map<SourceLine, Totals> lines;
  for (const SiteCount& count : counts.sites) {
    const Site& site = kernel.sites[count.site];
    if (count.tally.requests == 0 || category(site.kind, count.space) == nullptr) continue;
    add_count(lines[{site.file, site.line}], site, count);
  }
  return lines;
}

}  // namespace wg
