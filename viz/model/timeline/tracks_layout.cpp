#include "viz/model/timeline/tracks_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/explain/kernel_name.h"
#include "core/explain/timeline_words.h"
#include "core/explain/wording.h"
#include "viz/model/sizes.h"
#include "viz/model/timeline/call_axis.h"

namespace wg::viz {
namespace {

constexpr float kLaneNameWidth = 190;
constexpr float kUsualLaneHeight = 46;
constexpr float kLeastLaneHeight = 28;
constexpr float kMostLaneHeight = 72;
constexpr float kLeastBarWidth = 3;
constexpr float kLeastLabelledWidth = 24;
constexpr std::uint32_t kMostRangeDepth = 2;
constexpr std::size_t kMostThreadLanes = 4;
/// More would hide the bars, so then only those of the call at the cursor are drawn.
constexpr std::size_t kMostOrderArrows = 48;

bool is_in_stream(const HostCall& call) {
  return is_work(call.kind) || call.kind == HostCallKind::RecordEvent || call.kind == HostCallKind::StreamWaits ||
         call.kind == HostCallKind::HostFunction;
}

std::string unit_name(GpuUnit unit) {
  return unit == GpuUnit::Sms ? "SMs" : unit == GpuUnit::CopyIn ? "copy engine in" : "copy engine out";
}

class LanePlacer {
 public:
  LanePlacer(const TracksLayout::Subject& subject, TimeWindow window, Rect area)
      : subject_(subject), calls_(subject.timeline.calls), list_(subject.lanes), window_(window) {
    add_lanes(area);
  }

  TracksLayout place() {
    for (const TimeSpan fold : list_.time.folds()) {
      if (const Rect rect = rect_of(fold, layout_.tracks); !rect.empty())
        layout_.folds.push_back({rect, fold.length()});
    }
    add_ranges();
    for (std::size_t index = 0; index < calls_.size(); ++index) add_call(index);
    if (layout_.arrows.size() > kMostOrderArrows) layout_.arrows.clear();
    if (subject_.current) add_arrows(*subject_.current);
    add_missing_order();
    choose_scale();
    return std::move(layout_);
  }

 private:
  void add_lanes(Rect area) {
    const std::size_t fixed = list_.size() - list_.streams.size();
    const auto room = static_cast<std::size_t>(std::max(0.0F, area.h / kLeastLaneHeight));
    const std::size_t streams = std::min(list_.streams.size(), std::max(room, fixed + 1) - fixed);
    const float height = std::min(kMostLaneHeight, area.h / static_cast<float>(fixed + streams));
    layout_.tracks = {area.x + kLaneNameWidth, area.y, area.w - kLaneNameWidth,
                      height * static_cast<float>(fixed + streams)};
    const auto add = [&](std::string name, bool starts_group) {
      Rect row = area.cut_top(height);
      const Rect label = row.cut_left(kLaneNameWidth);
      layout_.lanes.push_back({std::move(name), label, row, starts_group});
      return layout_.lanes.size() - 1;
    };
    for (const std::uint32_t thread : list_.threads)
      add(list_.threads.size() == 1 ? "host"
                                    : fmt::format("host thread {}{}", thread, thread == kMostThreadLanes ? "+" : ""),
          false);
    first_range_lane_ = layout_.lanes.size();
    for (std::uint32_t depth = 0; depth < list_.range_depth; ++depth) add(depth == 0 ? "NVTX" : "", false);
    for (const auto& [key, name] : list_.streams) {
      const std::size_t number = stream_lanes_.size();
      const bool holds_rest = number + 1 == streams && streams < list_.streams.size();
      stream_lanes_[key] = number >= streams
                               ? layout_.lanes.size() - 1
                               : add(holds_rest ? counted(list_.streams.size() - number, "stream") : name, number == 0);
    }
    for (const GpuUnit unit : list_.units) unit_lanes_[unit] = add(unit_name(unit), unit == list_.units.front());
    drawn_until_.assign(layout_.lanes.size(), {});
  }

  [[nodiscard]] double x_of(double ns) const {
    const double share = list_.time.place_of(ns) / std::max(list_.time.length(), 1.0);
    return layout_.tracks.x +
           (layout_.tracks.w - kLeastBarWidth) * (share - window_.from) / (window_.to - window_.from);
  }

  /// Empty if it is out of sight.
  [[nodiscard]] Rect rect_of(TimeSpan span, Rect track) const {
    const double start = x_of(span.start);
    const double left = std::max<double>(start, track.x);
    const double right = std::min<double>(std::max(x_of(span.end), start + kLeastBarWidth), track.right());
    return {static_cast<float>(left), track.y, static_cast<float>(right - left), track.h};
  }

  [[nodiscard]] std::size_t host_lane(const HostCall& call) const {
    return std::min<std::size_t>(std::ranges::lower_bound(list_.threads, call.host_thread) - list_.threads.begin(),
                                 list_.threads.size() - 1);
  }

