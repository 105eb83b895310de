#include "app/cli/unattended.h"

#include <fmt/format.h>

#include "app/cli/report.h"
#include "app/session/interrupts.h"
#include "app/session/output_cap.h"
#include "app/session/runner.h"
#include "core/trace/codec.h"
#include "core/trace/trace_bytes.h"

namespace wg::app::cli {
namespace {

/// Advice and estimates read traces and footprints, so a run with no launch of interest keeps this much of them.
constexpr std::int64_t kAdviceTraceBytes = std::int64_t{256} << 20;

/// Takes what a trace needs from `room`.
bool is_unwanted_detail(const Event& event, std::uint32_t detailed_launch, std::int64_t& room) {
  const auto is_far = [&](std::int64_t launch) {
    return detailed_launch == 0 || std::abs(launch - detailed_launch) > 1;
  };
  const auto is_kept_trial = [&](std::uint32_t launch) {
    return launch >= kFirstTrial && detailed_launch != kNoLaunch;
  };
  if (const auto* trace = std::get_if<BlockTrace>(&event)) {
    if (detailed_launch != 0) return is_far(trace->launch) && !is_kept_trial(trace->launch);
    room -= static_cast<std::int64_t>(bytes_of(*trace));
    return room < 0;
  }
  if (std::holds_alternative<Cells>(event) || std::holds_alternative<Steps>(event))
    return detailed_launch == 0 || detailed_launch == kNoLaunch;
  if (const auto* schedule = std::get_if<Schedule>(&event)) return is_far(schedule->launch);
  if (const auto* footprints = std::get_if<Footprints>(&event)) {
    if (detailed_launch != 0) return is_far(footprints->launch) && !is_kept_trial(footprints->launch);
    for (const Footprint& array : footprints->arrays)
      room -= static_cast<std::int64_t>((array.loads.size() + array.stores.size()) * sizeof(std::uint64_t));
    return room < 0;
  }
  return false;
}

}  // namespace

Recording run_unattended(const SessionOptions& options, std::uint32_t detailed_launch, std::ostream& program_out,
                         std::ostream& err, const StopAnswer& answer, build::BuildFacts* facts) {
  const Interrupts interrupts;
  SessionOptions passing = options;
  passing.passes_all_output = true;
  const std::unique_ptr<Session> session = open_session(std::move(passing));
  const std::stop_callback on_interrupt(interrupts.token(), [&session] { session->send(Cancel{}); });

  Recording recording;
  OutputCap cap;
  std::int64_t trace_room = kAdviceTraceBytes;
  try {
    while (!recording.end()) {
      session->wait();
      for (Event& event : session->take_events()) {
        if (const auto* info = std::get_if<RunInfo>(&event);
            info && !info->engine_reason.empty() && session->is_live()) {
          err << "warpglass: " << info->engine_reason << " Using the CPU engine.\n";
        }
        if (const auto* progress = std::get_if<Progress>(&event); progress && progress->activity == Activity::Waiting)
          err << "warpglass: " << progress->text << '\n';
        if (const auto* diagnostic = std::get_if<Diagnostic>(&event)) err << diagnostic_line(*diagnostic);
        if (const auto* output = std::get_if<Output>(&event); output != nullptr && session->is_live()) {
          (output->stream == OutputStream::Stdout ? program_out : err) << output->bytes << std::flush;
          for (Output& kept : cap.keep(*output)) recording.apply(std::move(kept));
          continue;
        }
        const bool is_stop = std::holds_alternative<Stopped>(event);
        if (detailed_launch == kEveryLaunch || !is_unwanted_detail(event, detailed_launch, trace_room))
          recording.apply(std::move(event));
        if (is_stop && session->is_live() && answer) answer(recording, *session);
      }
    }
  } catch (const MalformedData& error) {
    const std::string subject =
        session->is_live() ? "The record of the run" : options.inputs.front().filename().string();
    recording.apply(
        RunEnd{.outcome = Outcome::CouldNotRun, .message = fmt::format("{} is damaged: {}.", subject, error.what())});
  }
  if (facts != nullptr) *facts = session->build_facts();
  return recording;
}

}  // namespace wg::app::cli
