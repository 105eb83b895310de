#include "cuda_backend/cpu/cpu_launch.h"

#include <chrono>
#include <cstring>
#include <vector>

#include "cuda_backend/cpu/site_reach.h"
#include "cuda_backend/engine/waits.h"

namespace wg::engine::cpu {
namespace {

constexpr std::uint64_t kMaxUndoBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kWorkspaceBytes = 64;
/// More than a grid takes to start further blocks, when those that it has wait for them.
constexpr std::uint64_t kRoundsBetweenWaitChecks = 20;
constexpr std::chrono::milliseconds kTimeBetweenPauses{1};

std::vector<std::byte> pack_arguments(const Routine& kernel, void* const* arguments) {
  std::vector<std::byte> bytes;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Extent extent = kernel.parameters[i];
    bytes.resize(extent.offset + extent.bytes);
    std::memcpy(bytes.data() + extent.offset, arguments[i], extent.bytes);
  }
  return bytes;
}

/// Whether it is the registers that keep a block of an allowed size from running.
bool needs_too_many_registers(const DeviceAttributes& device, const KernelPlan& kernel, Dim3 block) {
  const auto threads = static_cast<std::int64_t>(block.volume());
  return threads <= device(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK) &&
         threads > most_threads_with(device, kernel.registers);
}

}  // namespace

std::optional<Misfit> fit_launch(LaunchBegin& begin, const DeviceState& state, const LaunchRequest& request,
                                 const KernelAttributes& attributes, const LaunchShape& shape) {
  std::optional<std::string> broken = add_resources(begin, state.attributes, attributes, shape);
  const bool has_room_for_a_block = !broken && begin.occupancy->blocks_per_sm > 0;
  if (!broken) broken = broken_residency(begin, state.device, request.is_cooperative);
  if (!broken) return std::nullopt;
  if (has_room_for_a_block) return Misfit{LaunchResult::CooperativeLaunchTooLarge, *broken};
  const bool lacks_registers = needs_too_many_registers(state.attributes, *request.kernel, shape.block);
  return Misfit{lacks_registers ? LaunchResult::LaunchOutOfResources : LaunchResult::InvalidValue, *broken};
}

CpuLaunch::CpuLaunch(DeviceState& state, const LaunchRequest& request, LoadedModule& module, const Program& program)
    : state_(state),
      request_(request),
      module_(module),
      program_(program),
      fitted_(launch_begin(request.shape)),
      misfit_(fit_launch(fitted_, state, request, request.attributes, request.shape)) {}

std::optional<std::string> CpuLaunch::fit(LaunchBegin& begin) {
  begin = fitted_;
  return misfit_ ? std::optional(misfit_->text) : std::nullopt;
}

std::optional<std::string> CpuLaunch::fit_trial(LaunchBegin& begin, const LaunchShape& shape) {
  const KernelAttributes opted_in = [this](CUfunction_attribute which) {
    return which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
               ? most_dynamic_shared_bytes(state_.attributes, request_.attributes)
               : request_.attributes(which);
  };
  const std::optional<Misfit> misfit = fit_launch(begin, state_, request_, opted_in, shape);
  return misfit ? std::optional(misfit->text) : std::nullopt;
}

PassExecutor* CpuLaunch::unstudied_run(LaunchContext& context) {
  set_up(context, false);
  return passes_ ? &*passes_ : nullptr;
}

ReplayExecutor& CpuLaunch::open_replays(LaunchContext& context) {
  const PassSetup setup = set_up(context, true);
  return replays_.emplace(
      setup, CpuReplays::Own{launch_, context.reporter, exclusive_->journal, passes_ ? &*passes_ : nullptr});
}

PassSetup CpuLaunch::set_up(LaunchContext& context, bool is_studied) {
  DeviceMemory& memory = state_.memory;
  const std::uint64_t heap_bytes = state_.limits.heap_bytes;
  if (program_.uses_heap && !state_.heap)
    state_.heap.emplace(memory.require(heap_bytes, MemoryKind::Heap, &state_.heap_name).base, heap_bytes);
  if (request_.is_cooperative && state_.workspace == nullptr)
    state_.workspace = &memory.require(kWorkspaceBytes, MemoryKind::Variable, &state_.workspace_name);
  launch_ = {.program = &program_,
             .sites = request_.kernel->kernel->sites,
             .reach = reach_of(*request_.kernel, request_.arguments, program_, module_, memory.map()),
             .device = &state_.device,
             .memory = &memory,
             .textures = &state_.textures,
             .constants = module_.constants(),
             .number = context.reporter.launch(),
             .shape = request_.shape,
             .blocks_per_sm = misfit_ ? 0 : fitted_.occupancy->blocks_per_sm,
             .stack_bytes = state_.limits.stack_bytes,
             .arguments = pack_arguments(program_.routines.front(), request_.arguments),
             .workspace = request_.is_cooperative ? state_.workspace->base : 0,
             .runtime = request_.runtime};
  if (program_.uses_heap && is_studied) heap_before_ = *state_.heap;
  // NOLINTNEXTLINE(modernize-make-unique): a journal cannot be moved into its place.
  exclusive_.reset(new Exclusive{.journal = UndoJournal(is_studied ? kMaxUndoBytes : 0),
                                 .heap = state_.heap ? &*state_.heap : nullptr,
                                 .output = &state_.output});
  const PassSetup setup{*request_.kernel, request_.arguments, module_, heap_before_, is_studied};
  if (misfit_) return setup;
  passes_.emplace(setup, launch_, arrays_.emplace(arrays_of(launch_, setup)), context.reporter, *exclusive_);
  if (request_.pause) passes_->after_round = wait_check(context);
  return setup;
}

std::function<void(const GridRun&)> CpuLaunch::wait_check(LaunchContext& context) {
  using Clock = std::chrono::steady_clock;
  return [this, &context, since = Clock::now(), rounds = std::uint64_t{0},
          waits = WaitDetector(*request_.kernel, request_.arguments, memory(), context.reporter.timeout_seconds())](
             const GridRun& grid) mutable {
    if (!context.reporter.is_detached()) {
      if (++rounds % kRoundsBetweenWaitChecks != 0 ||
          !waits.observe({.blocks_started = grid.blocks_started(), .sites = grid.site_counts()},
                         std::chrono::duration<double, std::milli>(Clock::now() - since).count())) {
        return;
      }
      exclusive_->journal.forget("ran beside the program");
      state_.memory.unwritten().note_unknown_work();
      context.detach(*waits.poll());
    } else if (Clock::now() - since < kTimeBetweenPauses) {
      return;
    }
    request_.pause();
    since = Clock::now();
  };
}

std::optional<std::string> CpuLaunch::go_ahead(const LaunchContext& /*context*/) {
  if (!passes_) return std::nullopt;
  UnwrittenMemory& unwritten = state_.memory.unwritten();
  if (exclusive_->journal.is_whole()) {
    std::vector<Allocation> written;
    for (const std::uint64_t base : exclusive_->journal.regions()) written.push_back(*memory().find(base));
    unwritten.note_launch(*request_.kernel, written, passes_->store_ends(), passes_->known_touches());
  } else {
    unwritten.note_unknown_work();
  }
  return std::nullopt;
}

}  // namespace wg::engine::cpu
