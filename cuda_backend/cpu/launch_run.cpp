#include "cuda_backend/cpu/launch_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cuda_backend/cpu/simulated_schedule.h"

namespace wg::engine::cpu {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 40ms;
/// By then the viewer gets the trace of the first block, as far as it has come.
constexpr auto kFirstTraceDue = 500ms;
/// A kernel may loop for ever on the zero that a bad load gives it, and the launch has failed anyway.
constexpr auto kTimeAfterFault = 2s;
/// Running it all again takes a moment only.
constexpr std::uint64_t kStepsOfAShortLaunch = 10'000'000;
/// More output than this does not wait for the program to synchronise.
constexpr std::size_t kMaxHeldOutput = std::size_t{8} << 20;

std::string time_left_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::max(seconds, 1.0));
  if (seconds < 5400) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.0f} h", seconds / 3600);
}

LaunchResult result_of(const SiteFault& fault, std::span<const Site> sites) {
  if (fault.problem == Problem::Trap)
    return sites[fault.site].opcode == "trap" ? LaunchResult::LaunchFailure : LaunchResult::Assert;
  return fault.problem == Problem::Misaligned ? LaunchResult::MisalignedAddress : LaunchResult::IllegalAddress;
}

const char* deed_of(BlockFailure::Cause cause) {
  using enum BlockFailure::Cause;
  switch (cause) {
    case StackOverflow:
      return "overflows its stack";
    case BadJump:
    case ForeignCall:
      return "calls or jumps to something that is no code";
    case BadFree:
      return "frees memory that it did not get from malloc";
    case BadParameter:
      return "reads or writes outside an argument";
    case BadTexture:
      return "uses a texture or surface object that does not exist, or whose memory has been freed";
    case OutsideSurface:
      return "reads or writes outside a surface, with cudaBoundaryModeTrap";
    case MisalignedSurface:
      return "reads or writes a surface at an x that is no multiple of the value's size; x counts bytes";
    case Deadlock:
      break;
  }
  return "waits at a barrier that the others never reach, since they wait at another";
}

Problem more_exactly(const SiteFault& fault, const DeviceMemory& memory) {
  if (fault.problem != Problem::OutOfBounds || fault.space != Space::Global || fault.origin) return fault.problem;
  if (memory.map().was_freed(fault.address)) return Problem::Freed;
  return !memory.is_in_mapped_page(fault.address) && is_host_memory(fault.address) ? Problem::HostMemory
                                                                                   : fault.problem;
}

}  // namespace

LaunchRun::LaunchRun(const LaunchState& launch, const KernelPlan& plan, LaunchArrays& arrays, LaunchFeed& feed,
                     Exclusive& exclusive, const DeviceHeap& heap_before, bool is_watched)
    : launch_(launch),
      plan_(plan),
      arrays_(arrays),
      feed_(feed),
      exclusive_(exclusive),
      is_watched_(is_watched),
      heap_before_(heap_before),
      totals_(launch, arrays),
      hazard_findings_(plan, launch.shape.grid, launch.shape.block) {}

