#include "cuda_backend/gpu/gpu_replays.h"

#include "core/analysis/opcodes/opcode.h"

#include <stdexcept>
#include <utility>

#include "cuda_backend/gpu/driver/driver_queries.h"

namespace wg::engine::gpu {
namespace {

/// No probe checks what a warpgroup's product reads, and a fault there would end the program.
bool suits_warpgroups(const KernelPlan& plan, const LaunchShape& own, const LaunchShape& trial) {
  constexpr std::uint32_t kWarpgroupThreads = 4 * kWarpSize;
  return std::ranges::count(plan.kernel->sites, Mnemonic::Wgmma, mnemonic_of) == 0 ||
         (trial.block.volume() % kWarpgroupThreads == 0 && trial.dynamic_shared_bytes >= own.dynamic_shared_bytes);
}

}  // namespace

GpuReplays::GpuReplays(const PassSetup& setup, LaunchReporter& reporter, const LaunchRequest& request, MemoryMap memory)
    : setup_(setup),
      memory_(std::move(memory)),
      runner_(*setup.driver, request, *setup.plan, reporter.client(), reporter.timeout_seconds()),
      arrays_(*setup.plan, request.arguments, memory_),
      own_(setup, reporter, runner_, memory_, arrays_) {
  if (setup.plan->writes_surfaces) runner_.memory().save(*setup.surface_arrays);
}

bool GpuReplays::keep_own_output() {
  runner_.memory().save(memory_);
  auto outputs = std::make_unique<MarkedOutputs>(runner_, memory_, probes::MarkUse::Writes);
  if (own_.has_counts()) {
    // It has ended once, and marks must not make it end the program by a timeout.
    const KernelRunner::Scope unlimited(runner_, runner_.request(), *setup_.plan, 0);
    marked_ms_ = own_.mark_writes(outputs->fresh_marks());
    if (!marked_ms_ && !own_.has_faults()) return false;
    outputs->keep_as_own(own_.written());
  }
  outputs_ = std::move(outputs);
  pool_.emplace(*setup_.driver);
  return true;
}

bool GpuReplays::keep_own_reads() {
  if (reads_ || !own_.is_clean()) return reads_ != nullptr;
  auto reads = std::make_unique<MarkedOutputs>(runner_, memory_, probes::MarkUse::Reads);
  const KernelRunner::Scope unlimited(runner_, runner_.request(), *setup_.plan, 0);
  const std::optional<std::vector<Allocation>> inputs = own_.mark_reads(reads->fresh_marks());
  if (!inputs) return false;
  reads->keep_as_own(*inputs);
  reads_ = std::move(reads);
  return true;
}

bool GpuReplays::with_own_outputs(Dumped what, const UseOutputs& use) {
  if (setup_.plan->hidden_writes || !own_.is_clean()) return false;
  if (!(what == Dumped::Writes ? keep_own_output() : keep_own_reads())) return false;
  use(what == Dumped::Writes ? *outputs_ : *reads_);
  return true;
}

void GpuReplays::prepare(ShapeTrial& trial) {
  if (setup_.plan->unchecked_accesses)
    throw std::runtime_error("the kernel has accesses that cannot be checked, and an overrun would end the program");
  if (!suits_warpgroups(*setup_.plan, runner_.request().shape(), trial.shape))
    throw std::runtime_error("wgmma needs whole warpgroups of 128 threads, and all of its tiles' shared memory");
  if (!own_.can_find_races()) throw std::runtime_error("the kernel synchronises in a way that cannot be checked");
  if (!outputs_ && !keep_own_output())
    throw std::runtime_error("the program's own launch runs longer than this GPU's display allows");
  // A tallied count is several times faster than any trial's.
  if (marked_ms_) trial.reporter.limit_trial(*marked_ms_);
  trial.arrays.emplace(*setup_.plan, runner_.request().arguments, memory_);
}

void GpuReplays::with_passes(ShapeTrial& trial, const std::function<void(GpuPasses&)>& use) try {
  const LaunchRequest request = runner_.request().reshaped(trial.shape);
  const SharedMemoryOptIn opt_in(*setup_.driver, request);
  const KernelRunner::Scope scope(runner_, request, *setup_.plan, trial.reporter.timeout_seconds());
  GpuPasses passes(setup_, trial.reporter, runner_, memory_, *trial.arrays, outputs_.get());
  use(passes);
} catch (const DriverError& error) {
  fail_softly(*setup_.driver, error);
}

void GpuReplays::with_trial(ShapeTrial& trial, const UseTrial& use) {
  with_passes(trial, [&](GpuPasses& passes) { use(passes, *outputs_); });
}

void GpuReplays::with_reads(ShapeTrial& trial, const UseOutputs& use) {
  if (!own_.is_clean()) return;
  if (!keep_own_reads()) throw std::runtime_error(kOutlastsWatchdog);
  with_passes(trial, [&](GpuPasses& passes) {
    if (!passes.mark_reads(reads_->fresh_marks())) throw std::runtime_error(kOutlastsWatchdog);
  });
  use(*reads_);
}

}  // namespace wg::engine::gpu
