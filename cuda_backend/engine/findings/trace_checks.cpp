#include "cuda_backend/engine/findings/trace_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/races/trace_hazards.h"

namespace wg::engine {
namespace {

constexpr std::size_t kMaxNamedBlocks = 8;

}  // namespace

TraceChecks::TraceChecks(const KernelPlan& plan, Dim3 grid, Dim3 block, Dim3 cluster)
    : grid_(grid),
      block_(block),
      cluster_(cluster),
      rules_(plan.kernel->sites),
      findings_(plan, grid, block),
      has_unseen_order_(plan.untraced_order),
      has_unseen_meetings_(plan.untraced_meetings),
      has_unseen_writes_(plan.untraced_order || plan.untraced_meetings || plan.untraced_writes) {}

bool TraceChecks::add(std::span<const BlockTrace> traces) {
  const TraceHazards found = find_hazards(rules_, grid_, block_, cluster_, traces);
  for (const BlockTrace& trace : traces) {
    checked_.insert(trace.block);
    if (std::ranges::count(found.cut_blocks, trace.block) == 0) whole_.insert(trace.block);
  }
  if (found.loose_ends) loose_ends_ = found.loose_ends;
  most_in_one_pass_ = std::max(most_in_one_pass_, traces.size());
  hazards_.add(found.hazards, [this](const Hazard& hazard) {
    if (!hazard.is_race()) return hazard.kept_if(hazard.kind != Hazard::Kind::UnwrittenRead || !has_unseen_writes_);
    return hazard.kept_if(!has_unseen_order_ && (!has_unseen_meetings_ || hazard.distance() > Distance::Lanes));
  });
  return found.cut_blocks.empty();
}

void TraceChecks::add(std::span<const SiteFault> unwritten_reads) {
  for (const SiteFault& read : unwritten_reads) {
    const Moment moment(read.block, read.address, read.thread, read.site, -1, read.space);
    hazards_.add({Hazard::Kind::UnwrittenRead, moment, moment});
  }
}

std::optional<Notice> TraceChecks::coverage_notice() const {
  std::optional<std::string> text = coverage();
  if (!text) return std::nullopt;
  return Notice{.kind = NoticeKind::Coverage, .text = std::move(*text), .races_unseen = has_unseen_order_};
}

std::optional<std::string> TraceChecks::coverage() const {
  if (has_unseen_order_)
    return "Races were not looked for: the kernel synchronises through instructions that leave no trace, such as "
           "tcgen05.";
  if (checked_.empty()) return "Races and barriers were not checked, since no block was traced.";
  const std::size_t cut = checked_.size() - whole_.size();
  if (most_in_one_pass_ == grid_.volume() && cut == 0 && !has_unseen_meetings_) return std::nullopt;
  std::string text = fmt::format("Races and barriers were checked in {} of {} block{}", checked_.size(), grid_.volume(),
                                 grid_.volume() == 1 ? "" : "s");
  if (checked_.size() <= kMaxNamedBlocks && checked_.size() < grid_.volume()) {
    const char* separator = ": ";
    for (const std::uint64_t block : checked_) text += std::exchange(separator, ", ") + position_text(grid_, block);
  }
  text += ".";
  if (cut > 0) {
    text += whole_.empty() ? " The checks end where the traces are capped."
                           : fmt::format(" In {} of them the checks end where the trace is capped.", cut);
  }
  if (has_unseen_meetings_)
    return text + " Races within a warp were not, since some of its matrix instructions leave no trace.";
  return text + " The CPU engine checks all blocks to their end.";
}

}  // namespace wg::engine
