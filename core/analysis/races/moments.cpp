#include "core/analysis/races/moments.h"

#include <algorithm>

#include "core/analysis/arrays/elements.h"
#include "core/trace/cluster_address.h"

namespace wg {
namespace {

bool is_barrier_of(const Kernel& kernel, const TraceEvent& event, std::uint32_t lane) {
  return kernel.sites[event.site()].kind == SiteKind::Barrier && has_lane(event.mask(), lane);
}

/// A race in another block's shared memory is shown at the address that this block has for it.
std::uint64_t reached_by(const WarpTrace& warp, const TraceEvent& access, std::uint32_t lane, Space shown_in) {
  const std::uint64_t address = address_of(warp, access, lane);
  return access.space() == Space::Cluster && shown_in == Space::Shared ? ClusterAddress::of(address).offset : address;
}

}  // namespace

const Finding* first_error(const Launch& launch) {
  const auto error = std::ranges::find(launch.findings, Severity::Error, &Finding::severity);
  return error == launch.findings.end() ? nullptr : &*error;
}

const Finding* first_error(const Recording& recording) {
  for (const Launch& launch : recording.launches()) {
    if (const Finding* error = first_error(launch)) return error;
  }
  const auto error = std::ranges::find(recording.findings(), Severity::Error, &Finding::severity);
  return error == recording.findings().end() ? nullptr : &*error;
}

Moment moment_of(const Kernel& kernel, const BlockTrace& trace, EventId id, std::uint32_t lane) {
  const WarpTrace& warp = trace.warps[id.warp];
  const TraceEvent& event = warp.events[id.index];
  const auto barriers = std::ranges::count_if(std::span(warp.events).first(id.index), [&](const TraceEvent& earlier) {
    return is_barrier_of(kernel, earlier, lane);
  });
  return {trace.block,
          is_access(kernel.sites[event.site()].kind) ? address_of(warp, event, lane) : 0,
          id.warp * kWarpSize + lane,
          event.site(),
          static_cast<std::int32_t>(barriers),
          event.space()};
}

std::optional<EventId> event_of(const Kernel& kernel, const BlockTrace& trace, const Moment& moment) {
  const std::uint32_t number = moment.thread() / kWarpSize;
  const std::uint32_t lane = moment.thread() % kWarpSize;
  const WarpTrace& warp = trace.warps[number];
  const Site& site = kernel.sites[moment.site()];
  std::optional<EventId> first;
  std::int32_t barriers = 0;
  for (std::size_t index = 0; index < warp.events.size(); ++index) {
    const TraceEvent& event = warp.events[index];
    // A race names the byte that two accesses share, which need not be the first of either.
    if (event.site() == moment.site() && has_lane(event.mask(), lane) &&
        (moment.after_barriers() < 0 || moment.after_barriers() == barriers) &&
        (!is_access(site.kind) || moment.address() - reached_by(warp, event, lane, moment.space()) < site.bytes)) {
      if (site.kind != SiteKind::Branch || splits(event)) return EventId{number, index};
      if (!first) first = {number, index};
    }
    if (is_barrier_of(kernel, event, lane)) ++barriers;
  }
  return first;
}

}  // namespace wg
