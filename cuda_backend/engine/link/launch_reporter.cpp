#include "cuda_backend/engine/link/launch_reporter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "cuda_backend/engine/findings/fault_findings.h"

#include "core/trace/trace_bytes.h"

namespace wg::engine {
namespace {

/// A trial gets this long, plus so many times what the program's own launch took to count.
constexpr double kTrialSeconds = 2;
constexpr double kTrialSlowdown = 40;

}  // namespace

LaunchReporter LaunchReporter::for_trial(std::uint32_t trial, bool detailed) const {
  LaunchReporter reporter(*client_, *settings_, *budget_, trial);
  reporter.limit_trial(summary_.counted_ms);
  reporter.is_detailed_ = detailed;
  return reporter;
}

void LaunchReporter::limit_trial(double own_ms) {
  const double limit = kTrialSeconds + std::round(kTrialSlowdown * own_ms / 1000);
  const double most = settings_->timeout_seconds;
  timeout_seconds_ = most > 0 ? std::min(most, limit) : limit;
}

void LaunchReporter::summarise(const Finding& finding) {
  if (finding.severity == Severity::Error && summary_.first_error.empty()) summary_.first_error = finding.message;
}

void LaunchReporter::summarise(const Counts& counts) {
  summary_.counted_ms = counts.elapsed_ms;
  summary_.is_complete = counts.complete;
  for (const SiteCount& count : counts.sites) summary_.most_lanes = std::max(summary_.most_lanes, count.tally.lanes);
}

void LaunchReporter::spend(std::uint64_t bytes) {
  if (!is_trial()) budget_->spend(bytes);
}

void LaunchReporter::notice(NoticeKind kind, std::string text) { send(Notice{.kind = kind, .text = std::move(text)}); }

void LaunchReporter::announce(const char* activity, float fraction, std::string_view detail) {
  if (is_detached_) return;
  const std::string subject = is_trial() ? "another shape" : fmt::format("launch {}", launch_);
  client_->send(Progress{.text = fmt::format("{} {}{}", activity, subject, detail), .fraction = fraction});
}

void LaunchReporter::report_error(const Kernel* kernel, FindingKind kind, std::string message) {
  send(error_finding(std::move(kind), kernel != nullptr ? kernel->file : -1, kernel != nullptr ? kernel->line : 0,
                     std::move(message)));
}

void LaunchReporter::send_arrays(const LaunchArrays& arrays) {
  if (std::exchange(arrays_sent_, arrays.revision()) != arrays.revision()) send(Arrays{.arrays = arrays.list()});
}

void LaunchReporter::send_footprints(Footprints footprints) {
  for (const Footprint& footprint : footprints.arrays) spend(2 * std::span(footprint.loads).size_bytes());
  send(std::move(footprints));
}

void LaunchReporter::send_schedule(Schedule schedule, Dim3 grid) {
  spend(std::span(schedule.sm).size_bytes() + 2 * std::span(schedule.start_ns).size_bytes());
  const std::size_t blocks = schedule.sm.size();
  send(std::move(schedule));
  if (blocks < grid.volume()) {
    notice(NoticeKind::Limited, fmt::format("The schedule covers the first {} blocks only.", blocks));
  }
}

void LaunchReporter::send_trace(BlockTrace trace) {
  spend(bytes_of(trace));
  for (const WarpTrace& warp : trace.warps) {
    if (!warp.capped || warp.events.size() < kTraceCap || std::exchange(has_capped_trace_, true)) continue;
    notice(NoticeKind::Limited,
           fmt::format("Traces keep the first {} events of each warp. The counts cover all.", kTraceCap));
  }
  has_sent_trace_ = true;
  trace.launch = launch_;
  Event event = std::move(trace);
  client_->send(event);
  if (keeps_values()) traces_.push_back(std::get<BlockTrace>(std::move(event)));
}

void LaunchReporter::end() {
  has_ended_ = true;
  if (is_detached_) return;
  client_->send(Progress{});
  send(LaunchEnd{});
}

void LaunchReporter::detach() {
  end();
  has_ended_ = false;
  is_detached_ = true;
  timeout_seconds_ = 0;
}

}  // namespace wg::engine
