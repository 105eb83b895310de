#include "core/analysis/costs/totals.h"

namespace wg {
namespace {

/// The member of Totals that such a count belongs to, or null.
Tally Totals::* category(SiteKind kind, Space space) {
  const bool load = kind == SiteKind::Load;
  const bool store = kind == SiteKind::Store;
  switch (space) {
    case Space::Global:
      return load ? &Totals::global_load : store ? &Totals::global_store : &Totals::global_atomic;
    case Space::Shared:
      return load ? &Totals::shared_load : store ? &Totals::shared_store : &Totals::shared_atomic;
    case Space::Local:
      return load ? &Totals::local_load : &Totals::local_store;
    case Space::Constant:
      return &Totals::constant_load;
    default:
      break;
  }
  if (kind == SiteKind::Branch) return &Totals::branch;
  if (kind == SiteKind::Barrier) return &Totals::barrier;
  return kind == SiteKind::Shuffle ? &Totals::shuffle : nullptr;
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
