#include "cuda_backend/engine/waits.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda_backend/engine/memory/launch_memory.h"

namespace wg::engine {
namespace {

/// For a loop that does nothing but wait, and for one that works until a word changes that the kernel never writes.
constexpr double kIdleMs = 40;
constexpr double kBusyMs = 200;
/// Any other may be a search that one of the kernel's own threads will end. It must not run into a timeout first.
constexpr double kDoubtfulMs = 10'000;
constexpr double kShareOfTimeout = 0.8;
/// A kernel that has had no time on the GPU makes no progress either, so it must also have polled this often.
constexpr std::uint64_t kLeastPolls = 16;
/// So many polls for each request elsewhere show that a loop has gone round.
constexpr std::uint64_t kManyTurns = 64;

bool may_share_array(const KernelPlan& plan, std::uint32_t a, std::uint32_t b, void* const* arguments,
                     const MemoryMap& memory) {
  const OriginPlan& first = plan.origins[a];
  const OriginPlan& second = plan.origins[b];
  if (first.space == Space::None || second.space == Space::None) return true;
  if (first.parameter < 0 && second.parameter < 0) return first.symbol == second.symbol;
  const Allocation* one = allocation_at(plan, a, arguments, memory);
  const Allocation* other = allocation_at(plan, b, arguments, memory);
  if (first.parameter >= 0 && second.parameter >= 0) return one == other;
  const Allocation* passed = first.parameter >= 0 ? one : other;
  return passed == nullptr || passed->variable != nullptr;
}

}  // namespace

std::string wait_text(const Kernel& kernel, std::uint32_t poll) {
  const std::uint32_t line = kernel.sites[poll].line;
  return fmt::format("The kernel polls memory{}, as one that waits for the host or another kernel does",
                     line != 0 ? fmt::format(" on line {}", line) : "");
}

WaitDetector::WaitDetector(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory,
                           double timeout_seconds) {
  const double most_ms =
      timeout_seconds > 0 ? std::min(kDoubtfulMs, kShareOfTimeout * 1000 * timeout_seconds) : kDoubtfulMs;
  for (const WaitPlan& wait : plan.waits) {
    Loop& loop = loops_.emplace_back(Loop{.plan = &wait, .patience_ms = most_ms});
    for (const std::uint32_t poll : wait.polls) {
      const bool is_written = std::ranges::any_of(
          wait.writers, [&](std::uint32_t writer) { return may_share_array(plan, poll, writer, arguments, memory); });
      loop.has_own_writer = loop.has_own_writer || is_written;
      const Allocation* polled = allocation_at(plan, poll, arguments, memory);
      if (wait.is_fixed && !is_written && polled != nullptr && polled->is_shared) poll_of_host_ = poll;
    }
    if (wait.is_fixed && (wait.is_idle || !loop.has_own_writer))
      loop.patience_ms = std::min(most_ms, wait.is_idle ? kIdleMs : kBusyMs);
  }
  // Other threads may wait in other loops meanwhile, but what may be work holds up all but the most patient.
  for (Loop& loop : loops_) {
    loop.is_progress.assign(plan.kernel->sites.size(), true);
    for (const Loop& other : loops_) {
      if (other.patience_ms > loop.patience_ms) continue;
      for (const std::uint32_t site : other.plan->sites) loop.is_progress[site] = false;
    }
  }
  std::erase_if(loops_, [](const Loop& loop) { return loop.plan->polls.empty(); });
}

bool WaitDetector::is_made_to_wait() const {
  return std::ranges::any_of(
      loops_, [](const Loop& loop) { return loop.plan->is_fixed && (loop.plan->is_idle || !loop.has_own_writer); });
}

bool WaitDetector::observe(const Counts& counts, double ms) {
  for (Loop& loop : loops_) {
    if (!poll_ && waits_in(loop, counts, ms)) poll_ = loop.plan->polls.front();
  }
  is_undecided_ = ms < 2 * kBusyMs && is_made_to_wait();
  return poll_.has_value();
}

bool WaitDetector::waits_in(Loop& loop, const Counts& counts, double ms) {
  const WaitPlan& wait = *loop.plan;
  std::uint64_t progress = counts.blocks_started;
  std::uint64_t polls = 0;
  std::uint64_t most_elsewhere = std::max<std::uint64_t>(counts.blocks_started, 1);
  for (const SiteCount& count : counts.sites) {
    const std::uint64_t requests = count.tally.requests;
    if (loop.is_progress[count.site]) progress += requests;
    if (count.space == Space::Global && std::ranges::binary_search(wait.polls, count.site)) polls += requests;
    if (!std::ranges::binary_search(wait.sites, count.site)) most_elsewhere = std::max(most_elsewhere, requests);
  }
  // Only others can end this one, so it has waited for them even if it then gives up.
  if (wait.is_idle && wait.is_fixed && !loop.has_own_writer && polls > kManyTurns * most_elsewhere) return true;
  if (progress != loop.progress || polls == 0) {
    loop.progress = progress;
    loop.polls = polls;
    loop.progress_ms = ms;
  }
  return polls >= loop.polls + kLeastPolls && ms - loop.progress_ms >= loop.patience_ms;
}

}  // namespace wg::engine
