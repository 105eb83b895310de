#include "core/analysis/steps/launch_steps.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/analysis/arrays/array_shapes.h"
#include "core/analysis/arrays/components.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/arrays/writers.h"
#include "core/analysis/steps/rounds.h"
#include "core/trace/lanes.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

/// Cuts one thread's events into steps.
class StepCutter {
 public:
  void follow_mark(const Mark& mark, const Twin& twin, std::uint32_t event) {
    switch (mark.kind()) {
      case MarkKind::Line: {
        const TwinLine& line = twin.lines[mark.subject()];
        return begin({.line = {line.file, line.line}, .twin_line = static_cast<std::int32_t>(mark.subject())}, event);
      }
      case MarkKind::Value:
        return extend(event);
      case MarkKind::Enter:
        callers_.push_back(is_open_ ? std::optional(steps_.back()) : std::nullopt);
        is_open_ = false;
        return;
      case MarkKind::Leave:
        return leave(event);
    }
  }

  /// `starts_lines` where there are no marks to do so.
  void follow_site(const Site& site, std::uint32_t number, std::uint32_t event, bool starts_lines) {
    if (starts_lines && site.file >= 0) {
      const SourceLine line{site.file, site.line};
      if (!is_open_ || steps_.back().line != line || number == first_site_) {
        begin({.line = line}, event);
        first_site_ = number;
      }
    }
    extend(event);
    if (site.kind == SiteKind::Barrier) ++barriers_;
  }

  [[nodiscard]] std::vector<LineStep> take() { return std::move(steps_); }

 private:
  void begin(LineStep step, std::uint32_t event) {
    step.barriers = barriers_;
    step.first_event = event;
    step.end_event = event + 1;
    step.depth = static_cast<std::uint16_t>(callers_.size());
    steps_.push_back(step);
    is_open_ = true;
  }

  void extend(std::uint32_t event) {
    if (is_open_) steps_.back().end_event = event + 1;
  }

  void leave(std::uint32_t event) {
    if (callers_.empty()) return;
    std::optional<LineStep> caller = callers_.back();
    callers_.pop_back();
    is_open_ = false;
    if (!caller) return;
    caller->resumes = true;
    // The mark itself belongs to the callee's frame.
    begin(*caller, event + 1);
    steps_.back().end_event = event + 1;
  }

  std::vector<LineStep> steps_;
  std::vector<std::optional<LineStep>> callers_;
  std::uint32_t barriers_ = 0;
  std::uint32_t first_site_ = 0;
  bool is_open_ = false;
};

/// Back at a loop's start, the variables of its body have ended. In the next turn they have no value until they get
/// one.
void forget_later_ones(std::vector<Binding>& frame, const Twin& twin, const TwinLine& line) {
  std::erase_if(frame, [&](const Binding& binding) {
    const Variable& variable = twin.variables[binding.variable];
    return variable.file == line.file && variable.line > line.line &&
           std::ranges::find(line.scope, binding.variable) == line.scope.end();
  });
}

}  // namespace

LaunchSteps::LaunchSteps(const Recording& recording, const Launch& launch, std::vector<std::uint64_t> blocks,
                         bool from_twin)
    : twin_(from_twin ? recording.twin_of(launch) : nullptr),
      sites_(twin_ != nullptr ? twin_->sites : recording.kernel_of(launch).sites),
      marks_(sites_.size()),
      arrays_(from_twin ? launch.steps.arrays : launch.arrays),
      blocks_(std::move(blocks)),
      block_threads_(static_cast<std::uint32_t>(launch.begin.block.volume())),
      misses_shared_writes_(is_shared_filled_unseen(sites_, launch.begin)),
      threads_(blocks_.size() * block_threads_) {
  if (twin_ != nullptr) {
    for (const Mark& mark : twin_->marks) marks_[mark.site()] = &mark;
  }
  for (const std::uint64_t block : blocks_) {
    const BlockTrace& trace = (from_twin ? launch.steps.blocks : launch.traces).at(block);
    const auto threads = std::span(threads_).subspan(traces_.size() * block_threads_, block_threads_);
    for (std::size_t warp = 0; warp < trace.warps.size(); ++warp) {
      const auto rest = threads.subspan(warp * kWarpSize);
      cut_into_steps(trace.warps[warp], rest.first(std::min<std::size_t>(rest.size(), kWarpSize)));
    }
    traces_.push_back(&trace);
  }
  shape_arrays(arrays_, {&launch.begin, sites_, traces_});
  rounds_ = put_in_rounds(threads_);
}

void LaunchSteps::cut_into_steps(const WarpTrace& warp, std::span<std::vector<LineStep>> lanes) const {
  std::array<StepCutter, kWarpSize> cutters;
  for (std::uint32_t index = 0; index < warp.events.size(); ++index) {
    const std::uint32_t site = warp.events[index].site();
    for (LaneMask rest = warp.events[index].mask(); rest != 0; rest &= rest - 1) {
      StepCutter& cutter = cutters[std::countr_zero(rest)];
      marks_[site] != nullptr ? cutter.follow_mark(*marks_[site], *twin_, index)
                              : cutter.follow_site(sites_[site], site, index, twin_ == nullptr);
    }
  }
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] = cutters[lane].take();
}

