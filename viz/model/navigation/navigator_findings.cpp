// How the Navigator goes to a finding: at once to its block and thread, and to its event when the trace is there.
#include "core/analysis/costs/occupancy.h"
#include "core/explain/findings.h"
#include "viz/model/navigation/navigator.h"

namespace wg::viz {

bool Navigator::draws_finding() const {
  const Finding* finding = findings_.opened();
  return is_at_finding_ && finding != nullptr && finding->severity != Severity::Advice && !finding->moments.empty();
}

void Navigator::on(action::ShowFinding action) {
  findings_.open(action.index, action.moment);
  const Finding* finding = findings_.opened();
  is_at_finding_ = finding != nullptr && has_shape();
  seeks_finding_ = is_at_finding_ && !finding->moments.empty();
  if (!is_at_finding_) return;
  playing_ = finishing_step_ = interleaves_ = false;
  if (!seeks_finding_) {
    show_launch_finding(*finding);
    return;
  }
  const Moment& moment = finding->moments[findings_.moment_index()];
  view_ = View::Block;
  on(action::SelectBlock{moment.block()});
  selection_.warp = moment.thread() / kWarpSize;
  chosen_lane_ = moment.thread() % kWarpSize;
}

void Navigator::show_launch_finding(const Finding& finding) {
  const LaunchBegin& begin = launch()->begin;
  const Device& device = *recording_->device();
  const bool is_about_grid = finding.kind == FindingKind::Tail || finding.kind == FindingKind::LowOccupancy;
  if (finding.kind == FindingKind::LowOccupancy && begin.grid.volume() >= device.sm_count) {
    view_ = View::Calculator;
  } else if (is_about_grid) {
    view_ = View::Gpu;
    if (!schedule_) return;
    // Shortly before the end, where only the last wave runs.
    const std::uint64_t waves = begin.occupancy ? waves_of(device, *begin.occupancy, begin.grid.volume()).count : 1;
    cursor_.set_launch_time(schedule_->duration_ns() *
                            (1 - 0.2 / static_cast<double>(std::max<std::uint64_t>(waves, 1))));
  } else if (finding.kind == FindingKind::LocalMemory) {
    view_ = View::Memory;
  } else if (!finding.lines.empty()) {
    on(action::RunToLine{{finding.file, finding.lines.front()}});
  }
}

void Navigator::on(action::StepFinding action) {
  const std::size_t count = findings_.all().size();
  if (count == 0) return;
  const std::size_t from = findings_.open_index().value_or(action.direction < 0 ? 0 : count - 1);
  on(action::ShowFinding{(from + (action.direction < 0 ? count - 1 : 1)) % count});
}

void Navigator::seek_finding() {
  if (!seeks_finding_ || !block_) return;
  seeks_finding_ = false;
  const Finding* finding = findings_.opened();
  if (finding == nullptr || finding->moments.empty()) return;
  const Moment& moment = finding->moments[findings_.moment_index()];
  if (moment.block() != selection_.block) return;
  const std::optional<EventId> id = findings_.event(findings_.moment_index());
  if (id) {
    pose_at(*id);
  } else if (block_->trace().warps[selection_.warp].capped) {
    cursor_.set_block_clock(block_->order().duration());
  }
}

}  // namespace wg::viz
