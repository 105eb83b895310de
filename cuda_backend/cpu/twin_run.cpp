#include "cuda_backend/cpu/twin_run.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <set>
#include <stdexcept>
#include <utility>

#include "cuda_backend/cpu/loaded_module.h"
#include "cuda_backend/cpu/rewind.h"
#include "cuda_backend/cpu/site_reach.h"
#include "cuda_backend/engine/steps/twin_difference.h"

namespace wg::engine::cpu {
namespace {

/// A trace is full long before this, so the twin is then in a loop that leaves none, or waits for a warp that is.
constexpr std::chrono::seconds kMostTwinTime{3};
/// Undoing more than this takes longer than a block's steps do.
constexpr std::uint64_t kQuicklyUndoneBytes = std::uint64_t{4} << 20;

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
  twin_.is_mark.resize(twin_.sites.size());
  for (const Mark& mark : plan.twin->marks) twin_.is_mark.at(mark.site()) = true;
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

TwinResult TwinRun::run(std::span<const Array> own_arrays, UndoJournal& journal) {
  std::uint64_t written_bytes = 0;
  for (const std::uint64_t base : journal.regions()) written_bytes += launch_.memory->find(base)->bytes;
  // Most kernels never read their output, which can then stay as it is.
  const bool spares_undoing =
      written_bytes > kQuicklyUndoneBytes && !may_wait() && !blocks_depend() && setup_.plan.uncounted.empty();
  if (spares_undoing) {
    UndoJournal nothing;
    stale_ = &journal;
    run_from(nothing);
    stale_ = nullptr;
  }
  if (!spares_undoing || std::exchange(has_read_stale_, false)) run_from(journal);
  result_.arrays = arrays_with(own_arrays);
  return std::move(result_);
}

bool TwinRun::has_read_stale(Block& block) const {
  const auto is_read_output = [this](const RegionUse& use) {
    return use.loads.parts != 0 && stale_->touches(use.region());
  };
  return stale_ != nullptr && std::ranges::any_of(block.state().global.uses(), is_read_output);
}

void TwinRun::run_from(UndoJournal& journal) {
  result_ = {};
  Rewind rewind(journal, setup_.heap_before);
  Exclusive& exclusive = rewind.exclusive;
  // The first block of each cluster stands for it.
  std::set<std::uint64_t> wanted;
  for (const std::uint64_t block : request_.blocks) wanted.insert(launch_.clusters().beside(block, 0));
  // A block may wait for later ones.
  if (may_wait()) return trace({0, launch_.shape.grid.volume()}, false, exclusive);
  const bool depend = blocks_depend();
  BlockRange neighbours;
  for (auto next = wanted.begin(); next != wanted.end() && result_.cut_short.empty() && !has_read_stale_;) {
    if (depend) pass_over({neighbours.end, *next}, exclusive);
    neighbours = {*next, *next};
    for (; next != wanted.end() && *next == neighbours.end; ++next) ++neighbours.end;
    trace(neighbours, depend && next != wanted.end(), exclusive);
  }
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
  std::vector<std::uint64_t> wanted;
  std::ranges::copy_if(request_.blocks, std::back_inserter(wanted), [&](std::uint64_t block) {
    const std::uint64_t first = launch_.clusters().beside(block, 0);
    return first >= blocks.first && first < blocks.end;
  });
  const std::size_t goal = result_.traces.size() + wanted.size();
  GridRun grid(twin_, exclusive, {}, blocks, wanted);
  const auto take = [&](Block& block, bool at_once) {
    // An atomic reads too.
    has_read_stale_ = has_read_stale_ || has_read_stale(block) || (stale_ != nullptr && exclusive.was_needed);
    if (std::optional<BlockTrace> trace = block.take_trace(at_once)) result_.traces.push_back(std::move(*trace));
  };
  timer_.start();
  try {
    while (!grid.is_finished() && !has_read_stale_ && (to_the_end || result_.traces.size() < goal)) {
      if (timer_.elapsed() > kMostTwinTime) {
        result_.cut_short = "it ran for too long";
        break;
      }
      grid.run_round([&](Block& block) { take(block, false); });
      exclusive.output->flush();
      timer_.end_if_due(grid);
    }
  } catch (const BlockFailure& failure) {
    result_.cut_short = failure.is_stuck() ? "its threads wait for each other" : "a thread could not go on";
  }
  grid.visit_resident([&](Block& block) { take(block, true); });
}

}  // namespace wg::engine::cpu
