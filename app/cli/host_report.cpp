#include "app/cli/host_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "app/cli/report.h"
#include "core/explain/timeline_words.h"
#include "core/explain/wording.h"

namespace wg::app::cli {
namespace {

/// The copies of one line in one direction, between the same arrays.
struct CopyGroup {
  const HostCall* first = nullptr;
  std::string from;
  std::string to;
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  double ns = 0;
};

std::vector<CopyGroup> group_copies(const RunTimeline& timeline) {
  const CallArrays arrays = call_arrays_of(timeline);
  const auto name = [&](std::optional<std::size_t> array) { return array ? arrays.arrays[*array].name : "an array"; };
  std::vector<CopyGroup> groups;
  std::map<std::tuple<std::int32_t, std::uint32_t, HostCallKind, std::string, std::string>, std::size_t> places;
  for (std::size_t index = 0; index < timeline.calls.size(); ++index) {
    const HostCall& call = *timeline.calls[index].call;
    if (!is_copy(call.kind)) continue;
    std::string from = name(arrays.ends[index].other);
    std::string to = name(arrays.ends[index].device);
    if (call.kind == HostCallKind::CopyToHost) std::swap(from, to);
    const auto [place, is_new] = places.try_emplace({call.file, call.line, call.kind, from, to}, groups.size());
    if (is_new) groups.push_back({&call, std::move(from), std::move(to)});
    CopyGroup& group = groups[place->second];
    ++group.calls;
    group.bytes += call.bytes;
    group.ns += timeline.calls[index].stream.length();
  }
  return groups;
}

const char* direction_of(const HostCall& copy) {
  if (copy.kind == HostCallKind::CopyOnDevice) return "on_device";
  return copy.kind == HostCallKind::CopyToDevice ? "to_device" : "to_host";
}

const char* host_memory_name(const HostCall& copy) {
  if (copy.host_memory == HostMemory::Managed) return "managed";
  return copy.host_memory == HostMemory::Pinned ? "pinned" : "pageable";
}

/// A file with no `main` has no host code of its own.
bool has_own_host_code(const Recording& recording, const RunTimeline& timeline) {
  return !timeline.calls.empty() &&
         (recording.launches().empty() ||
          std::ranges::any_of(timeline.calls, [](const TimedCall& timed) { return timed.call->file >= 0; }));
}

std::string copy_line(const Recording& recording, const CopyGroup& group) {
  const HostCall& call = *group.first;
  const char* where = call.kind == HostCallKind::CopyOnDevice   ? "on the GPU"
                      : call.kind == HostCallKind::CopyToDevice ? "to the GPU"
                                                                : "to the host";
  return fmt::format("{}{} {}: {} to {}, {}{}, {}\n",
                     call.file < 0 ? "(library code): " : place(file_name(recording, call.file), call.line),
                     counted(group.calls, "copy"), where, group.from, group.to, bytes_text(group.bytes),
                     call.kind == HostCallKind::CopyOnDevice ? "" : fmt::format(", {}", host_memory_name(call)),
                     in_ascii(duration_text(group.ns)));
}

/// How often each line has called each function.
std::map<std::tuple<std::int32_t, std::uint32_t, std::string>, std::uint64_t> library_calls(
    const RunTimeline& timeline) {
  std::map<std::tuple<std::int32_t, std::uint32_t, std::string>, std::uint64_t> calls;
  for (const TimedCall& timed : timeline.calls) {
    if (timed.call->kind == HostCallKind::Library) ++calls[{timed.call->file, timed.call->line, timed.call->function}];
  }
  return calls;
}

std::string library_text(const Recording& recording, const RunTimeline& timeline) {
  std::string text;
  for (const auto& [where, calls] : library_calls(timeline)) {
    const auto& [file, line, function] = where;
    text += fmt::format("{}{} of {}\n", file < 0 ? "(library code): " : place(file_name(recording, file), line),
                        counted(calls, "call"), function);
  }
  return text.empty() ? text : "library work, which is neither counted nor timed\n" + text;
}

}  // namespace

std::string host_text(const Recording& recording, const RunTimeline& timeline) {
  constexpr std::size_t kMaxLines = 40;
  const std::vector<CopyGroup> groups = group_copies(timeline);
  std::string text;
  if (!groups.empty() && has_own_host_code(recording, timeline)) {
    text += fmt::format("copies, with {} times\n  {}\n", time_source(timeline), in_ascii(time_headline(timeline).text));
    for (std::size_t i = 0; i < std::min(groups.size(), kMaxLines); ++i) text += copy_line(recording, groups[i]);
    if (groups.size() > kMaxLines)
      text += fmt::format("  and {} more; --json lists each\n", grouped(groups.size() - kMaxLines));
    if (timeline.left_out > 0)
      text += fmt::format("  note: {} not listed.\n", counted(timeline.left_out, "further call"));
  }
  if (const std::string library = library_text(recording, timeline); !library.empty())
    text += (text.empty() ? "" : "\n") + library;
  if (!text.empty() && !recording.findings().empty()) text += "\n";
  for (const Finding& finding : recording.findings()) text += finding_line(recording, finding);
  return text;
}

void add_host_json(Json& report, const Recording& recording, const RunTimeline& timeline) {
  report["copies"] = Json::array();
  report["library_calls"] = Json::array();
  for (const auto& [where, calls] : library_calls(timeline)) {
    const auto& [file, line, function] = where;
    report["library_calls"].push_back(
        {{"file", file_json(recording, file)}, {"line", line}, {"function", function}, {"calls", calls}});
  }
  report["timeline"] = nullptr;
  if (!has_own_host_code(recording, timeline)) return;
  for (const CopyGroup& group : group_copies(timeline)) {
    const HostCall& call = *group.first;
    report["copies"].push_back(
        {{"file", file_json(recording, call.file)},
         {"line", call.line},
         {"direction", direction_of(call)},
         {"from", group.from},
         {"to", group.to},
         {"host_memory", call.kind == HostCallKind::CopyOnDevice ? Json() : Json(host_memory_name(call))},
         {"calls", group.calls},
         {"bytes", group.bytes},
         {"time_us", group.ns / 1000}});
  }
  report["timeline"] = {{"source", time_source(timeline)},
                        {"headline", time_headline(timeline).text},
                        {"total_us", timeline.total.length() / 1000},
                        {"copy_us", timeline.copy_ns / 1000},
                        {"kernel_us", timeline.kernel_ns / 1000},
                        {"overlap_us", std::max(0.0, timeline.overlap_ns()) / 1000},
                        {"unlisted_calls", timeline.left_out}};
}

}  // namespace wg::app::cli
