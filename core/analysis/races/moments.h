// Finds a finding's moment among the events of a trace, and makes a moment of a traced event.
#pragma once

#include <optional>

#include "core/trace/lanes.h"
#include "core/trace/recording.h"

namespace wg {

/// Null if the launch has no finding of severity error.
[[nodiscard]] const Finding* first_error(const Launch& launch);
/// Of any launch, or else of the run as a whole.
[[nodiscard]] const Finding* first_error(const Recording& recording);

/// Whether a branch sends the lanes of a warp different ways.
[[nodiscard]] inline bool splits(const TraceEvent& branch) {
  const LaneMask jumped = branch.mask() & branch.detail();
  return jumped != 0 && jumped != branch.mask();
}

/// The lanes that made a bad access or reached a trap.
[[nodiscard]] inline LaneMask faulting_lanes(const Site& site, const TraceEvent& event) {
  if (site.kind == SiteKind::Trap) return event.mask();
  return is_access(site.kind) ? event.mask() & event.detail() : 0;
}

/// The lanes whose access was carried out.
[[nodiscard]] inline LaneMask good_lanes(const TraceEvent& access) { return access.mask() & ~access.detail(); }

/// `lane` must take part in the event.
[[nodiscard]] Moment moment_of(const Kernel& kernel, const BlockTrace& trace, EventId id, std::uint32_t lane);

/// The first event that fits the moment; of a branch, the first that splits the warp if one does. `trace` is of the
/// moment's block. Empty if it lies past the trace's cap, or the traced run went another way.
[[nodiscard]] std::optional<EventId> event_of(const Kernel& kernel, const BlockTrace& trace, const Moment& moment);

}  // namespace wg
