#include "core/explain/timeline_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

/// Less is not worth a headline.
constexpr double kLeastOverlapShare = 0.15;
constexpr double kLeastRatio = 1.5;
constexpr double kLeastIdleShare = 0.9;
/// A shorter run is a blackboard example, in which nothing is worth saving.
constexpr double kLeastWastefulNs = 500'000;

std::string waiting_deed(const RunTimeline& timeline, const HostCall& call) {
  if (call.after.empty()) return "has nothing to wait for";
  const std::optional<std::size_t> awaited = timeline.index_of(call.after.back());
  if (call.after.size() > 1 || !awaited || call.function == "cudaDeviceSynchronize") return "waits for the GPU";
  const HostCall& last = *timeline.calls[*awaited].call;
  if (last.kind == HostCallKind::RecordEvent && !last.label.empty()) return "waits for the event " + last.label;
  return fmt::format("waits for {}{}", last.stream == 0 ? "the " : "", stream_name(last));
}

std::string call_deed(const Recording& recording, const RunTimeline& timeline, const CallArrays& arrays,
                      std::size_t index) {
  const TimedCall& timed = timeline.calls[index];
  const HostCall& call = *timed.call;
  const auto name = [&](std::optional<std::size_t> array) { return array ? arrays.arrays[*array].name : "an array"; };
  const std::string device = name(arrays.ends[index].device);
  const std::string other = name(arrays.ends[index].other);
  const std::string size = bytes_text(call.bytes);
  const std::string event = call.label.empty() ? "an event" : "the event " + call.label;
  const std::string in_stream = call.stream == 0 && call.branch == 0 ? "" : ", in " + stream_name(call);
  switch (call.kind) {
    case HostCallKind::Allocate:
      return fmt::format("gives {} {} of {} memory", device, size,
                         call.host_memory == HostMemory::Managed ? "managed" : "device");
    case HostCallKind::AllocateOnHost:
      return fmt::format("gives {} {} of pinned host memory", other, size);
    case HostCallKind::Free:
      return "frees " + device;
    case HostCallKind::FreeOnHost:
      return "frees " + other;
    case HostCallKind::CopyToDevice:
      return fmt::format("copies {} from {} to {} on the GPU{}", size, other, device, in_stream);
    case HostCallKind::CopyToHost:
      return fmt::format("copies {} from {} back to {} on the host{}", size, device, other, in_stream);
    case HostCallKind::CopyOnDevice:
      return fmt::format("copies {} from {} to {} within the GPU{}", size, other, device, in_stream);
    case HostCallKind::Fill:
      return fmt::format("fills {} of {}{}", size, device, in_stream);
    case HostCallKind::Launch:
      return fmt::format(
          "launches {}{}",
          timed.launch != nullptr ? short_kernel_name(recording.kernel_of(*timed.launch).name) : "a kernel", in_stream);
    case HostCallKind::Graph:
      return "launches a graph" + in_stream;
    case HostCallKind::HostFunction:
      return "queues a host function" + in_stream;
    case HostCallKind::RecordEvent:
      return "records " + event + in_stream;
    case HostCallKind::StreamWaits:
      return fmt::format("makes {}{} wait for {}", call.stream == 0 ? "the " : "", stream_name(call), event);
    case HostCallKind::HostWaits:
      return waiting_deed(timeline, call);
    case HostCallKind::BeginRange:
      return fmt::format("begins the range \"{}\"", call.label);
    case HostCallKind::EndRange:
      return "ends a range";
    case HostCallKind::Failed:
      return "fails: " + call.label;
    case HostCallKind::Library:
      return fmt::format("{}works out {}{}: library work, which is neither counted nor timed",
                         call.branch != 0 ? "has " + call.function + ", which " : "",
                         call.base != 0 ? size + " of " + device : "a result", in_stream);
    case HostCallKind::HostCode:
      break;
  }
  return call.label;
}

}  // namespace

Headline time_headline(const RunTimeline& timeline) {
  if (timeline.busy_ns <= 0) return {timeline.calls.empty() ? "" : "The GPU has been given no work"};
  const char* about = timeline.is_measured ? "" : "about ";
  const double serial = timeline.copy_ns + timeline.kernel_ns;
  if (timeline.overlap_ns() >= kLeastOverlapShare * serial) {
    return {fmt::format("Copies and kernels overlap: {}{} of work take {}", about, duration_text(serial),
                        duration_text(timeline.busy_ns)),
            Tone::Good};
  }
  const auto launches = std::ranges::count_if(timeline.calls, [](const TimedCall& timed) {
    return timed.unit && (timed.call->kind == HostCallKind::Launch || timed.call->kind == HostCallKind::Graph);
  });
  if (launches == 0)
    return {fmt::format("Copies and fills take {}{}, and no kernel has run", about, duration_text(serial))};
  const Tone waste = timeline.total.length() < kLeastWastefulNs ? Tone::Neutral : Tone::Waste;
  const char* kernels = launches == 1 ? "kernel" : "kernels";
  const char* take = launches == 1 ? "takes" : "take";
  if (timeline.kernel_ns > 0 && timeline.copy_ns >= kLeastRatio * timeline.kernel_ns) {
    return {fmt::format("Copies take {}{} times as long as the {}", about,
                        short_number(timeline.copy_ns / timeline.kernel_ns), kernels),
            waste};
  }
  if (timeline.busy_ns < (1 - kLeastIdleShare) * timeline.total.length()) {
    return {fmt::format("The GPU works for only {}{} of {}, and waits for the host", about,
                        duration_text(timeline.busy_ns), duration_text(timeline.total.length())),
            waste};
  }
  if (timeline.copy_ns <= 0)
    return {
        fmt::format("The {} {} {}{}, and nothing is copied", kernels, take, about, duration_text(timeline.kernel_ns))};
  if (timeline.kernel_ns < kLeastRatio * timeline.copy_ns)
    return {fmt::format("Copies take about as long as the {}", kernels)};
  return {fmt::format("The {} {} {}{} times as long as the copies", kernels, take, about,
                      short_number(timeline.kernel_ns / timeline.copy_ns))};
}

const char* time_source(const RunTimeline& timeline) { return timeline.is_measured ? "measured" : "estimated"; }

std::string stream_name(const HostCall& call) {
  if (call.branch != 0) return fmt::format("graph branch {}", call.branch);
  return call.stream == 0 ? "default stream" : fmt::format("stream {}", call.stream);
}

std::string call_sentence(const Recording& recording, const RunTimeline& timeline, const CallArrays& arrays,
                          std::size_t index) {
  const HostCall& call = *timeline.calls[index].call;
  const std::string who = call.branch != 0 ? "the graph" : call.function.starts_with("cu") ? call.function : "the host";
  return fmt::format("{}: {} {}", call.file < 0 ? "In a library" : fmt::format("Line {}", call.line), who,
                     call_deed(recording, timeline, arrays, index));
}

}  // namespace wg
