#include "core/speed/timeline/run_timeline.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/speed/timeline/work_estimate.h"

namespace wg {
namespace {

std::uint32_t number_of(const TimedCall& timed) { return timed.call->number; }

std::optional<GpuUnit> unit_of(const TimedCall& timed, bool is_measured) {
  const HostCallKind kind = timed.call->kind;
  if (kind == HostCallKind::CopyToDevice) return GpuUnit::CopyIn;
  if (kind == HostCallKind::CopyToHost) return GpuUnit::CopyOut;
  // Nothing tells how long a library would take.
  if (kind == HostCallKind::Library) return std::nullopt;
  // A graph's time is that of its nodes, where those have their own.
  if (kind == HostCallKind::Graph && !is_measured && timed.launch == nullptr) return std::nullopt;
  const bool is_refused = timed.launch != nullptr && kind == HostCallKind::Launch && !timed.launch->begin.occupancy &&
                          !timed.launch->findings.empty();
  return is_work(kind) && !is_refused ? std::optional(GpuUnit::Sms) : std::nullopt;
}

void list_calls(RunTimeline& timeline, const Recording& recording) {
  const auto add = [&](const HostCall& call) {
    // A graph is measured as a whole.
    if (timeline.is_measured && call.branch != 0) return;
    if (call.number != 0) timeline.calls.push_back({.call = &call});
    if (call.number == 0) timeline.left_out += call.calls;
  };
  for (std::uint32_t launch = 0; launch <= recording.launches().size(); ++launch)
    std::ranges::for_each(recording.host_calls_after(launch), add);
  std::ranges::for_each(recording.other_calls(), add);
  std::ranges::stable_sort(timeline.calls, {}, number_of);
  for (const Launch& launch : recording.launches()) {
    if (const auto index = timeline.index_of(launch.begin.call)) timeline.calls[*index].launch = &launch;
  }
  for (TimedCall& timed : timeline.calls) timed.unit = unit_of(timed, timeline.is_measured);
}

/// When the work that a call follows is over. What comes later has no time yet, and counts as over.
double ready_at(const RunTimeline& timeline, const HostCall& call, double earliest) {
  for (const std::uint32_t number : call.after) {
    if (const auto index = timeline.index_of(number)) earliest = std::max(earliest, timeline.calls[*index].stream.end);
  }
  return earliest;
}

void estimate_times(RunTimeline& timeline, const Recording& recording) {
  const Device device = recording.device().value_or(Device{});
  WorkEstimates estimates(recording);
  std::map<std::uint32_t, double> thread_times;
  // A thread's calls come after all that any thread has waited for.
  double waited_until = 0;
  std::array<double, 3> free_at{};
  for (TimedCall& timed : timeline.calls) {
    const HostCall& call = *timed.call;
    double& now = thread_times[call.host_thread];
    now = std::max(now, waited_until);
    timed.host = {now, now + call_ns(call)};
    double start = ready_at(timeline, call, timed.host.end);
    double length = 0;
    if (timed.unit) {
      const bool shares_engine = *timed.unit == GpuUnit::CopyOut && device.copy_engines == 1;
      double& free = free_at.at(static_cast<std::size_t>(shares_engine ? GpuUnit::CopyIn : *timed.unit));
      const bool leaves_room = timed.launch != nullptr && timed.launch->begin.grid.volume() < device.sm_count;
      length = estimates.ns_of(call, timed.launch);
      start = std::max(start, free);
      if (!leaves_room) free = start + length;
    }
    timed.stream = {start, start + length};
    // The host itself moves ordinary memory to where a copy engine can reach it.
    const bool is_staged = call.kind == HostCallKind::CopyToDevice && call.host_memory == HostMemory::Pageable;
    if (call.blocks_host || is_staged) timed.host.end = timed.stream.end;
    now = timed.host.end;
    if (call.blocks_host) waited_until = now;
  }
}

/// A copy was timed from when its stream was ready, and so with its wait for the engine.
void queue_copies(RunTimeline& timeline, GpuUnit unit) {
  std::vector<TimeSpan*> copies;
  for (TimedCall& timed : timeline.calls) {
    if (timed.unit == unit) copies.push_back(&timed.stream);
  }
  std::ranges::sort(copies, {}, &TimeSpan::end);
  for (std::size_t i = 1; i < copies.size(); ++i) copies[i]->start = std::max(copies[i]->start, copies[i - 1]->end);
}

void take_measured_times(RunTimeline& timeline, const Recording& recording) {
  double now = 0;
  for (TimedCall& timed : timeline.calls) {
    const auto found = recording.call_times().find(timed.call->number);
    const CallTime time = found != recording.call_times().end() ? found->second : CallTime();
    timed.host = {static_cast<double>(time.host_start_ns()), static_cast<double>(time.host_end_ns())};
    if (time.host_end_ns() == 0) timed.host = {now, now};
    now = timed.host.end;
    timed.stream = {static_cast<double>(time.start_ns()), static_cast<double>(time.end_ns())};
    if (time.end_ns() != 0) continue;
    timed.unit.reset();
    const double ready = ready_at(timeline, *timed.call, timed.host.end);
    timed.stream = {ready, ready};
  }
  queue_copies(timeline, GpuUnit::CopyIn);
  queue_copies(timeline, GpuUnit::CopyOut);
}

double length_of(std::span<const TimeSpan> spans) {
  double sum = 0;
  for (const TimeSpan span : spans) sum += span.length();
  return sum;
}

}  // namespace

std::optional<std::size_t> RunTimeline::index_of(std::uint32_t number) const {
  const auto found = std::ranges::lower_bound(calls, number, {}, number_of);
  if (found == calls.end() || number_of(*found) != number) return std::nullopt;
  return found - calls.begin();
}

std::vector<TimeSpan> RunTimeline::busy_spans(std::optional<GpuUnit> unit) const {
  std::vector<TimeSpan> all;
  for (const TimedCall& timed : calls) {
    if (timed.unit && timed.unit == unit.value_or(*timed.unit)) all.push_back(timed.stream);
  }
  std::ranges::sort(all, {}, &TimeSpan::start);
  std::vector<TimeSpan> joined;
  for (const TimeSpan span : all) {
    if (joined.empty() || span.start > joined.back().end) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  return joined;
}

RunTimeline timeline_of(const Recording& recording) {
  RunTimeline timeline{.is_measured = !recording.call_times().empty()};
  list_calls(timeline, recording);
  timeline.is_measured ? take_measured_times(timeline, recording) : estimate_times(timeline, recording);
  const std::vector<TimeSpan> busy = timeline.busy_spans();
  if (busy.empty()) return timeline;
  timeline.total = {busy.front().start, busy.back().end};
  timeline.busy_ns = length_of(busy);
  timeline.kernel_ns = length_of(timeline.busy_spans(GpuUnit::Sms));
  timeline.copy_ns = length_of(timeline.busy_spans(GpuUnit::CopyIn)) + length_of(timeline.busy_spans(GpuUnit::CopyOut));
  return timeline;
}

}  // namespace wg
