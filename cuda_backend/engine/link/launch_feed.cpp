#include "cuda_backend/engine/link/launch_feed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cuda_backend/engine/findings/fault_findings.h"

namespace wg::engine {
namespace {

constexpr std::size_t kMaxUnusualBlocks = 9;
/// A trial gets this long, plus so many times what the program's own launch took to count.
constexpr double kTrialSeconds = 2;
constexpr double kTrialSlowdown = 40;

}  // namespace

std::vector<std::uint64_t> unusual_blocks(const BarrierPatterns& patterns) {
  std::vector<BarrierPattern> ranked;
  ranked.reserve(patterns.size());
  for (const auto& [signature, pattern] : patterns) ranked.push_back(pattern);
  std::ranges::sort(ranked);
  std::vector<std::uint64_t> unusual;
  for (std::size_t i = 0; i + 1 < ranked.size(); ++i) unusual.push_back(ranked[i].first_block);
  return unusual;
}

LaunchFeed LaunchFeed::for_trial(std::uint32_t trial, bool detailed) const {
  LaunchFeed feed(*client_, *settings_, *budget_, trial);
  feed.limit_trial(summary_.counted_ms);
  feed.is_detailed_ = detailed;
  return feed;
}

void LaunchFeed::limit_trial(double own_ms) {
  const double limit = kTrialSeconds + std::round(kTrialSlowdown * own_ms / 1000);
  const double most = settings_->timeout_seconds;
  timeout_seconds_ = most > 0 ? std::min(most, limit) : limit;
}

void LaunchFeed::summarise(const Finding& finding) {
  if (finding.severity == Severity::Error && summary_.first_error.empty()) summary_.first_error = finding.message;
}

void LaunchFeed::summarise(const Counts& counts) {
  summary_.counted_ms = counts.elapsed_ms;
  for (const SiteCount& count : counts.sites) summary_.most_lanes = std::max(summary_.most_lanes, count.tally.lanes);
}

void LaunchFeed::spend(std::uint64_t bytes) {
  if (!is_trial()) budget_->spend(bytes);
}

void LaunchFeed::notice(NoticeKind kind, std::string text) { send(Notice{.kind = kind, .text = std::move(text)}); }

void LaunchFeed::announce(const char* activity, float fraction, std::string_view detail) {
  if (is_detached_) return;
  const std::string subject = is_trial() ? "another shape" : fmt::format("launch {}", launch_);
  client_->send(Progress{.text = fmt::format("{} {}{}", activity, subject, detail), .fraction = fraction});
}

void LaunchFeed::report_error(const Kernel* kernel, FindingKind kind, std::string message) {
  send(error_finding(std::move(kind), kernel != nullptr ? kernel->file : -1, kernel != nullptr ? kernel->line : 0,
                     std::move(message)));
}

void LaunchFeed::send_arrays(const LaunchArrays& arrays) {
  if (arrays_sent_ == arrays.list().size()) return;
  arrays_sent_ = arrays.list().size();
  send(Arrays{.arrays = arrays.list()});
}

void LaunchFeed::send_footprints(Footprints footprints) {
  for (const Footprint& footprint : footprints.arrays) spend(2 * std::span(footprint.loads).size_bytes());
  send(std::move(footprints));
}

void LaunchFeed::send_schedule(Schedule schedule, Dim3 grid) {
  spend(std::span(schedule.sm).size_bytes() + 2 * std::span(schedule.start_ns).size_bytes());
  const std::size_t blocks = schedule.sm.size();
  send(std::move(schedule));
  if (blocks < grid.volume()) {
    notice(NoticeKind::Limited, fmt::format("The schedule covers the first {} blocks only.", blocks));
  }
}

void LaunchFeed::send_trace(BlockTrace trace) {
  for (const WarpTrace& warp : trace.warps) {
    spend(std::span(warp.events).size_bytes() + std::span(warp.addresses).size_bytes() +
          std::span(warp.values).size_bytes());
    if (!warp.capped || warp.events.size() < kTraceCap || std::exchange(has_capped_trace_, true)) continue;
    notice(NoticeKind::Limited,
           fmt::format("Traces keep the first {} events of each warp. The counts cover all.", kTraceCap));
  }
  send(std::move(trace));
}

std::vector<std::uint64_t> LaunchFeed::blocks_to_trace(Dim3 grid, std::uint32_t earlier_launches, bool has_faults,
                                                       std::span<const std::uint64_t> unusual) const {
  std::vector<std::uint64_t> blocks;
  if (!has_room()) return blocks;
  if (is_trial()) {
    blocks = {0};
    if (has_faults && unusual.front() != 0) blocks.push_back(unusual.front());
    return blocks;
  }
  for (const Dim3 wanted : settings_->trace_blocks) {
    if (wanted.x < grid.x && wanted.y < grid.y && wanted.z < grid.z) blocks.push_back(grid.index_of(wanted));
  }
  if (!only_traces() && (earlier_launches < kCheckedLaunchesPerKernel || has_faults)) {
    blocks.insert(blocks.end(), {0, grid.index_of({grid.x / 2, grid.y / 2, grid.z / 2}), grid.volume() - 1});
    blocks.insert(blocks.end(), unusual.begin(), unusual.begin() + std::min(unusual.size(), kMaxUnusualBlocks));
  }
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  return blocks;
}

void LaunchFeed::explain_no_traces() {
  if (only_traces() || is_trial()) return;
  notice(NoticeKind::Limited,
         has_room()
             ? fmt::format("Only the first {} launches of a kernel are traced unasked.", kCheckedLaunchesPerKernel)
             : fmt::format("Schedules and traces have reached their limit of {} MiB for one run, so this launch "
                           "keeps its totals only.",
                           DetailBudget::kBytes >> 20));
}

std::optional<Command> LaunchFeed::wait_for_viewer() {
  if (!settings_->stop_at_launches || is_passed_over(*settings_, launch_)) return std::nullopt;
  send(Stopped{});
  Command command = client_->next_command();
  if (std::holds_alternative<Cancel>(command)) throw EndProgram();
  const auto* resume = std::get_if<Resume>(&command);
  if (resume == nullptr) return command;
  settings_->stop_at_launches = resume->stop_again;
  return std::nullopt;
}

void LaunchFeed::give_up(const Kernel& kernel, std::optional<LoopPosition> loop, std::string_view remark) {
  if (!has_ended_) {
    send(error_finding(
        FindingKind::Timeout, loop ? loop->file : kernel.file, loop ? loop->line : kernel.line,
        fmt::format("The kernel was still running{} after {} s{}, so {}.", loop ? " this loop" : "", timeout_seconds_,
                    remark, is_trial() ? "this trial was stopped" : "the program was ended")));
  }
  if (is_trial()) throw TrialTimeout();
  if (!is_detached_) send(LaunchEnd{});
  throw EndProgram();
}

void LaunchFeed::note_cancelled(std::optional<LoopPosition> loop) {
  if (!loop || has_ended_) return;
  Finding finding = error_finding(FindingKind::Cancelled, loop->file, loop->line,
                                  "The kernel was running this loop when the run was cancelled.");
  finding.severity = Severity::Warning;
  send(std::move(finding));
}

void LaunchFeed::end() {
  has_ended_ = true;
  if (is_detached_) return;
  client_->send(Progress{});
  send(LaunchEnd{});
}

void LaunchFeed::detach() {
  end();
  has_ended_ = false;
  is_detached_ = true;
  timeout_seconds_ = 0;
}

}  // namespace wg::engine
