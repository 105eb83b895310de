#include "cuda_backend/gpu/gpu_passes.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "cuda_backend/engine/memory/input_checksum.h"
#include "cuda_backend/gpu/passes/schedule_pass.h"
#include "cuda_backend/gpu/passes/time_pass.h"
#include "cuda_backend/gpu/passes/trace_pass.h"
#include "cuda_backend/gpu/passes/unwritten_pass.h"

namespace wg::engine::gpu {
namespace {

/// A longer schedule or first trace would take longer to send than a change of shape may.
constexpr std::uint32_t kMaxTrialEvents = 8192;
constexpr std::uint64_t kMaxTrialBlocks = std::uint64_t{1} << 16;
/// What all the warps of a pass that is only for the checks may trace together. Each event takes up to 2 KiB.
constexpr std::uint32_t kMaxCheckedEvents = 1U << 15;
constexpr std::size_t kMaxCheckedBlocks = 8;
/// More blocks than hold so many are traced in several replays.
constexpr std::uint64_t kMaxTracedThreads = 8192;

}  // namespace

void fail_softly(const Driver& driver, const DriverError& error) {
  if (driver.context_synchronize() == CUDA_SUCCESS) throw error;
  throw GpuLost(fmt::format("The kernel failed on the GPU in a way that the probes do not check: {}.", error.what()));
}

void GpuPasses::start_guard() { guard_.emplace(runner_, memory_, arrays_, *setup_.device, setup_.watchdog_ms); }

std::uint64_t GpuPasses::input_checksum() {
  std::vector<Allocation> inputs = guard_->inputs();
  std::ranges::copy(constant_variables(*setup_.driver, runner_.request().function, *setup_.plan),
                    std::back_inserter(inputs));
  runner_.memory().restore_written();
  const auto read = [&](std::uint64_t address, std::span<std::byte> bytes) {
    runner_.stream().copy(reinterpret_cast<std::uint64_t>(bytes.data()), address, bytes.size());
    runner_.stream().synchronize();
  };
  return engine::input_checksum(*setup_.plan, runner_.request().arguments, memory_, inputs, read);
}

void GpuPasses::describe(std::span<SiteFault> faults) {
  for (const SiteFault& fault : faults) {
    if (const Allocation* meant = memory_.find(fault.origin.value_or(0));
        meant != nullptr && fault.space == Space::Global)
      arrays_.add(*meant);
  }
  refine_problems(faults, memory_);
}

std::vector<SiteFault> GpuPasses::check_reads() try {
  if (setup_.plan->hidden_writes || !reads_unwritten(guard_->inputs(), *setup_.unwritten)) return {};
  reporter_.announce("Checking the reads of");
  std::optional<std::vector<SiteFault>> faults =
      run_unwritten_pass(runner_, *guard_, memory_, *setup_.unwritten, setup_.device->sm_count);
  if (!faults) {
    reporter_.notice(NoticeKind::Coverage,
                     "There was no time or room to look for reads of memory that nothing has written.");
    return {};
  }
  const auto others =
      std::ranges::partition(*faults, [](const SiteFault& fault) { return fault.problem == Problem::Unwritten; });
  checks_.add(std::span(faults->begin(), others.begin()));
  describe(others);
  return {others.begin(), others.end()};
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

void GpuPasses::check_order(std::span<const std::uint64_t> unusual) try {
  reporter_.announce("Checking");
  const std::uint64_t in_grid = runner_.request().grid.volume();
  std::vector<std::uint64_t> blocks{0, in_grid - 1, in_grid / 2};
  blocks.insert(blocks.end(), unusual.begin(), unusual.end());
  blocks.resize(std::min<std::size_t>(blocks.size(), kMaxCheckedBlocks));
  blocks = clusters().completed(blocks);
  const auto reaches_end = [&](std::span<const std::uint64_t> some, std::uint32_t events) {
    const auto cap = static_cast<std::uint32_t>(events / (some.size() * warps_in(runner_.request().block)));
    const bool is_whole = checks_.add(run_trace_pass(runner_, *guard_, {some, cap, uses_}));
    guard_->note_memory_use(arrays_);
    return is_whole;
  };
  // Long blocks are checked at their start, and one of them much farther.
  if (!reaches_end(blocks, kMaxCheckedEvents))
    reaches_end(clusters().completed(std::span(blocks).first(1)), 2 * kMaxCheckedEvents);
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

NewHazards GpuPasses::take_hazards() {
  std::vector<Finding> findings = checks_.take_findings(arrays_.list());
  // A store that was left out is no reason for a warning about the load after it.
  if (has_faults_) std::erase_if(findings, [](const Finding& finding) { return finding.severity != Severity::Error; });
  return {std::move(findings), checks_.take_limit_notice()};
}

std::vector<Notice> GpuPasses::coverage() const {
  const std::optional<Notice> notice = checks_.coverage_notice();
  return notice ? std::vector{*notice} : std::vector<Notice>();
}

std::optional<Schedule> GpuPasses::schedule() try {
  if (!is_clean_) return std::nullopt;
  reporter_.announce("Following the blocks of");
  return run_schedule_pass(runner_, setup_.device->sm_count,
                           reporter_.is_trial() ? kMaxTrialBlocks : kMaxScheduledBlocks);
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

std::optional<Timing> GpuPasses::time() try {
  if (!is_clean_) return std::nullopt;
  reporter_.announce("Timing");
  const Timing timing = run_time_pass(runner_);
  if (setup_.plan->prints)
    reporter_.notice(NoticeKind::Limited, "The counts, schedule and time leave out the work inside printf.");
  return timing;
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

void GpuPasses::trace(std::span<const std::uint64_t> blocks) try {
  if (!guard_) start_guard();
  if (blocks.empty()) locate_local_arrays();
  const std::uint32_t cap = reporter_.is_trial() && !has_faults_
                                ? std::min(kTraceCap, kMaxTrialEvents / warps_in(runner_.request().block))
                                : kTraceCap;
  std::vector<std::uint64_t> leaders;
  std::ranges::copy_if(blocks, std::back_inserter(leaders),
                       [this](std::uint64_t block) { return clusters().rank_of(block) == 0; });
  const std::size_t at_once =
      std::max<std::size_t>(kMaxTracedThreads / runner_.request().block.volume() / clusters().blocks_in_each(), 1);
  for (std::size_t first = 0; first < leaders.size(); first += at_once)
    send_traces(std::span(leaders).subspan(first, std::min(at_once, leaders.size() - first)), cap);
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

void GpuPasses::trace_on_request(std::uint64_t block) try {
  if (!guard_) start_guard();
  send_traces(std::span(&block, 1), kTraceCap);
} catch (const ReplayTimeout& timeout) {
  time_out(timeout);
}

void GpuPasses::locate_local_arrays() {
  const auto is_local = [](const VariablePlan& variable) { return variable.array->space == Space::Local; };
  if (std::ranges::none_of(setup_.plan->variables, is_local) ||
      std::ranges::count(arrays_.list(), Space::Local, &Array::space) > 0) {
    return;
  }
  // The pass ends once the first block has started.
  const std::uint64_t first_block = 0;
  static_cast<void>(run_trace_pass(runner_, *guard_, {std::span(&first_block, 1), 1}));
  guard_->note_memory_use(arrays_);
  reporter_.send_arrays(arrays_);
}

Clusters GpuPasses::clusters() const { return {runner_.request().grid, runner_.request().cluster}; }

void GpuPasses::send_traces(std::span<const std::uint64_t> wanted, std::uint32_t cap) {
  reporter_.announce("Tracing");
  const std::vector<std::uint64_t> blocks = clusters().completed(wanted);
  std::vector<BlockTrace> traces =
      run_trace_pass(runner_, *guard_, {.blocks = blocks, .cap = cap, .is_frequent = reporter_.settings().keep_arrays});
  guard_->note_memory_use(arrays_);
  reporter_.send_arrays(arrays_);
  if (!reporter_.is_trial()) checks_.add(traces);
  for (BlockTrace& trace : traces) reporter_.send_trace(std::move(trace));
}

std::optional<LoopPosition> GpuPasses::last_loop() const {
  const std::uint64_t loop = guard_->status().stopped_in_loop;
  const LoopPosition position{static_cast<std::int32_t>(loop >> 32) - 1, static_cast<std::uint32_t>(loop)};
  return position.file >= 0 ? std::optional(position) : std::nullopt;
}

void GpuPasses::time_out(const ReplayTimeout& timeout) {
  if (runner_.is_in_scope() && !timeout.has_stopped) throw GpuLost(kCannotBeStopped);
  if (timeout.has_stopped) guard_->note_memory_use(arrays_);
  throw PassTimeout(timeout.has_stopped ? last_loop() : std::nullopt, ", probes included");
}

}  // namespace wg::engine::gpu