std::optional<std::size_t> LaunchSteps::place_of(std::uint64_t block) const {
  const auto found = std::ranges::lower_bound(blocks_, block);
  return found != blocks_.end() && *found == block ? std::optional<std::size_t>(found - blocks_.begin()) : std::nullopt;
}

bool LaunchSteps::has_block(std::uint64_t block) const { return place_of(block).has_value(); }

std::span<const LineStep> LaunchSteps::of(ThreadId thread) const {
  const std::optional<std::size_t> place = place_of(thread.block);
  if (!place || thread.thread >= block_threads_) return {};
  return threads_[*place * block_threads_ + thread.thread];
}

std::size_t LaunchSteps::steps_through(ThreadId thread, std::uint32_t round) const {
  const std::span<const LineStep> steps = of(thread);
  return std::ranges::upper_bound(steps, round, {}, &LineStep::round) - steps.begin();
}

const WarpTrace& LaunchSteps::warp_of(ThreadId thread) const {
  return traces_.at(place_of(thread.block).value_or(traces_.size()))->warps.at(thread.thread / kWarpSize);
}

bool LaunchSteps::is_capped(ThreadId thread) const {
  if (!has_block(thread.block) || !warp_of(thread).capped) return false;
  return std::ranges::none_of(warp_of(thread).events, [&](const TraceEvent& event) {
    return has_lane(event.mask(), thread.thread % kWarpSize) && traits_of(sites_[event.site()]).ends_thread;
  });
}

std::vector<Deed> LaunchSteps::deeds(ThreadId thread, std::size_t step) const {
  const LineStep& run = of(thread)[step];
  const WarpTrace& warp = warp_of(thread);
  const std::uint32_t lane = thread.thread % kWarpSize;
  std::vector<Deed> deeds;
  std::uint32_t barriers = run.barriers;
  for (const TraceEvent& event : std::span(warp.events).subspan(run.first_event, run.end_event - run.first_event)) {
    if (!has_lane(event.mask(), lane)) continue;
    Deed deed{.words = value_of(warp, event, lane), .barriers = barriers};
    if (const Mark* mark = marks_[event.site()]) {
      deed.variable = mark->subject();
      if (mark->kind() == MarkKind::Value) deeds.push_back(deed);
      continue;
    }
    deed.site = &sites_[event.site()];
    if (traits_of(*deed.site).has_addresses) deed.address = address_of(warp, event, lane);
    if (is_access(deed.site->kind)) {
      deed.space = event.space();
      deed.array = array_at(arrays_, deed.space, deed.address);
      deed.is_left_out = has_lane(event.detail(), lane);
    }
    deed.jumps = deed.site->kind == SiteKind::Branch && has_lane(event.detail(), lane);
    if (deed.site->kind == SiteKind::Barrier) ++barriers;
    deeds.push_back(deed);
  }
  return deeds;
}

std::vector<Binding> LaunchSteps::frame_at(ThreadId thread, std::uint32_t end_event) const {
  const WarpTrace& warp = warp_of(thread);
  const std::uint32_t lane = thread.thread % kWarpSize;
  std::vector<std::vector<Binding>> frames(1);
  for (const TraceEvent& event : std::span(warp.events).first(end_event)) {
    const Mark* mark = marks_[event.site()];
    if (mark == nullptr || !has_lane(event.mask(), lane)) continue;
    if (mark->kind() == MarkKind::Enter) frames.emplace_back();
    if (mark->kind() == MarkKind::Leave && frames.size() > 1) frames.pop_back();
    if (mark->kind() == MarkKind::Line) forget_later_ones(frames.back(), *twin_, twin_->lines[mark->subject()]);
    if (mark->kind() != MarkKind::Value) continue;
    std::vector<Binding>& frame = frames.back();
    const auto known = std::ranges::find(frame, mark->subject(), &Binding::variable);
    (known != frame.end() ? *known : frame.emplace_back()) =
        Binding{mark->subject(), bits_at(value_of(warp, event, lane), 0, twin_->variables[mark->subject()].bytes)};
  }
  return std::move(frames.back());
}

std::vector<Binding> LaunchSteps::variables_before(ThreadId thread, std::size_t step) const {
  return frame_at(thread, of(thread)[step].first_event);
}

std::vector<Binding> LaunchSteps::variables_after(ThreadId thread, std::size_t step) const {
  const LineStep& run = of(thread)[step];
  std::vector<Binding> in_scope;
  if (run.twin_line < 0) return in_scope;
  const std::vector<Binding> frame = frame_at(thread, run.end_event);
  for (const std::uint32_t variable : twin_->lines[run.twin_line].scope) {
    if (const auto known = std::ranges::find(frame, variable, &Binding::variable); known != frame.end())
      in_scope.push_back(*known);
  }
  return in_scope;
}

}  // namespace wg