LaunchResult LaunchRun::run(std::uint32_t earlier_launches) {
  const Dim3 shape = launch_.shape.grid;
  if (is_watched_) feed_.send_arrays(arrays_);
  if (is_watched_ && std::ranges::any_of(launch_.sites, [](const Site& site) { return site.file >= 0; }))
    checks_.emplace(launch_, exclusive_.journal);
  GridRun grid(launch_, exclusive_, checks_ ? std::vector<LaunchObserver*>{&*checks_} : std::vector<LaunchObserver*>{},
               {0, shape.volume()},
               is_watched_ ? feed_.blocks_to_trace(shape, earlier_launches, false, {}) : std::vector<std::uint64_t>());
  const LaunchResult result = run_grid(grid);
  has_finished_ = grid.is_finished();

  std::vector<SiteFault> faults = totals_.faults();
  for (SiteFault& fault : faults) fault.problem = more_exactly(fault, *launch_.memory);
  for (Finding& finding : fault_findings(faults, plan_, shape, launch_.shape.block, arrays_.list()))
    feed_.send(std::move(finding));
  if (std::ranges::any_of(faults, [](const SiteFault& fault) { return fault.space != Space::None; })) {
    feed_.notice(NoticeKind::Limited,
                 "Bad stores were left out and bad loads gave 0, so the results may differ from a GPU's.");
  }
  if (!faults.empty()) faulty_blocks_.push_back(faults.front().block);
  if (has_finished_ && faults.empty()) store_ends_ = grid.store_ends();
  if (!is_watched_) return result;

  send_counts(grid, has_finished_);
  if (checks_) finish_checks();
  for (const std::string& text : plan_.uncounted) feed_.notice(NoticeKind::Uncounted, text);
  if (std::ranges::any_of(launch_.program->ops,
                          [](const Op& op) { return op.code == Code::Clock || op.code == Code::Timer; })) {
    feed_.notice(NoticeKind::Limited,
                 "The kernel reads a clock. A simulation has no time, so what it measures says nothing about a GPU.");
  }
  if (!has_finished_) {
    feed_.notice(NoticeKind::Limited, "The kernel was stopped after its error, so not all of it was counted.");
  } else if (feed_.has_room()) {
    feed_.send_footprints(totals_.footprints());
    feed_.send_schedule(schedule_below(shape.volume()), shape);
  }
  std::vector<std::uint64_t> unusual = unusual_blocks(totals_.barrier_patterns());
  unusual.insert(unusual.begin(), faulty_blocks_.begin(), faulty_blocks_.end());
  std::vector<std::uint64_t> more = feed_.blocks_to_trace(shape, earlier_launches, !faulty_blocks_.empty(), unusual);
  if (more.empty() && traced_.empty()) feed_.explain_no_traces();
  std::erase_if(more, [&](std::uint64_t block) { return traced_.contains(block) || block >= grid.next_block(); });
  if (exclusive_.journal.is_whole()) {
    replay(more, traces_blocks_alone());
  } else {
    feed_.notice(NoticeKind::Limited,
                 fmt::format("The launch {}, so no further blocks can be traced.", exclusive_.journal.reason()));
  }
  return result;
}

void LaunchRun::send_hazards() {
  for (Finding& finding : hazard_findings_.add(checks_->hazards(), arrays_.list())) {
    for (const Moment& moment : finding.moments) {
      if (finding.severity == Severity::Error && std::ranges::count(faulty_blocks_, moment.block()) == 0)
        faulty_blocks_.push_back(moment.block());
    }
    feed_.send(sent_hazards_.emplace_back(std::move(finding)));
  }
  if (const auto limit = hazard_findings_.take_limit_notice()) feed_.notice(NoticeKind::Limited, *limit);
}

void LaunchRun::run_for(LaunchObserver& observer, Exclusive& exclusive) {
  const std::uint64_t blocks = launch_.shape.grid.volume();
  GridRun grid(launch_, exclusive, {&observer}, {0, blocks}, {});
  latest_finish_ = started_ = Clock::now();
  while (!grid.is_finished()) {
    grid.run_round([this](Block& block) {
      if (block.is_finished()) latest_finish_ = Clock::now();
    });
    exclusive.output->flush();
    if (is_tick(grid)) feed_.announce("Checking", static_cast<float>(grid.next_block()) / static_cast<float>(blocks));
  }
}

void LaunchRun::mark_reads(ReadMarks& reads) { run_for(reads, exclusive_); }

void LaunchRun::finish_checks() {
  if (checks_->has_skipped_too_much() && has_finished_ && exclusive_.journal.is_whole()) {
    Rewind rewind(exclusive_.journal, heap_before_);
    checks_.emplace(launch_, rewind.exclusive.journal, LaunchChecks::Kinds(checks_->kinds()));
    run_for(*checks_, rewind.exclusive);
  }
  send_hazards();
  if (checks_->has_skipped_too_much()) {
    feed_.notice(NoticeKind::Coverage,
                 "Some reads of global memory were not checked for races, since the launch could not be run again.");
  }
  if (checks_->restarts() > 0) {
    feed_.notice(NoticeKind::Coverage,
                 fmt::format("Races in global memory were looked for within {} parts of the launch, one after another, "
                             "but not from one part to another: the record of accesses is kept to {} MiB.",
                             checks_->restarts() + 1, GlobalHistory::kUsualLimitBytes >> 20));
  }
  loose_ends_ = checks_->loose_ends();
  checks_.reset();
}

