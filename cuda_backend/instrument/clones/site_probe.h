// The PTX that stands in for an instruction with sites in a probed or tallied clone: its probes, then the instruction
// itself.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include "cuda_backend/instrument/clones/inline_probes.h"
#include "cuda_backend/instrument/clones/probe_library.h"
#include "cuda_backend/instrument/clones/quick_groups.h"
#include "cuda_backend/ptx/scope.h"

namespace wg::instrument {

struct ProbedSite {
  const ptx::Instruction& instruction;
  const Site& site;
  std::uint32_t index;
  const ptx::Scope& scope;
  /// What confines it, if it is an access.
  OriginPlan origin;
  /// Null unless it is an access with a quick probe.
  const QuickGroup* group;
  /// Whether the memory that the system reserves in each block lies below the block's own, and is not the code's to
  /// use.
  bool avoids_reserved_shared;
  /// The counter of its quick probe.
  std::uint32_t row;
  /// Null unless the clone is a tallied one.
  const InlineProbes* inlined;
  /// Whether, since the last barrier, a lane may have polled memory for a barrier of the grid.
  bool follows_polling;
  /// Whether the kernel may have the address of another block's shared memory.
  bool reaches_cluster;
};

/// What a probed function starts with, in a kernel of that many sites.
[[nodiscard]] std::string probed_prologue(std::size_t sites, bool is_kernel);

/// For all the sites of one instruction. Adds the quick probe that it calls to `quick`.
[[nodiscard]] std::string probed_sites(std::span<const ProbedSite> sites, std::set<QuickProbe>& quick);

/// For a twin's mark, whose value is traced and never stored.
[[nodiscard]] std::string probed_mark(const ProbedSite& probed);

}  // namespace wg::instrument
