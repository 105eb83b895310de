#include "cuda_backend/gpu/launch_study.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "cuda_backend/engine/findings/unwritten_output.h"
#include "cuda_backend/engine/launch_stop.h"
#include "cuda_backend/engine/memory/input_checksum.h"
#include "cuda_backend/engine/verdicts/objections.h"
#include "cuda_backend/engine/waits.h"
#include "cuda_backend/gpu/driver/driver_queries.h"
#include "cuda_backend/gpu/passes/schedule_pass.h"
#include "cuda_backend/gpu/passes/time_pass.h"
#include "cuda_backend/gpu/passes/trace_pass.h"
#include "cuda_backend/gpu/passes/unwritten_pass.h"

namespace wg::engine::gpu {
namespace {

/// Each try finds at least one allocation that was made out of the hook's sight.
constexpr int kMaxCountTries = 32;
/// Live readings would only hold up a trial that ends sooner.
constexpr double kQuietTrialMs = 200;
/// A longer schedule or first trace would take longer to send than a change of shape may.
constexpr std::uint32_t kMaxTrialEvents = 8192;
constexpr std::uint64_t kMaxTrialBlocks = std::uint64_t{1} << 16;
/// What all the warps of a pass that is only for the checks may trace together. Each event takes about 2 KiB.
constexpr std::uint32_t kMaxCheckedEvents = 1U << 15;

bool is_unknown_global(const SiteFault& site) {
  return site.problem == Problem::OutOfBounds && site.space == Space::Global && !site.origin;
}

/// Whether the address is just off the end of a known allocation, where no other kind of memory lies.
bool is_overrun(const MemoryMap& memory, std::uint64_t address) {
  constexpr std::uint64_t kReachBytes = 4096;
  const auto near = memory.by_base().upper_bound(address + kReachBytes);
  return address < kReachBytes || (near != memory.by_base().begin() &&
                                   address < std::prev(near)->first + std::prev(near)->second.bytes + kReachBytes);
}

}  // namespace

void LaunchStudy::start_guard() { guard_.emplace(replayer_, memory_, arrays_, *setup_.device, setup_.watchdog_ms); }

void LaunchStudy::send_counts(const CountPass& pass, double elapsed_ms, bool complete) {
  guard_->note_memory_use(arrays_);
  feed_.send_arrays(arrays_);
  Counts counts = pass.counts(arrays_);
  counts.elapsed_ms = elapsed_ms;
  counts.complete = complete;
  if (!complete)
    feed_.announce("Counting",
                   static_cast<float>(counts.blocks_finished) / static_cast<float>(replayer_.request().grid.volume()));
  feed_.send(std::move(counts));
}

void LaunchStudy::run_passes(unsigned char* marks, const std::function<void()>& on_output) try {
  feed_.send_arrays(arrays_);
  const std::vector<std::uint64_t> unusual = count(marks);
  if (on_output && is_clean_) on_output();
  if (feed_.settings().checksum_inputs && !feed_.is_trial()) send_checksum();
  for (const std::string& text : setup_.plan->uncounted) feed_.notice(NoticeKind::Uncounted, text);
  if (const std::uint64_t bytes = replayer_.memory().bytes_on_host(); bytes > 0) {
    feed_.notice(NoticeKind::Limited,
                 fmt::format("The GPU had no room for a copy of {} MiB of the program's memory. It was kept on "
                             "the host, which makes replays slower.",
                             (bytes + (1 << 20) - 1) >> 20));
  }
  if (has_faults_) {
    feed_.notice(NoticeKind::Limited,
                 "The replays left out the bad accesses, and threads that fail an assert. There is no schedule or "
                 "time, since those need the kernel as it is.");
  } else if (is_clean_ && (!feed_.only_traces() || feed_.settings().stop_at_launches)) {
    // A launch that stops may have trials, which are held against what it is found to have itself.
    if (!feed_.is_trial()) check_output();
    check_reads();
    if (feed_.is_trial()) check_order(unusual);
  }
  if (is_clean_ && !feed_.only_traces() && !(feed_.is_trial() && objection())) {
    schedule();
    feed_.announce("Timing");
    feed_.send(run_time_pass(replayer_));
    if (setup_.plan->prints)
      feed_.notice(NoticeKind::Limited, "The counts, schedule and time leave out the work inside printf.");
  }
  trace_chosen_blocks(unusual);
} catch (const PassTimeout& timeout) {
  give_up(timeout);
} catch (const EndProgram&) {
  if (guard_ && !has_counts_) feed_.note_cancelled(last_loop());
  throw;
}

std::optional<double> LaunchStudy::replay_with_marks(unsigned char* marks) try {
  const std::optional<double> elapsed_ms = CountPass(replayer_, *guard_, setup_.device->sm_count).run({}, marks);
  guard_->note_memory_use(arrays_);
  if (elapsed_ms || has_faults_) written_ = guard_->outputs();
  return elapsed_ms;
} catch (const PassTimeout& timeout) {
  give_up(timeout);
}

std::optional<std::vector<Allocation>> LaunchStudy::mark_reads(unsigned char* marks) try {
  feed_.announce("Checking the reads of");
  start_guard();
  if (!CountPass(replayer_, *guard_, setup_.device->sm_count).run({}, marks, probes::MarkUse::Reads))
    return std::nullopt;
  guard_->note_memory_use(arrays_);
  return guard_->inputs();
} catch (const PassTimeout& timeout) {
  give_up(timeout);
}

std::optional<std::string> LaunchStudy::objection() const {
  return objection_to(*setup_.plan->kernel, sent_hazards_, setup_.own_findings);
}

std::vector<std::uint64_t> LaunchStudy::count(unsigned char* marks) {
  bool tallies = marks == nullptr && !setup_.plan->tallied_symbol.empty();
  for (int tries = 0; tries < kMaxCountTries; ++tries) {
    feed_.announce("Counting");
    start_guard();
    CountPass pass(replayer_, *guard_, setup_.device->sm_count);
    replayer_.memory().save(memory_);
    if (setup_.plan->hidden_writes) replayer_.memory().mark_all_written();
    bool has_more_memory = false;
    double ticked_ms = 0;
    WaitWatch waits(*setup_.plan, replayer_.request().arguments, memory_, feed_.timeout_seconds());
    const auto is_waiting = [&](double ms) {
      return waits.can_wait() && !feed_.is_trial() && guard_->status().any_fault == 0 &&
             waits.observe(pass.counts(arrays_), ms);
    };
    const auto on_tick = [&](double ms) {
      if (is_waiting(ms)) return false;
      if (waits.is_undecided() || (feed_.is_trial() && ms < kQuietTrialMs)) return true;
      send_counts(pass, ticked_ms = ms, false);
      has_more_memory = discover_memory(guard_->faults());
      return !has_more_memory;
    };
    guard_->use_tallied_clone(tallies);
    const std::optional<double> elapsed_ms = pass.run(on_tick, marks);
    guard_->use_tallied_clone(false);
    guard_->note_memory_use(arrays_);
    if (elapsed_ms) is_waiting(*elapsed_ms);
    // A tally shows progress only now and then.
    if (guard_->status().gave_up != 0 || (tallies && waits.poll())) {
      tallies = false;
      continue;
    }
    if (waits.poll()) throw KernelWaits(*waits.poll());
    const std::vector<SiteFault> faults = guard_->faults();
    if (has_more_memory || discover_memory(faults)) continue;
    if (!feed_.is_trial()) require_known_memory(faults);

    send_counts(pass, elapsed_ms.value_or(ticked_ms), elapsed_ms.has_value());
    has_counts_ = true;
    has_faults_ = !faults.empty();
    is_clean_ = elapsed_ms && !has_faults_;
    written_ = guard_->outputs();
    uses_ = guard_->uses();
    store_ends_ = pass.store_ends();
    if (!elapsed_ms) {
      feed_.notice(NoticeKind::Limited,
                   has_faults_ ? "The kernel went on for long after its error, so counting was stopped."
                               : fmt::format("This GPU drives a display, whose watchdog ends long kernels, so counting "
                                             "was stopped after {} s. There is no schedule or time.",
                                             setup_.watchdog_ms / 1000));
    }
    report(faults);
    if (feed_.has_room()) feed_.send_footprints(pass.footprints(arrays_));
    std::vector<std::uint64_t> unusual = pass.blocks_with_unusual_barriers();
    // A race between blocks is most often one between neighbours.
    if (replayer_.request().grid.volume() > 1) unusual.insert(unusual.begin(), 1);
    if (has_faults_) unusual.insert(unusual.begin(), faults.front().block);
    return unusual;
  }
  throw std::runtime_error("it uses too many allocations that were not made with the CUDA runtime");
}

void LaunchStudy::report(std::vector<SiteFault> faults) {
  for (SiteFault& fault : faults) {
    // An array that only bad accesses reach is not listed yet.
    if (const Allocation* meant = memory_.find(fault.origin.value_or(0));
        meant != nullptr && fault.space == Space::Global)
      arrays_.add(*meant);
    if (!is_unknown_global(fault)) continue;
    if (memory_.was_freed(fault.address)) fault.problem = Problem::Freed;
    if (is_host_memory(fault.address)) fault.problem = Problem::HostMemory;
  }
  feed_.send_arrays(arrays_);
  const LaunchRequest& request = replayer_.request();
  for (Finding& finding : fault_findings(faults, *setup_.plan, request.grid, request.block, arrays_.list()))
    feed_.send(std::move(finding));
}

void LaunchStudy::check_output() {
  const LaunchRequest& request = replayer_.request();
  if (setup_.plan->hidden_writes) return;
  for (Finding& finding :
       unwritten_output_findings(*setup_.plan, request.arguments, request.grid, request.block, arrays_, store_ends_)) {
    feed_.send(std::move(finding));
  }
}

void LaunchStudy::check_reads() {
  const bool is_due = setup_.earlier_launches < kCheckedLaunchesPerKernel || feed_.settings().stop_at_launches;
  if (setup_.plan->hidden_writes || !is_due || !reads_unwritten(guard_->inputs(), *setup_.unwritten)) return;
  feed_.announce("Checking the reads of");
  std::optional<std::vector<SiteFault>> faults =
      run_unwritten_pass(replayer_, *guard_, memory_, *setup_.unwritten, setup_.device->sm_count);
  if (!faults) {
    return feed_.notice(NoticeKind::Coverage,
                        "There was no time or room to look for reads of memory that nothing has written.");
  }
  const auto others =
      std::ranges::partition(*faults, [](const SiteFault& fault) { return fault.problem == Problem::Unwritten; });
  checks_.add(std::span(faults->begin(), others.begin()));
  report({others.begin(), others.end()});
}

void LaunchStudy::check_order(std::span<const std::uint64_t> unusual) {
  feed_.announce("Checking");
  const std::uint64_t in_grid = replayer_.request().grid.volume();
  std::vector<std::uint64_t> blocks{0, in_grid - 1, in_grid / 2};
  blocks.insert(blocks.end(), unusual.begin(), unusual.end());
  blocks.resize(std::min<std::size_t>(blocks.size(), probes::kMaxTracedBlocks));
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  const auto reaches_end = [&](std::span<const std::uint64_t> some, std::uint32_t events) {
    const auto cap = static_cast<std::uint32_t>(events / (some.size() * warps_in(replayer_.request().block)));
    const bool is_whole = checks_.add(run_trace_pass(replayer_, *guard_, some, cap, uses_));
    guard_->note_memory_use(arrays_);
    return is_whole;
  };
  // Long blocks are checked at their start, and one of them much farther.
  if (!reaches_end(blocks, kMaxCheckedEvents)) reaches_end(std::span(blocks).first(1), 2 * kMaxCheckedEvents);
  send_hazards();
  if (std::optional<Notice> coverage = checks_.coverage_notice()) feed_.send(std::move(*coverage));
}

void LaunchStudy::send_hazards() {
  feed_.send_arrays(arrays_);
  for (Finding& finding : checks_.take_findings(arrays_.list())) {
    // A store that was left out is no reason for a warning about the load after it.
    if (!has_faults_ || finding.severity == Severity::Error) feed_.send(sent_hazards_.emplace_back(std::move(finding)));
  }
  if (const auto limit = checks_.take_limit_notice()) feed_.notice(NoticeKind::Limited, *limit);
}

bool LaunchStudy::note_writes(UnwrittenMemory& memory) const {
  if (is_clean_) memory.note_launch(*setup_.plan, written_, store_ends_);
  return is_clean_;
}

bool LaunchStudy::discover_memory(std::span<const SiteFault> faults) {
  // What the program's own launch does not use is no memory of a trial's either.
  if (feed_.is_trial()) return false;
  bool found = false;
  for (const SiteFault& site : faults) {
    if (is_unknown_global(site) && discover(memory_, *setup_.driver, site.address)) found = true;
  }
  return found;
}

void LaunchStudy::require_known_memory(std::span<const SiteFault> faults) const {
  for (const SiteFault& site : faults) {
    if (!is_unknown_global(site) || is_overrun(memory_, site.address)) continue;
    if (setup_.reaches_host_memory && is_host_memory(site.address))
      throw std::runtime_error("it uses plain host memory");
    if (setup_.has_device_heap) throw std::runtime_error("it seems to use memory that a kernel got from malloc");
  }
}

void LaunchStudy::send_checksum() {
  std::vector<Allocation> inputs = guard_->inputs();
  std::ranges::copy(constant_variables(*setup_.driver, replayer_.request().function, *setup_.plan),
                    std::back_inserter(inputs));
  replayer_.memory().restore_written();
  const auto read = [&](std::uint64_t address, std::span<std::byte> bytes) {
    replayer_.stream().copy(reinterpret_cast<std::uint64_t>(bytes.data()), address, bytes.size());
    replayer_.stream().synchronize();
  };
  feed_.send(Inputs{.checksum = input_checksum(*setup_.plan, replayer_.request().arguments, memory_, inputs, read)});
}

void LaunchStudy::schedule() {
  if (!feed_.has_room()) return;
  feed_.announce("Following the blocks of");
  feed_.send_schedule(
      run_schedule_pass(replayer_, setup_.device->sm_count, feed_.is_trial() ? kMaxTrialBlocks : kMaxScheduledBlocks),
      replayer_.request().grid);
}

void LaunchStudy::trace_chosen_blocks(std::span<const std::uint64_t> unusual) {
  const std::vector<std::uint64_t> blocks =
      feed_.blocks_to_trace(replayer_.request().grid, setup_.earlier_launches, has_faults_, unusual);
  if (blocks.empty()) {
    feed_.explain_no_traces();
    locate_local_arrays();
  }
  const std::uint32_t cap = feed_.is_trial() && !has_faults_
                                ? std::min(kTraceCap, kMaxTrialEvents / warps_in(replayer_.request().block))
                                : kTraceCap;
  for (std::size_t first = 0; first < blocks.size(); first += probes::kMaxTracedBlocks) {
    trace(std::span(blocks).subspan(first, std::min<std::size_t>(probes::kMaxTracedBlocks, blocks.size() - first)),
          cap);
  }
  if (feed_.is_trial()) return;
  // Its trials, or those of a constant, must not be the first that the checks see.
  if (is_clean_ && feed_.settings().stop_at_launches && blocks.empty()) return check_order(unusual);
  send_hazards();
  if (std::optional<Notice> coverage = checks_.coverage_notice()) feed_.send(std::move(*coverage));
}

void LaunchStudy::locate_local_arrays() {
  const auto is_local = [](const VariablePlan& variable) { return variable.array->space == Space::Local; };
  if (std::ranges::none_of(setup_.plan->variables, is_local) ||
      std::ranges::count(arrays_.list(), Space::Local, &Array::space) > 0) {
    return;
  }
  // The pass ends once the first block has started.
  const std::uint64_t first_block = 0;
  static_cast<void>(run_trace_pass(replayer_, *guard_, std::span(&first_block, 1), 1));
  guard_->note_memory_use(arrays_);
  feed_.send_arrays(arrays_);
}

void LaunchStudy::trace_on_request(std::uint64_t block) try {
  if (!has_counts_ || block >= replayer_.request().grid.volume()) return;
  trace(std::span(&block, 1));
  send_hazards();
} catch (const PassTimeout& timeout) {
  give_up(timeout);
}

void LaunchStudy::trace_only(std::uint64_t block) try {
  start_guard();
  trace(std::span(&block, 1));
} catch (const PassTimeout& timeout) {
  give_up(timeout);
}

void LaunchStudy::trace(std::span<const std::uint64_t> blocks, std::uint32_t cap) {
  feed_.announce("Tracing");
  std::vector<BlockTrace> traces = run_trace_pass(replayer_, *guard_, blocks, cap);
  guard_->note_memory_use(arrays_);
  feed_.send_arrays(arrays_);
  if (!feed_.is_trial()) checks_.add(traces);
  for (BlockTrace& trace : traces) feed_.send_trace(std::move(trace));
}

std::optional<LoopPosition> LaunchStudy::last_loop() const {
  const std::uint64_t loop = guard_->status().stopped_in_loop;
  const LoopPosition position{static_cast<std::int32_t>(loop >> 32) - 1, static_cast<std::uint32_t>(loop)};
  return position.file >= 0 ? std::optional(position) : std::nullopt;
}

void LaunchStudy::give_up(const PassTimeout& timeout) {
  if (feed_.is_trial() && !timeout.has_stopped) throw GpuLost("The kernel hung on the GPU, and could not be stopped.");
  if (timeout.has_stopped) guard_->note_memory_use(arrays_);
  feed_.give_up(*setup_.plan->kernel, timeout.has_stopped ? last_loop() : std::nullopt, ", probes included");
}

}  // namespace wg::engine::gpu