LaunchResult LaunchRun::run_grid(GridRun& grid) try {
  latest_finish_ = started_ = Clock::now();
  next_tick_ = started_ + kTick;
  std::optional<Clock::time_point> deadline;
  while (!grid.is_finished() && (!deadline || Clock::now() < *deadline)) {
    const bool is_overdue = traced_.empty() && elapsed() > kFirstTraceDue;
    const std::uint64_t finished_before = totals_.blocks_finished();
    grid.run_round([&](Block& block) {
      totals_.take_from(block);
      send_trace(block, is_overdue && traced_.empty());
      // A round of blocks that print takes seconds.
      if (!block.is_finished()) end_if_due(grid);
    });
    if (totals_.blocks_finished() > finished_before) latest_finish_ = Clock::now();
    if (totals_.fatal_fault() && !deadline) deadline = Clock::now() + kTimeAfterFault;
    if (exclusive_.output->printed.size() > kMaxHeldOutput) exclusive_.output->flush();
    if (after_round && !deadline && !grid.is_finished()) after_round(grid);
    if (is_tick(grid)) send_progress(grid);
  }
  return totals_.fatal_fault() ? result_of(*totals_.fatal_fault(), launch_.sites) : LaunchResult::Done;
} catch (const BlockFailure& failure) {
  return report(failure);
}

void LaunchRun::end_if_due(const GridRun& grid) {
  if (grid.oldest() != nullptr) {
    const std::optional<ptx::SourcePosition> end = grid.oldest()->busy_loop();
    if (end && end->file >= 0) latest_loop_ = LoopPosition{end->file, end->line};
  }
  if (feed_.client().has_cancelled()) {
    if (checks_) send_hazards();
    feed_.note_cancelled(latest_loop_);
    throw EndProgram();
  }
  const double timeout = feed_.timeout_seconds();
  if (timeout > 0 && elapsed().count() > timeout && !grid.is_finished()) {
    // A trial's verdict is its first error, and that it hangs says most.
    if (checks_ && !feed_.is_trial()) send_hazards();
    // A launch whose blocks keep finishing is large, not stuck.
    const bool is_stuck = Clock::now() - latest_finish_ > elapsed() / 2;
    feed_.give_up(*plan_.kernel, is_stuck ? latest_loop_ : std::nullopt, " on the CPU");
  }
}

bool LaunchRun::is_tick(const GridRun& grid) {
  end_if_due(grid);
  if (Clock::now() < next_tick_) return false;
  next_tick_ = Clock::now() + kTick;
  return true;
}

LaunchResult LaunchRun::report(const BlockFailure& failure) {
  using enum BlockFailure::Cause;
  const ptx::SourcePosition position = launch_.program->positions[failure.pc];
  if (failure.cause == ForeignCall) {
    throw Unsupported(
        fmt::format("On line {}, {} calls a function of another file or type through a pointer. The CPU engine cannot "
                    "run that; the GPU engine can.",
                    position.line, plan_.kernel->name));
  }
  Finding finding = error_finding(
      failure.cause == Deadlock ? FindingKind::BarrierDivergence : FindingKind::Fault, position.file, position.line,
      fmt::format("Thread {} of block {} {}.", position_text(launch_.shape.block, failure.thread),
                  position_text(launch_.shape.grid, failure.block), deed_of(failure.cause)));
  finding.moments = failure.moments;
  feed_.send(std::move(finding));
  if (failure.cause == MisalignedSurface) return LaunchResult::MisalignedAddress;
  return failure.cause == Deadlock ? LaunchResult::LaunchFailure : LaunchResult::IllegalAddress;
}

