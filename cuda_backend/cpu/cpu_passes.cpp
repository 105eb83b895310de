#include "cuda_backend/cpu/cpu_passes.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "cuda_backend/cpu/kernel_failures.h"
#include "cuda_backend/cpu/rewind.h"
#include "cuda_backend/cpu/simulated_schedule.h"
#include "cuda_backend/cpu/twin_run.h"
#include "cuda_backend/engine/memory/input_checksum.h"
#include "cuda_backend/engine/memory/launch_memory.h"

namespace wg::engine::cpu {
namespace {

using namespace std::chrono_literals;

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

}  // namespace

void add_variables(LaunchArrays& arrays, const KernelPlan& plan, const LaunchState& launch) {
  for (std::size_t i = 0; i < plan.variables.size(); ++i) {
    arrays.add_variable(*plan.variables[i].array, launch.program->variable_addresses.at(i),
                        launch.shape.dynamic_shared_bytes);
  }
}

LaunchArrays arrays_of(const LaunchState& launch, const PassSetup& setup) {
  LaunchArrays arrays(setup.plan, setup.arguments, launch.memory->map());
  add_variables(arrays, setup.plan, launch);
  return arrays;
}

CpuPasses::CpuPasses(const PassSetup& setup, const LaunchState& launch, LaunchArrays& arrays, LaunchReporter& reporter,
                     Exclusive& exclusive)
    : setup_(setup),
      launch_(launch),
      arrays_(arrays),
      reporter_(reporter),
      exclusive_(exclusive),
      timer_(reporter),
      totals_(launch, arrays),
      hazard_findings_(setup.plan, launch.shape.grid, launch.shape.block) {}

std::uint64_t CpuPasses::input_checksum() {
  const DeviceMemory& memory = *launch_.memory;
  MemoryMap covered = launch_memory(setup_.plan, setup_.arguments, memory.map());
  covered.take(launch_.constants.base);
  if (memory.map().by_base().size() <= kFewAllocations) covered.take_all();
  std::vector<Allocation> inputs;
  for (const auto& [base, allocation] : covered.by_base()) inputs.push_back(allocation);
  const auto read = [&memory](std::uint64_t address, std::span<std::byte> into) {
    std::memcpy(into.data(), memory.find(address)->at(address), into.size());
  };
  return engine::input_checksum(setup_.plan, setup_.arguments, covered, inputs, read);
}

CountResult CpuPasses::count(const CountRequest& request) {
  if (setup_.is_studied && std::ranges::any_of(launch_.sites, [](const Site& site) { return site.file >= 0; }))
    checks_.emplace(launch_, exclusive_.journal);
  std::vector<LaunchObserver*> observers;
  if (checks_) observers.push_back(&*checks_);
  if (expected_cells_) observers.push_back(&*expected_cells_);
  if (request.wants_touches) observers.push_back(&reads_.emplace(launch_.sites));
  GridRun grid(launch_, exclusive_, std::move(observers), {0, launch_.shape.grid.volume()}, request.blocks_to_trace);
  CountResult result{.failure = run_grid(grid), .faults = totals_.faults()};
  has_finished_ = grid.is_finished();
  next_block_ = grid.next_block();
  traces_blocks_alone_ = !exclusive_.was_needed && totals_.steps() >= kStepsOfAShortLaunch;
  for (SiteFault& fault : result.faults) fault.problem = refined_problem(fault, *launch_.memory);
  if (std::ranges::any_of(result.faults, [](const SiteFault& fault) { return fault.space != Space::None; }))
    result.left_out = "Bad stores were left out and bad loads gave 0, so the results may differ from a GPU's.";
  if (has_finished_ && result.faults.empty()) store_ends_ = grid.store_ends();
  if (!setup_.is_studied) return result;

  result.counts = counts_of(grid, has_finished_);
  if (has_finished_ && request.wants_footprints) result.footprints = totals_.footprints();
  result.store_ends = store_ends_;
  result.unusual_blocks = unusual_blocks(totals_.barrier_patterns());
  result.limits = limits_of_count();
  return result;
}

std::optional<Finding> CpuPasses::run_grid(GridRun& grid) try {
  timer_.start();
  std::optional<std::chrono::duration<double>> deadline;
  while (!grid.is_finished() && (!deadline || timer_.elapsed() < *deadline)) {
    const bool is_overdue = traced_.empty() && timer_.elapsed() > kFirstTraceDue;
    const std::uint64_t finished_before = totals_.blocks_finished();
    grid.run_round([&](Block& block) {
      totals_.take_from(block);
      send_trace(block, is_overdue && traced_.empty());
      // A round of blocks that print takes seconds.
      if (!block.is_finished()) timer_.end_if_due(grid);
    });
    if (totals_.blocks_finished() > finished_before) timer_.note_finished_block();
    if (totals_.fatal_fault() && !deadline) deadline = timer_.elapsed() + kTimeAfterFault;
    if (exclusive_.output->printed.size() > kMaxHeldOutput) exclusive_.output->flush();
    if (after_round && !deadline && !grid.is_finished()) after_round(grid);
    if (timer_.is_tick(grid)) send_progress(grid);
  }
  if (totals_.fatal_fault()) result_ = result_of(*totals_.fatal_fault(), launch_.sites);
  return std::nullopt;
} catch (const BlockFailure& failure) {
  result_ = result_of(failure);
  return finding_of(failure, launch_, *setup_.plan.kernel);
}

std::vector<std::string> CpuPasses::limits_of_count() const {
  std::vector<std::string> limits;
  if (std::ranges::any_of(launch_.program->ops,
                          [](const Op& op) { return op.code == Code::Clock || op.code == Code::Timer; })) {
    limits.emplace_back(
        "The kernel reads a clock. A simulation has no time, so what it measures says nothing about a GPU.");
  }
  if (!has_finished_) limits.emplace_back("The kernel was stopped after its error, so not all of it was counted.");
  return limits;
}

Counts CpuPasses::counts_of(const GridRun& grid, bool complete) const {
  return {.complete = complete,
          .elapsed_ms = 1000 * timer_.elapsed().count(),
          .blocks_started = grid.blocks_started(),
          .blocks_finished = totals_.blocks_finished(),
          .sites = grid.site_counts(),
          .traffic = totals_.traffic()};
}

void CpuPasses::send_progress(const GridRun& grid) {
  const auto finished = static_cast<double>(totals_.blocks_finished());
  const auto blocks = static_cast<double>(launch_.shape.grid.volume());
  reporter_.announce(
      "Running", static_cast<float>(finished / blocks),
      finished == 0 ? ""
                    : ", about " + time_left_text(timer_.elapsed().count() * (blocks - finished) / finished) + " left");
  if (!setup_.is_studied) return;
  reporter_.send_arrays(arrays_);
  reporter_.send(counts_of(grid, false));
  // Each schedule is twice as long as the one before, so all of them together take no more room than the last.
  const std::uint64_t end =
      std::min(grid.oldest() != nullptr ? grid.oldest()->index() : grid.next_block(), kMaxScheduledBlocks);
  if (end <= 2 * blocks_in_schedule_ || !reporter_.has_room()) return;
  blocks_in_schedule_ = end;
  reporter_.send(schedule_below(end));
}

void CpuPasses::run_for(LaunchObserver& observer, Exclusive& exclusive) {
  const std::uint64_t blocks = launch_.shape.grid.volume();
  GridRun grid(launch_, exclusive, {&observer}, {0, blocks}, {});
  timer_.start();
  std::optional<std::chrono::duration<double>> deadline;
  while (!grid.is_finished() && (!deadline || timer_.elapsed() < *deadline)) {
    grid.run_round([&](Block& block) {
      if (block.is_finished()) timer_.note_finished_block();
      if (block.state().fatal_fault && !deadline) deadline = timer_.elapsed() + kTimeAfterFault;
    });
    exclusive.output->flush();
    if (timer_.is_tick(grid))
      reporter_.announce("Checking", static_cast<float>(grid.next_block()) / static_cast<float>(blocks));
  }
}

void CpuPasses::mark_reads(ReadMarks& reads) { run_for(reads, exclusive_); }

Touches CpuPasses::touches(bool all) {
  if (reads_) touches_.reads = reads_->ranges();
  reads_.reset();
  for (const std::uint64_t base : exclusive_.journal.regions()) {
    const Region& region = *launch_.memory->find(base);
    if (all || launch_.memory->unwritten().has_some_of(base, region.bytes))
      touches_.writes[base] = exclusive_.journal.written_in(region);
  }
  return touches_;
}

void CpuPasses::check_order(std::span<const std::uint64_t> /*unusual*/) {
  if (!checks_) return;
  if (checks_->has_skipped_too_much() && has_finished_ && exclusive_.journal.is_whole()) {
    Rewind rewind(exclusive_.journal, setup_.heap_before);
    checks_.emplace(launch_, rewind.exclusive.journal, LaunchChecks::Kinds(checks_->kinds()));
    run_for(*checks_, rewind.exclusive);
  }
  collect_hazards();
  if (checks_->has_skipped_too_much()) {
    coverage_.push_back(
        {.kind = NoticeKind::Coverage,
         .text = "Some reads of global memory were not checked for races, since the launch could not be run again."});
  }
  if (checks_->restarts() > 0) {
    coverage_.push_back(
        {.kind = NoticeKind::Coverage,
         .text = fmt::format("Races in global memory were looked for within {} parts of the launch, one after another, "
                             "but not from one part to another: the record of accesses is kept to {} MiB.",
                             checks_->restarts() + 1, GlobalHistory::kUsualLimitBytes >> 20)});
  }
  loose_ends_ = checks_->loose_ends();
  checks_.reset();
}

void CpuPasses::collect_hazards() {
  std::ranges::move(hazard_findings_.add(checks_->hazards(), arrays_.list()), std::back_inserter(new_hazards_));
}

NewHazards CpuPasses::take_hazards() {
  if (checks_) collect_hazards();
  return {std::exchange(new_hazards_, {}), hazard_findings_.take_limit_notice()};
}

std::optional<Schedule> CpuPasses::schedule() {
  return has_finished_ ? std::optional(schedule_below(launch_.shape.grid.volume())) : std::nullopt;
}

Schedule CpuPasses::schedule_below(std::uint64_t end) const {
  return simulate_schedule(totals_.steps_below(end), launch_.clusters(), launch_.device->sm_count,
                           launch_.blocks_per_sm,
                           launch_.program->reads(Source::Sm) ? Placement::InTurn : Placement::FirstFree);
}

void CpuPasses::trace(std::span<const std::uint64_t> blocks) {
  if (!exclusive_.journal.is_whole()) {
    return reporter_.notice(NoticeKind::Limited, fmt::format("The launch {}, so no further blocks can be traced.",
                                                             exclusive_.journal.reason()));
  }
  std::vector<std::uint64_t> missing;
  std::ranges::copy_if(blocks, std::back_inserter(missing), [this](std::uint64_t block) {
    return !traced_.contains(block) && launch_.clusters().beside(block, 0) < next_block_;
  });
  replay(missing);
}

void CpuPasses::trace_on_request(std::uint64_t block) {
  // A trial has been counted by other passes than these.
  if (!next_block_) has_finished_ = reporter_.summary().first_error.empty();
  if (exclusive_.journal.is_whole() && !traced_.contains(block)) replay({&block, 1});
}

void CpuPasses::require_journal() const {
  if (!exclusive_.journal.is_whole())
    throw std::runtime_error(fmt::format("the launch {}", exclusive_.journal.reason()));
}

bool CpuPasses::read_array(const Array& array, std::uint64_t offset, std::span<std::byte> into) {
  const std::byte* data = launch_.data_at(array.space, array.base + offset, into.size());
  if (data != nullptr) std::memcpy(into.data(), data, into.size());
  return data != nullptr;
}

std::vector<BlockTrace> CpuPasses::scout(std::span<const std::uint64_t> blocks, LaunchArrays& arrays) {
  std::vector<BlockTrace> traces;
  const auto reach = [&](const Region& region) { arrays.add(*launch_.memory->map().find(region.base)); };
  for (const std::uint64_t block : blocks) {
    if (std::optional<BlockTrace> trace = trace_unseen(launch_, block, reach)) traces.push_back(std::move(*trace));
  }
  return traces;
}

void CpuPasses::expect_cells(std::span<const Array> arrays, std::span<const CellRequest> requests) {
  expected_cells_.emplace(launch_, arrays, requests);
}

std::vector<CellResult> CpuPasses::read_cells(std::span<const CellRequest> requests) {
  const std::span<const Array> arrays = arrays_.list();
  std::optional<std::vector<CellResult>> results =
      expected_cells_ ? expected_cells_->take(arrays, requests) : std::nullopt;
  expected_cells_.reset();
  if (results) return std::move(*results);
  require_journal();
  Rewind rewind(exclusive_.journal, setup_.heap_before);
  CellWatch watch(launch_, arrays, requests);
  try {
    run_for(watch, rewind.exclusive);
  } catch (const BlockFailure&) {  // NOLINT(bugprone-empty-catch): the count ended here too, and has reported it.
  }
  results = watch.take(arrays, requests);
  if (!results) throw std::runtime_error("one of them has been freed");
  return std::move(*results);
}

TwinResult CpuPasses::run_twin(const TwinRequest& request) {
  require_journal();
  return TwinRun(setup_, launch_, request, timer_).run(arrays_.list(), exclusive_.journal);
}

void CpuPasses::send_trace(Block& block, bool at_once) {
  std::optional<BlockTrace> trace = block.take_trace(at_once);
  if (!trace) return;
  traced_.insert(trace->block);
  if (std::ranges::any_of(trace->warps,
                          [](const WarpTrace& warp) { return warp.capped && warp.events.size() < kTraceCap; }))
    reporter_.notice(NoticeKind::Limited,
                     "The trace of the first block ends early, so that it could be shown while the kernel ran.");
  reporter_.send_arrays(arrays_);
  reporter_.send_trace(std::move(*trace));
}

void CpuPasses::replay(std::span<const std::uint64_t> blocks) {
  const bool alone = traces_blocks_alone_;
  const Clusters clusters = launch_.clusters();
  const auto is_traced = [this](std::uint64_t block) { return traced_.contains(block); };
  while (!blocks.empty()) {
    const std::span<const std::uint64_t> asked = alone ? blocks.first(1) : blocks;
    blocks = blocks.subspan(asked.size());
    std::vector<std::uint64_t> wanted = clusters.completed(asked);
    const BlockRange range = alone ? BlockRange{wanted[0], wanted[0] + 1} : BlockRange{0, launch_.shape.grid.volume()};
    std::erase_if(wanted, is_traced);
    if (wanted.empty()) continue;
    Rewind rewind(exclusive_.journal, setup_.heap_before);
    GridRun grid(launch_, rewind.exclusive, {}, range, wanted);
    timer_.start();
    try {
      while (!std::ranges::all_of(wanted, is_traced) && (has_finished_ || timer_.elapsed() < kTimeAfterFault)) {
        grid.run_round([this](Block& block) { send_trace(block, false); });
        rewind.exclusive.output->flush();
        if (timer_.is_tick(grid))
          reporter_.announce("Tracing", static_cast<float>(grid.next_block()) / static_cast<float>(wanted.back() + 1));
      }
    } catch (const BlockFailure&) {
      return;  // It has been reported.
    }
  }
}

}  // namespace wg::engine::cpu