  [[nodiscard]] std::size_t own_lane(const HostCall& call) const {
    return is_in_stream(call) ? stream_lanes_.at({call.stream, call.branch}) : host_lane(call);
  }

  [[nodiscard]] std::string label_of(std::size_t index, CallBar::Look look) const {
    const TimedCall& timed = calls_[index];
    if (look == CallBar::Look::Range) return timed.call->label;
    if (look == CallBar::Look::Wait) return "waits";
    if (look != CallBar::Look::Work) return {};
    if (timed.launch != nullptr) return short_kernel_name(subject_.recording.kernel_of(*timed.launch).name);
    const std::optional<std::size_t> array = subject_.arrays.ends[index].device;
    const std::string name = array ? subject_.arrays.arrays[*array].name : "";
    if (timed.call->kind == HostCallKind::Graph) return "graph";
    if (timed.call->kind == HostCallKind::Fill) return "fill " + name;
    return timed.unit == GpuUnit::Sms ? name : name + (timed.unit == GpuUnit::CopyIn ? " to GPU" : " to host");
  }

  void add_bar(std::size_t lane, TimeSpan span, std::size_t index, CallBar::Look look) {
    const Rect rect = rect_of(span, layout_.lanes[lane].track.inset(0, size::kLine));
    if (rect.empty()) return;
    // A run may have a thousand bars to a pixel.
    float& until = drawn_until_[lane][look];
    const bool is_hidden = rect.w <= kLeastBarWidth && std::abs(rect.right() - until) < kLeastBarWidth / 2;
    if (is_hidden && index != subject_.current) return;
    until = rect.right();
    layout_.bars.push_back({rect, index, look, rect.w >= kLeastLabelledWidth ? label_of(index, look) : ""});
  }

  void add_ranges() {
    std::map<std::uint32_t, double> ends;
    for (const TimedCall& timed : calls_) {
      if (timed.call->kind == HostCallKind::EndRange && !timed.call->after.empty())
        ends[timed.call->after.front()] = timed.host.end;
    }
    std::vector<double> open_until(list_.range_depth, -1);
    for (std::size_t index = 0; index < calls_.size() && !open_until.empty(); ++index) {
      if (calls_[index].call->kind != HostCallKind::BeginRange) continue;
      const auto end = ends.find(calls_[index].call->number);
      const TimeSpan span{calls_[index].host.start, end != ends.end() ? end->second : calls_.back().host.end};
      const auto lane = std::ranges::find_if(open_until, [&](double until) { return until <= span.start; });
      if (lane == open_until.end()) continue;
      *lane = span.end;
      add_bar(first_range_lane_ + (lane - open_until.begin()), span, index, CallBar::Look::Range);
    }
  }

  void add_call(std::size_t index) {
    using Look = CallBar::Look;
    const TimedCall& timed = calls_[index];
    const HostCall& call = *timed.call;
    if (call.kind == HostCallKind::BeginRange || call.kind == HostCallKind::EndRange) return;
    const bool waits = call.blocks_host && (timed.unit || !call.after.empty());
    if (call.branch == 0)
      add_bar(host_lane(call), timed.host, index,
              is_trouble(call.kind) ? Look::Trouble
              : waits               ? Look::Wait
                                    : Look::Call);
    if (!is_in_stream(call)) return;
    add_bar(own_lane(call), timed.stream, index, timed.unit ? Look::Work : Look::Event);
    if (timed.unit && unit_lanes_.contains(*timed.unit))
      add_bar(unit_lanes_.at(*timed.unit), timed.stream, index, Look::Work);
    if ((call.kind == HostCallKind::StreamWaits || call.branch != 0) && index != subject_.current &&
        layout_.arrows.size() <= kMostOrderArrows) {
      add_arrows(index);
    }
  }

  /// From the end of the one to the start of the other, or to where the host goes on.
  [[nodiscard]] std::optional<OrderArrow> arrow_between(std::size_t first, std::size_t second) const {
    const TimedCall& later = calls_[second];
    const double until = is_in_stream(*later.call) ? later.stream.start
                         : later.call->blocks_host ? later.host.end
                                                   : later.host.start;
    const double from = x_of(calls_[first].stream.end);
    const double to = x_of(until);
    if (std::min(from, to) < layout_.tracks.x || std::max(from, to) > layout_.tracks.right()) return std::nullopt;
    const Rect start = layout_.lanes[own_lane(*calls_[first].call)].track;
    const Rect end = layout_.lanes[own_lane(*later.call)].track;
    return OrderArrow{{static_cast<float>(from), start.center().y}, {static_cast<float>(to), end.center().y}};
  }

  void add_arrows(std::size_t index) {
    for (const std::uint32_t number : calls_[index].call->after) {
      const std::optional<std::size_t> first = subject_.timeline.index_of(number);
      if (!first || own_lane(*calls_[*first].call) == own_lane(*calls_[index].call)) continue;
      if (const std::optional<OrderArrow> arrow = arrow_between(*first, index)) layout_.arrows.push_back(*arrow);
    }
  }

