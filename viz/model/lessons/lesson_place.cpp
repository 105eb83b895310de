#include "viz/model/lessons/lesson_place.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/explain/wording.h"
#include "viz/model/map/map_look.h"
#include "viz/model/timeline/call_place.h"

namespace wg::viz {
namespace {

constexpr double kPlaceNudge = 1e-12;

View view_named(const ViewCatalog& views, const std::string& word) {
  if (const ViewInfo* found = views.find(word)) return found->id;
  if (word == kSourceView) return View::Gpu;
  throw LessonError(
      fmt::format("there is no view `{}`; take {} or {}", word, fmt::join(views.words(), ", "), kSourceView));
}

std::string name_of(const TracedBlock& block, EventId id) { return event_name(block.site(id), block.event(id)); }

const TracedBlock& traced_block(const Navigator& navigator) {
  if (navigator.block() != nullptr) return *navigator.block();
  throw LessonError(fmt::format("block {} has no trace", navigator.selection().block));
}

/// The share of the way through a span that leads back to `time`, or to just after: a whole event can start at it.
double share_of(double time, Span span) {
  if (span.end <= span.start) return 0;
  double share = std::clamp((time - span.start) / (span.end - span.start), 0.0, 1.0);
  while (share < 1 && std::lerp(span.start, span.end, share) < time) share = std::min(1.0, share + kPlaceNudge);
  return share;
}

void go_to_event(Navigator& navigator, const Place& place) {
  const TracedBlock& block = traced_block(navigator);
  const std::uint32_t warp = navigator.selection().warp;
  std::uint32_t seen = 0;
  for (std::size_t index = 0; index < block.order().spans(warp).size(); ++index) {
    if (name_of(block, {warp, index}) != place.event || ++seen != place.nth) continue;
    if (place.phase) {
      const Span span = block.order().spans(warp)[index];
      if (!navigator.inside_block()) navigator.apply(action::Show{View::Block});
      navigator.apply(action::Seek{std::lerp(span.start, span.end, *place.phase)});
    } else {
      navigator.apply(action::PoseAt{{warp, index}});
    }
    return;
  }
  throw LessonError(fmt::format("warp {} has no {} number {}; it has {}", warp, place.event, place.nth, seen));
}

void open_finding(Navigator& navigator, const Place& place) {
  const std::vector<Finding>& findings = navigator.findings().all();
  std::uint32_t seen = 0;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (findings[index].kind.name() != place.finding || ++seen != place.finding_nth) continue;
    navigator.apply(action::ShowFinding{index, place.finding_moment - std::size_t{1}});
    return;
  }
  throw LessonError(fmt::format("the launch has no finding `{}`{}", place.finding,
                                seen == 0 ? "" : fmt::format(" number {}", place.finding_nth)));
}

void select_cell(Navigator& navigator, const std::string& name, std::uint64_t cell) {
  const std::size_t array = array_named(navigator, name);
  if (std::cmp_greater_equal(cell, navigator.block()->history(array).cell_count()))
    throw LessonError(fmt::format("`{}` has no cell {}", name, cell));
  navigator.apply(action::SelectElement{Element{array, static_cast<std::int64_t>(cell)}});
}

void select_array(Navigator& navigator, const std::string& name) {
  const TracedBlock& block = traced_block(navigator);
  for (const std::size_t array : block.touched_arrays()) {
    if (navigator.launch()->arrays[array].name != name) continue;
    for (const ThreadTouch& touch : block.touches(navigator.selection().warp, navigator.selection().lane)) {
      if (touch.array != array) continue;
      const std::int64_t cell = block.history(array).cell_of(touch.first_address, navigator.selection().thread());
      navigator.apply(action::SelectElement{Element{array, cell}});
      return;
    }
  }
  throw LessonError(fmt::format("thread {} touches no array `{}`", navigator.selection().thread(), name));
}

void note_finding(const FindingList& findings, Place& place) {
  place.finding = findings.opened()->kind.name();
  place.finding_nth += std::ranges::count(std::span(findings.all()).first(*findings.open_index()),
                                          findings.opened()->kind, &Finding::kind);
  place.finding_moment += findings.moment_index();
}

/// As an event where it can be, since the clocks of another run differ.
void note_cursor(const Navigator& navigator, Place& place) {
  const double time = navigator.time();
  if (navigator.inside_block() && navigator.event() != nullptr) {
    const TracedBlock& block = *navigator.block();
    const EventId id = navigator.event()->id;
    if (const Span span = block.order().spans(id.warp)[id.index]; time >= span.start && time < span.end) {
      place.event = name_of(block, id);
      for (std::size_t index = 0; index < id.index; ++index)
        place.nth += name_of(block, {id.warp, index}) == place.event;
      place.phase = share_of(time, span);
      return;
    }
  }
  place.at = share_of(time, {0, navigator.duration()});
}

}  // namespace

