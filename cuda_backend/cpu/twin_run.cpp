#include "cuda_backend/cpu/twin_run.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

#include "cuda_backend/cpu/loaded_module.h"
#include "cuda_backend/cpu/site_reach.h"
#include "cuda_backend/engine/steps/twin_difference.h"

namespace wg::engine::cpu {
namespace {

/// A trace is full long before this, so the twin is then in a loop that leaves none, or waits for a warp that is.
constexpr std::chrono::seconds kMostTwinTime{3};

}  // namespace

TwinRun::TwinRun(const PassSetup& setup, const LaunchState& launch, const TwinRequest& request, PassTimer& timer)
    : setup_(setup), launch_(launch), request_(request), timer_(timer), twin_(launch) {
  const KernelPlan& plan = request.module->kernels.front();
  LoadedModule& module = setup.module.twin(*request.module);
  const Decoded& decoded = module.kernel(plan);
  if (!decoded.refusals.empty())
    throw std::runtime_error("the CPU engine does not support " + decoded.refusals.begin()->what);
  twin_.program = &decoded.program;
  twin_.sites = plan.kernel->sites;
  twin_.reach = reach_of(plan, setup.arguments, decoded.program, module, launch.memory->map());
  twin_.constants = module.constants();
  // Its frames are much larger than the kernel's.
  twin_.stack_bytes = kMaxStackBytes;
  twin_.trace_cap = request.cap;
}

LaunchArrays TwinRun::arrays_with(std::span<const Array> own_arrays) const {
  const KernelPlan& plan = request_.module->kernels.front();
  const MemoryMap& memory = launch_.memory->map();
  LaunchArrays arrays(plan, setup_.arguments, memory);
  for (const Array& array : own_arrays) {
    if (array.space == Space::Global) arrays.add(*memory.find(array.base));
  }
  add_variables(arrays, plan, twin_);
  return arrays;
}

bool TwinRun::blocks_depend() const {
  const Program& program = *launch_.program;
  return program.uses_heap || std::ranges::any_of(program.ops, [this](const Op& op) {
           if (!op.is_ordered || op.site == kNoSite || op.space == Space::Shared) return false;
           return op.code == Code::Load || hears_of_order(launch_.sites[op.site]);
         });
}

TwinResult TwinRun::run(std::span<const Array> own_arrays, Exclusive& exclusive) {
  result_.arrays = arrays_with(own_arrays);
  const std::span<const std::uint64_t> wanted = request_.blocks;
  // A block may wait for later ones.
  if (launch_.workspace != 0 || !setup_.plan.waits.empty()) {
    trace({0, launch_.shape.grid.volume()}, false, exclusive);
    return std::move(result_);
  }
  const bool depend = blocks_depend();
  BlockRange neighbours;
  for (auto next = wanted.begin(); next != wanted.end() && result_.cut_short.empty();) {
    if (depend) pass_over({neighbours.end, *next}, exclusive);
    neighbours = {*next, *next};
    for (; next != wanted.end() && *next == neighbours.end; ++next) ++neighbours.end;
    trace(neighbours, depend && next != wanted.end(), exclusive);
  }
  return std::move(result_);
}

void TwinRun::pass_over(BlockRange blocks, Exclusive& exclusive) try {
  GridRun grid(launch_, exclusive, {}, blocks, {});
  timer_.start();
  bool has_failed = false;
  while (!grid.is_finished() && !(has_failed && timer_.elapsed() > kMostTwinTime)) {
    grid.run_round([&](Block& block) { has_failed = has_failed || block.state().fatal_fault; });
    exclusive.output->flush();
    timer_.end_if_due(grid);
  }
} catch (const BlockFailure&) {  // NOLINT(bugprone-empty-catch): it is the kernel's own, and has been reported.
}

void TwinRun::trace(BlockRange blocks, bool to_the_end, Exclusive& exclusive) {
  const std::vector<std::uint64_t> wanted(std::ranges::lower_bound(request_.blocks, blocks.first),
                                          std::ranges::lower_bound(request_.blocks, blocks.end));
  const std::size_t goal = result_.traces.size() + wanted.size();
  GridRun grid(twin_, exclusive, {}, blocks, wanted);
  const auto take = [this](Block& block, bool at_once) {
    if (std::optional<BlockTrace> trace = block.take_trace(at_once)) result_.traces.push_back(std::move(*trace));
  };
  timer_.start();
  try {
    while (!grid.is_finished() && (to_the_end || result_.traces.size() < goal)) {
      if (timer_.elapsed() > kMostTwinTime) {
        result_.cut_short = "it ran for too long";
        break;
      }
      grid.run_round([&](Block& block) { take(block, false); });
      exclusive.output->flush();
      timer_.end_if_due(grid);
    }
  } catch (const BlockFailure& failure) {
    result_.cut_short =
        failure.cause == BlockFailure::Cause::Deadlock ? "its threads wait for each other" : "a thread could not go on";
  }
  grid.visit_resident([&](Block& block) { take(block, true); });
}

}  // namespace wg::engine::cpu
