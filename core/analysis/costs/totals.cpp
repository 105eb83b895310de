#include "core/analysis/costs/totals.h"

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
  for (const SiteCount& count : counts.sites) totals.add(kernel.sites[count.site].kind, count.space, count.tally);
  return totals;
}

std::map<SourceLine, Totals> totals_by_line(const Kernel& kernel, const Counts& counts) {
  std::map<SourceLine, Totals> lines;
  for (const SiteCount& count : counts.sites) {
    const Site& site = kernel.sites[count.site];
    if (count.tally.requests == 0 || category(site.kind, count.space) == nullptr) continue;
    lines[{site.file, site.line}].add(site.kind, count.space, count.tally);
  }
  return lines;
}

}  // namespace wg