std::uint32_t trial_with(const Recording& recording, std::uint32_t launch, Dim3 shape) {
  // The newest, since a sweep's trial is made again in detail when it is opened.
  for (const auto& [number, trial] : std::views::reverse(recording.trials())) {
    if (trial.ended && trial.begin.trial->of_launch == launch && trial.begin.block == shape) return number;
  }
  throw LessonError(fmt::format("the run has no trial with blocks of {}", shape_text(shape)));
}

std::size_t array_named(const Navigator& navigator, const std::string& name) {
  for (const std::size_t array : traced_block(navigator).touched_arrays()) {
    if (navigator.launch()->arrays[array].name == name) return array;
  }
  throw LessonError(fmt::format("block {} touches no array `{}`", navigator.selection().block, name));
}

void require_launch(const Recording& recording, std::uint32_t launch) {
  if (const std::size_t launches = recording.launches().size(); launch < 1 || launch > launches)
    throw LessonError(fmt::format("there is no launch {}: the run has {}", launch, launches));
}

void go_to(Navigator& navigator, const Place& place) {
  require_launch(navigator.recording(), place.launch);
  const View view = view_named(navigator.views(), place.view);
  navigator.apply(action::SelectLaunch{place.launch});
  if (place.shape) navigator.apply(action::SelectTrial{trial_with(navigator.recording(), place.launch, *place.shape)});
  const LaunchBegin& begin = navigator.launch()->begin;
  if (place.block && *place.block >= begin.grid.volume())
    throw LessonError(fmt::format("there is no block {}: the grid has {}", *place.block, begin.grid.volume()));
  if (place.thread && *place.thread >= begin.block.volume())
    throw LessonError(fmt::format("there is no thread {}: a block has {}", *place.thread, begin.block.volume()));

  if (place.block) navigator.apply(action::SelectBlock{*place.block});
  if (place.requests) navigator.apply(action::CompareRequests{});
  navigator.apply(action::Pose{view});
  if (view == View::Timeline) go_to_call(navigator, place);
  if (place.thread || !place.event.empty()) {
    const std::uint32_t thread = place.thread.value_or(navigator.selection().lane);
    navigator.apply(action::SelectThread{thread / kWarpSize, thread % kWarpSize});
  }
  if (!place.event.empty()) go_to_event(navigator, place);
  if (place.at) navigator.apply(action::Seek{*place.at * navigator.duration()});
  if (place.all_warps) navigator.apply(action::ToggleInterleaving{});
  if (place.cell) {
    select_cell(navigator, place.array, *place.cell);
  } else if (!place.array.empty()) {
    select_array(navigator, place.array);
  }
  if (!place.finding.empty()) open_finding(navigator, place);
  take_map_look(navigator, place);
}

Place place_at(const Navigator& navigator) {
  const Selection& selection = navigator.selection();
  Place place{.launch = selection.launch, .view = std::string(navigator.view().word())};
  if (selection.trial != 0) place.shape = navigator.launch()->begin.block;
  if (!navigator.has_shape()) return place;
  if (navigator.draws_finding()) {
    note_finding(navigator.findings(), place);
    return place;
  }
  place.block = selection.block;
  place.thread = selection.thread();
  place.requests = navigator.compares_requests();
  place.all_warps = navigator.interleaves();
  note_cursor(navigator, place);
  if (selection.element && std::ranges::count(navigator.block()->touched_arrays(), selection.element->array) > 0) {
    place.array = navigator.launch()->arrays[selection.element->array].name;
    place.cell = selection.element->cell;
  }
  return place;
}

}  // namespace wg::viz
