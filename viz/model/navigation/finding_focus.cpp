#include "viz/model/navigation/finding_focus.h"

#include <algorithm>

#include "core/analysis/costs/occupancy.h"
#include "core/explain/findings.h"
#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/timeline/call_axis.h"

namespace wg::viz {
namespace {

/// For a finding that has no moments.
void show_launch_finding(const Finding& finding, NavigatorParts& parts) {
  const LaunchBegin& begin = parts.launch()->begin;
  const Device& device = *parts.recording->device();
  const bool is_about_grid = finding.kind == FindingKind::Tail || finding.kind == FindingKind::LowOccupancy;
  if (finding.kind == FindingKind::LowOccupancy && begin.grid.volume() >= device.sm_count) {
    parts.view.switch_to(View::Calculator);
  } else if (is_about_grid) {
    parts.view.switch_to(View::Gpu);
    const ScheduleIndex* schedule = parts.derived.schedule();
    if (schedule == nullptr) return;
    // Shortly before the end, where only the last wave runs.
    const std::uint64_t waves = begin.occupancy ? waves_of(device, *begin.occupancy, begin.grid.volume()).count : 1;
    parts.playhead.cursor().set_launch_time(schedule->duration_ns() *
                                            (1 - 0.2 / static_cast<double>(std::max<std::uint64_t>(waves, 1))));
  } else if (finding.kind == FindingKind::IdleLanes || finding.kind == FindingKind::AtomicContention ||
             finding.kind == FindingKind::DoublePrecision) {
    parts.view.switch_to(View::Speed);
  } else if (finding.kind == FindingKind::LocalMemory) {
    parts.view.switch_to(View::Memory);
  } else if (!finding.lines.empty()) {
    parts.playhead.on(action::RunToLine{{finding.file, finding.lines.front()}}, parts);
  }
}

void show_run_finding(const Finding& finding, NavigatorParts& parts) {
  parts.view.switch_to(View::Timeline);
  if (finding.calls.empty() || parts.view.info().id != View::Timeline) return;
  if (const auto index = parts.calls.timeline(*parts.recording).index_of(finding.calls.back()))
    parts.axis().seek(parts, time_after(*index));
}

}  // namespace

bool FindingFocus::draws_finding() const {
  const Finding* finding = list_.opened();
  return is_at_finding_ && finding != nullptr && finding->severity != Severity::Advice && !finding->moments.empty();
}

void FindingFocus::note(const Action& action) {
  if (!std::holds_alternative<action::ChangeSpeed>(action) && !std::holds_alternative<action::ToggleBreakpoint>(action))
    is_at_finding_ = awaits_trace_ = false;
}

void FindingFocus::on(action::ShowFinding action, NavigatorParts& parts) {
  list_.open(action.index, action.moment);
  const Finding* finding = list_.opened();
  is_at_finding_ = finding != nullptr && (parts.has_shape() || finding->launch == 0);
  awaits_trace_ = is_at_finding_ && !finding->moments.empty();
  if (!is_at_finding_) return;
  parts.playhead.hold_still();
  if (!awaits_trace_) {
    finding->launch == 0 ? show_run_finding(*finding, parts) : show_launch_finding(*finding, parts);
    return;
  }
  const Moment& moment = finding->moments[list_.moment_index()];
  parts.view.switch_to(View::Block);
  parts.selector.on(action::SelectBlock{moment.block()}, parts);
  parts.selector.take_warp(moment.thread() / kWarpSize);
  parts.selector.take_lane(moment.thread() % kWarpSize);
}

void FindingFocus::on(action::StepFinding action, NavigatorParts& parts) {
  const std::size_t count = list_.all().size();
  if (count == 0) return;
  const std::size_t from = list_.open_index().value_or(action.direction < 0 ? 0 : count - 1);
  on(action::ShowFinding{(from + (action.direction < 0 ? count - 1 : 1)) % count}, parts);
}

void FindingFocus::follow_trace(NavigatorParts& parts) {
  const TracedBlock* block = parts.derived.block();
  if (!awaits_trace_ || block == nullptr) return;
  awaits_trace_ = false;
  const Finding* finding = list_.opened();
  if (finding == nullptr || finding->moments.empty()) return;
  if (finding->moments[list_.moment_index()].block() != parts.selection().block) return;
  if (const std::optional<EventId> id = list_.event(list_.moment_index())) {
    parts.playhead.pose_at(*id, parts);
  } else if (block->trace().warps[parts.selection().warp].capped) {
    parts.playhead.cursor().set_block_clock(block->order().duration());
  }
}

}  // namespace wg::viz
