#include "app/cli/host_report.h"
#include "app/cli/report.h"
#include "core/analysis/costs/left_out.h"
#include "core/explain/findings.h"
#include "core/export/json_parts.h"
#include "core/export/speed_json.h"

namespace wg::app::cli {
namespace {

const char* outcome_name(Outcome outcome) {
  switch (outcome) {
    case Outcome::Exited:
      return "exited";
    case Outcome::Crashed:
      return "crashed";
    case Outcome::Cancelled:
      return "cancelled";
    default:
      return "could_not_run";
  }
}

const char* notice_name(NoticeKind kind) {
  if (kind == NoticeKind::Coverage) return "coverage";
  return kind == NoticeKind::Untouched ? "untouched" : kind == NoticeKind::Uncounted ? "uncounted" : "limited";
}

Json finding_json(const Recording& recording, const Finding& finding, const Json& threads) {
  return {{"kind", finding.kind.name()},
          {"severity", name_of(finding.severity)},
          {"file", file_json(recording, finding.file)},
          {"lines", finding.lines},
          {"threads", threads},
          {"message", finding.message}};
}

Json launch_json(SpeedModel& speeds, const Launch& launch) {
  const Recording& recording = speeds.recording();
  const std::shared_ptr<const Speed> speed = speeds.of(launch);
  const Kernel& kernel = recording.kernel_of(launch);
  const LaunchBegin& begin = launch.begin;
  const Counts none;
  const Counts& counts = launch.counts ? *launch.counts : none;

  Json lines = Json::array();
  for (const auto& [where, totals] : totals_by_line(kernel, counts)) {
    lines.push_back(
        {{"file", file_json(recording, where.file)}, {"line", where.line}, {"totals", totals_json(totals)}});
  }
  Json findings = Json::array();
  for (const Finding& finding : findings_of(speeds, launch)) {
    Json threads = Json::array();
    for (const Moment& moment : finding.moments) {
      threads.push_back({{"block", shape_json(begin.grid.position_of(moment.block()))},
                         {"thread", shape_json(begin.block.position_of(moment.thread()))},
                         {"line", kernel.sites[moment.site()].line}});
    }
    findings.push_back(finding_json(recording, finding, threads));
  }
  Json notices = Json::array();
  for (const Notice& notice : launch.notices) {
    notices.push_back({{"kind", notice_name(notice.kind)}, {"message", notice.text}});
  }
  Json json = {{"kernel", kernel.name},
               {"grid", shape_json(begin.grid)},
               {"block", shape_json(begin.block)},
               {"cluster", begin.cluster.volume() != 0 ? shape_json(begin.cluster) : Json()},
               {"registers", begin.registers},
               {"static_shared_bytes", begin.static_shared_bytes},
               {"dynamic_shared_bytes", begin.dynamic_shared_bytes},
               {"local_bytes", begin.local_bytes},
               {"time_us", launch.timing ? Json(launch.timing->median_us) : Json()},
               {"occupancy", occupancy_json(begin.occupancy.get())},
               {"counted", counts.complete},
               {"totals", totals_json(totals_of(kernel, counts))},
               {"at_least", leaves_traffic_out(launch)},
               {"traffic", speed ? detailed_traffic_json(recording, launch, *speed) : Json()},
               {"estimate", estimate_json(speed.get())},
               {"lines", lines},
               {"findings", findings},
               {"notices", notices}};
  if (!begin.guess.empty()) json["guess"] = begin.guess;
  return json;
}

Json program_json(const Recording& recording) {
  std::string out;
  std::string err;
  for (const Output& output : recording.output()) (output.stream == OutputStream::Stdout ? out : err) += output.bytes;
  const RunEnd end = recording.end().value_or(RunEnd{.outcome = Outcome::Crashed});
  // A recording that was cut off does not know how the program ended, and a refused program has no code of its own.
  const bool has_code = end.outcome == Outcome::Exited || (end.exit_code != 0 && end.outcome != Outcome::CouldNotRun);
  return {{"exit_code", has_code ? Json(end.exit_code) : Json()},
          {"stdout", out},
          {"stderr", err},
          {"outcome", outcome_name(end.outcome)},
          {"message", end.message}};
}

}  // namespace

std::string json_report(SpeedModel& speeds, const RunTimeline& timeline) {
  const Recording& recording = speeds.recording();
  Json diagnostics = Json::array();
  for (const Diagnostic& diagnostic : recording.diagnostics()) {
    diagnostics.push_back({{"severity", name_of(diagnostic.severity)},
                           {"file", diagnostic.file_name.empty() ? Json() : Json(diagnostic.file_name)},
                           {"line", diagnostic.line},
                           {"message", diagnostic.message}});
  }
  const std::optional<Device>& device = recording.device();
  const std::string& reason = recording.info().engine_reason;
  Json report = {{"engine", recording.info().engine},
                 {"engine_reason", reason.empty() ? Json() : Json(reason)},
                 {"device", device ? Json{{"name", device->name}, {"simulated", device->simulated}} : Json()},
                 {"program", program_json(recording)},
                 {"diagnostics", diagnostics},
                 {"unrecorded_launches", recording.end() ? recording.end()->unrecorded_launches : 0},
                 {"findings", Json::array()}};
  for (const Finding& finding : recording.findings())
    report["findings"].push_back(finding_json(recording, finding, Json::array()));
  add_host_json(report, recording, timeline);
  report["launches"] = Json::array();
  // A tree takes many times the memory of its text, so only one launch is a tree at a time.
  std::string text = json_text(report);
  const std::size_t list = text.rfind("[]") + 1;
  const std::string end = text.substr(list);
  text.resize(list);
  for (const Launch& launch : recording.launches())
    text.append(launch.begin.launch == 1 ? "\n" : ",\n").append(json_text(launch_json(speeds, launch))).pop_back();
  return std::move(text) + end;
}

}  // namespace wg::app::cli
