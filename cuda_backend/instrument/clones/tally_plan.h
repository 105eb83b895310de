// Chooses the sites whose probes are pasted into a tallied clone, and the registers that those keep between requests.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/instrument/clones/quick_groups.h"

namespace wg::instrument {

/// Registers that hold an earlier request, so that one of the same form need not be costed again.
struct Anchor {
  Space space = Space::None;
  /// The lanes of the tally that count its sites.
  std::uint32_t rows = 0;
  /// The machine's width of those sites.
  std::uint32_t bytes = 0;
  std::int32_t parameter = -1;
};

struct TalliedSite {
  /// Its lane of the tally, and its counter.
  std::uint32_t row = 0;
  std::optional<std::size_t> anchor;
};

struct TallyPlan {
  std::map<std::uint32_t, TalliedSite> sites;
  std::vector<Anchor> anchors;
  /// The lanes that count these.
  std::uint32_t divergences = 0, barriers = 0, exits = 0;

  /// Null if the site's probes are all called.
  [[nodiscard]] const TalliedSite* find(std::uint32_t site) const;
  /// The counter of a site's quick probe.
  [[nodiscard]] std::uint32_t row_of(std::uint32_t site) const;
};

/// Takes sites from the innermost loops outwards. It has none if the kernel can have no tallied clone.
[[nodiscard]] TallyPlan plan_tally(const ptx::KernelCode& code, std::span<const OriginPlan> origins,
                                   const QuickGroups& groups);

}  // namespace wg::instrument