void LaunchRun::send_counts(const GridRun& grid, bool complete) {
  feed_.send_arrays(arrays_);
  feed_.send(Counts{.complete = complete,
                    .elapsed_ms = 1000 * elapsed().count(),
                    .blocks_started = grid.next_block(),
                    .blocks_finished = totals_.blocks_finished(),
                    .sites = grid.site_counts(),
                    .traffic = totals_.traffic()});
}

void LaunchRun::send_progress(const GridRun& grid) {
  const auto finished = static_cast<double>(totals_.blocks_finished());
  const auto blocks = static_cast<double>(launch_.shape.grid.volume());
  feed_.announce(
      "Running", static_cast<float>(finished / blocks),
      finished == 0 ? "" : ", about " + time_left_text(elapsed().count() * (blocks - finished) / finished) + " left");
  if (!is_watched_) return;
  send_counts(grid, false);
  // Each schedule is twice as long as the one before, so all of them together take no more room than the last.
  const std::uint64_t end =
      std::min(grid.oldest() != nullptr ? grid.oldest()->index() : grid.next_block(), kMaxScheduledBlocks);
  if (end <= 2 * blocks_in_schedule_ || !feed_.has_room()) return;
  blocks_in_schedule_ = end;
  feed_.send(schedule_below(end));
}

void LaunchRun::send_trace(Block& block, bool at_once) {
  std::optional<BlockTrace> trace = block.take_trace(at_once);
  if (!trace) return;
  traced_.insert(trace->block);
  if (std::ranges::any_of(trace->warps,
                          [](const WarpTrace& warp) { return warp.capped && warp.events.size() < kTraceCap; }))
    feed_.notice(NoticeKind::Limited,
                 "The trace of the first block ends early, so that it could be shown while the kernel ran.");
  feed_.send_arrays(arrays_);
  feed_.send_trace(std::move(*trace));
}

Schedule LaunchRun::schedule_below(std::uint64_t end) const {
  return simulate_schedule(totals_.steps_below(end), launch_.device->sm_count, launch_.blocks_per_sm,
                           launch_.program->reads(Source::Sm) ? Placement::InTurn : Placement::FirstFree);
}

void LaunchRun::trace_on_request(std::uint64_t block) {
  if (exclusive_.journal.is_whole() && block < launch_.shape.grid.volume() && !traced_.contains(block))
    replay({&block, 1}, traces_blocks_alone());
}

void LaunchRun::trace_only(std::uint64_t block, bool alone) {
  has_finished_ = feed_.summary().first_error.empty();
  replay({&block, 1}, alone);
}

bool LaunchRun::traces_blocks_alone() const {
  return !exclusive_.was_needed && totals_.steps() >= kStepsOfAShortLaunch;
}

void LaunchRun::replay(std::span<const std::uint64_t> blocks, bool alone) {
  while (!blocks.empty()) {
    const std::span<const std::uint64_t> wanted = alone ? blocks.first(1) : blocks;
    blocks = blocks.subspan(wanted.size());
    const BlockRange range = alone ? BlockRange{wanted[0], wanted[0] + 1} : BlockRange{0, launch_.shape.grid.volume()};
    Rewind rewind(exclusive_.journal, heap_before_);
    GridRun grid(launch_, rewind.exclusive, {}, range, {wanted.begin(), wanted.end()});
    started_ = Clock::now();
    const auto is_traced = [this](std::uint64_t block) { return traced_.contains(block); };
    try {
      while (!std::ranges::all_of(wanted, is_traced) && (has_finished_ || elapsed() < kTimeAfterFault)) {
        grid.run_round([this](Block& block) { send_trace(block, false); });
        rewind.exclusive.output->flush();
        if (is_tick(grid))
          feed_.announce("Tracing", static_cast<float>(grid.next_block()) / static_cast<float>(wanted.back() + 1));
      }
    } catch (const BlockFailure&) {
      return;  // It has been reported.
    }
  }
}

}  // namespace wg::engine::cpu