  void add_missing_order() {
    for (const Finding& finding : subject_.recording.findings()) {
      if (finding.kind != FindingKind::StreamRace || finding.calls.size() != 2) continue;
      const std::optional<std::size_t> first = subject_.timeline.index_of(finding.calls[0]);
      const std::optional<std::size_t> second = subject_.timeline.index_of(finding.calls[1]);
      if (const auto arrow = first && second ? arrow_between(*first, *second) : std::nullopt)
        layout_.missing.push_back(*arrow);
    }
  }

  void choose_scale() {
    const double ns_in_sight = list_.time.length() * (window_.to - window_.from);
    if (ns_in_sight <= 0) return;
    const double power = std::pow(10.0, std::floor(std::log10(ns_in_sight / 6)));
    const double factor = ns_in_sight / 6 / power;
    layout_.scale_ns = power * (factor >= 5 ? 5 : factor >= 2 ? 2 : 1);
    layout_.scale_width = static_cast<float>(layout_.tracks.w * layout_.scale_ns / ns_in_sight);
  }

  const TracksLayout::Subject& subject_;
  const std::vector<TimedCall>& calls_;
  const LaneList& list_;
  TimeWindow window_;
  TracksLayout layout_;
  std::size_t first_range_lane_ = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> stream_lanes_;
  std::map<GpuUnit, std::size_t> unit_lanes_;
  /// By lane: where the latest bar of each look ends.
  std::vector<std::map<CallBar::Look, float>> drawn_until_;
};

}  // namespace

LaneList::LaneList(const RunTimeline& timeline) : time(timeline) {
  std::set<std::uint32_t> all_threads;
  std::set<GpuUnit> all_units;
  std::uint32_t depth = 0;
  for (const TimedCall& timed : timeline.calls) {
    const HostCall& call = *timed.call;
    all_threads.insert(std::min<std::uint32_t>(call.host_thread, kMostThreadLanes));
    if (timed.unit) all_units.insert(*timed.unit);
    if (is_in_stream(call) && !streams.contains({call.stream, call.branch}))
      streams[{call.stream, call.branch}] = stream_name(call);
    if (call.kind == HostCallKind::BeginRange) range_depth = std::clamp(++depth, range_depth, kMostRangeDepth);
    if (call.kind == HostCallKind::EndRange && depth > 0) --depth;
  }
  threads.assign(all_threads.begin(), all_threads.end());
  units.assign(all_units.begin(), all_units.end());
}

void TimeWindow::follow(const Mouse& mouse, Rect tracks) {
  constexpr double kLeastShare = 1e-7;
  constexpr double kShareOfANotch = 0.8;
  const Pointer pointer = mouse.over(tracks);
  const double across = fraction(pointer.position.x - tracks.x, tracks.w);
  const double under = std::lerp(from, to, across);
  if (!pointer.dragging) held_.reset();
  if (pointer.grabbed) held_ = under;
  if (!pointer.hovered && !held_) return;
  const double share =
      std::clamp((to - from) * std::pow(kShareOfANotch, pointer.wheel) / mouse.pinch, kLeastShare, 1.0);
  from = std::clamp(held_.value_or(under) - across * share, 0.0, 1 - share);
  to = from + share;
}

float TracksLayout::wanted_height(const LaneList& lanes) { return kUsualLaneHeight * static_cast<float>(lanes.size()); }

TracksLayout TracksLayout::of(const Subject& subject, TimeWindow window, Rect area) {
  return LanePlacer(subject, window, area).place();
}

Response respond(const TracksLayout& layout, const TracksLayout::Subject& subject, const Mouse& mouse) {
  for (const CallBar& bar : std::views::reverse(layout.bars)) {
    const Pointer pointer = mouse.over(bar.rect.inset(-size::kHair, 0));
    if (!pointer.hovered) continue;
    const TimedCall& timed = subject.timeline.calls[bar.index];
    Response response{call_sentence(subject.recording, subject.timeline, subject.arrays, bar.index)};
    if (timed.unit || bar.look == CallBar::Look::Wait) {
      const TimeSpan span = bar.look == CallBar::Look::Work ? timed.stream : timed.host;
      response.tooltip +=
          fmt::format("\n{} {}, {}", bar.look == CallBar::Look::Work ? "It takes" : "The host is in the call for",
                      duration_text(span.length()), time_source(subject.timeline));
    }
    if (timed.launch != nullptr) response.tooltip += "\nDouble-click for its Map";
    if (pointer.clicked && timed.launch != nullptr)
      response.actions.emplace_back(action::SelectLaunch{timed.launch->begin.launch});
    if (pointer.clicked) response.actions.emplace_back(action::Seek{time_after(bar.index)});
    if (pointer.double_clicked && timed.launch != nullptr) response.actions.emplace_back(action::Show{View::Map});
    return response;
  }
  for (const TracksLayout::Fold& fold : layout.folds) {
    if (mouse.over(fold.rect).hovered)
      return {fmt::format("The GPU is idle for {}, which is drawn short", duration_text(fold.ns))};
  }
  return {};
}

}  // namespace wg::viz
