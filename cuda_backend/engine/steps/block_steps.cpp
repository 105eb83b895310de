#include "cuda_backend/engine/steps/block_steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/analysis/arrays/kept_cells.h"
#include "core/trace/site_traits.h"
#include "core/trace/trace_bytes.h"
#include "cuda_backend/engine/cells/cell_windows.h"
#include "cuda_backend/engine/steps/twin_difference.h"

namespace wg::engine {
namespace {

constexpr std::uint64_t kMostStepEvents = 16384;
/// What the warps of one run of a twin share, if each event holds one word for each lane.
constexpr std::uint64_t kTwinRunBytes = std::uint64_t{96} << 20;
/// An event ends with the block that takes it past this. Small ones reuse memory, and are saved while the next is made.
constexpr std::uint64_t kStepsEventBytes = std::uint64_t{128} << 10;
/// One request is served up to here, which is at least all of a launch that is traced whole.
constexpr std::uint64_t kMostAskedThreads = 4 * kMostWholeThreads;

/// Drops what marks have no use for: all their addresses, which then share one run of zeros, and most of their values.
WarpTrace without_mark_data(const WarpTrace& warp, std::span<const Site> sites, std::span<const Mark* const> marks) {
  WarpTrace lean{.capped = warp.capped};
  lean.events.reserve(warp.events.size());
  lean.addresses.reserve(warp.addresses.size() + kWarpSize);
  lean.values.reserve(warp.values.size());
  for (const TraceEvent& event : warp.events)
    lean.addresses.resize(std::max<std::size_t>(lean.addresses.size(), std::popcount(event.mask())));
  for (const TraceEvent& event : warp.events) {
    const Site& site = sites[event.site()];
    const Mark* mark = marks[event.site()];
    const auto lanes = static_cast<std::size_t>(std::popcount(event.mask()));
    const std::uint8_t words = mark == nullptr || mark->kind() == MarkKind::Value ? event.value_words() : 0;
    lean.events.emplace_back(event.clock(), event.site(), event.mask(), event.detail(),
                             mark != nullptr ? 0 : lean.addresses.size(), lean.values.size(), words, event.space());
    const auto append = [](auto& to, const auto& from, std::size_t first, std::size_t count) {
      if (count > 0) to.insert(to.end(), from.begin() + first, from.begin() + first + count);
    };
    if (mark == nullptr && traits_of(site).has_addresses)
      append(lean.addresses, warp.addresses, event.first_address(), lanes * site.addresses_per_lane);
    append(lean.values, warp.values, event.first_value(), lanes * words);
  }
  return lean;
}

void strip_marks(std::span<BlockTrace> traces, const KernelPlan& twin) {
  std::vector<const Mark*> marks(twin.kernel->sites.size());
  for (const Mark& mark : twin.twin->marks) marks.at(mark.site()) = &mark;
  for (BlockTrace& trace : traces) {
    for (WarpTrace& warp : trace.warps) warp = without_mark_data(warp, twin.kernel->sites, marks);
  }
}

}  // namespace

std::uint32_t step_cap(std::uint64_t blocks, Dim3 block) {
  const std::uint64_t bytes_of_one_each = warps_in(block) * sizeof(TraceEvent) + block.volume() * sizeof(std::uint32_t);
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(kTwinRunBytes / (blocks * bytes_of_one_each), kTraceCap, kMostStepEvents));
}

std::optional<BlockSteps::Work> BlockSteps::work_for(std::span<const std::uint64_t> blocks, Patience patience) {
  std::set<std::uint64_t> wanted;
  for (const std::uint64_t block : blocks) {
    if (block < subject_.shape.grid.volume() && !tried_.contains(block)) wanted.insert(block);
    if (wanted.size() * subject_.shape.block.volume() >= kMostAskedThreads) break;
  }
  const ModulePlan* twin = wanted.empty() ? nullptr : run_.twins.find(*subject_.plan, patience, reporter_.client());
  if (twin == nullptr) return std::nullopt;
  return Work{twin, {wanted.begin(), wanted.end()}};
}

std::optional<BlockSteps::Work> BlockSteps::unasked() {
  const UnaskedSteps setting = reporter_.settings().steps;
  std::vector<std::uint64_t> blocks;
  for (const BlockTrace& trace : reporter_.traces()) blocks.push_back(trace.block);
  if (setting == UnaskedSteps::Never || blocks.empty()) return std::nullopt;
  // The second half is for kernels that are yet to come.
  const std::uint64_t limit = RunSteps::kBytes / (subject_.earlier_launches == 0 ? 1 : 2);
  if (!reporter_.is_trial() && run_.spent_bytes >= limit) {
    reporter_.notice(NoticeKind::Limited,
                     fmt::format("Variables have used their share of {} MiB for one run, so this launch has them only "
                                 "on request.",
                                 limit >> 20));
    return std::nullopt;
  }
  return work_for(blocks, setting == UnaskedSteps::Always ? Patience::Endless : Patience::None);
}

std::optional<BlockSteps::Work> BlockSteps::asked(std::span<const std::uint64_t> blocks) {
  std::optional<Work> work = work_for(blocks, Patience::UntilCommand);
  if (work) work->is_asked = true;
  return work;
}

void BlockSteps::send(PassExecutor& executor, const Work& work, const LaunchCells& cells) {
  tried_.insert(work.blocks.begin(), work.blocks.end());
  TwinResult result;
  const TwinRequest request{work.twin, work.blocks, step_cap(work.blocks.size(), subject_.shape.block)};
  if (const std::optional<std::string> cause = failure_of([&] { result = executor.run_twin(request); })) {
    return reporter_.send(
        Steps{.remark = fmt::format("There are no variables, since the debug twin could not run: {}.", *cause)});
  }
  const KernelPlan& twin = work.twin->kernels.front();
  const std::vector<Array>& own_arrays = executor.arrays().list();
  complete_arrays(*result.arrays, subject_.shape, executor);
  cells.guess_shapes(*result.arrays, twin, result.traces);
  Steps steps{.arrays = result.arrays->list(), .blocks = std::move(result.traces)};
  for (Array& array : steps.arrays) {
    const auto own = std::ranges::find_if(own_arrays, [&](const Array& each) {
      return has_cells(each) && each.space == array.space && each.base == array.base && each.bytes == array.bytes;
    });
    if (own != own_arrays.end()) array = *own;
  }
  if (!result.cut_short.empty()) {
    steps.remark = fmt::format("The steps end early, since the debug twin was stopped: {}.", result.cut_short);
  } else if (reporter_.summary().is_complete) {
    steps.remark =
        twin_difference({subject_.plan, subject_.shape.block, own_arrays, cells.overviews(), reporter_.traces()},
                        twin.kernel->sites, steps.blocks);
  }
  strip_marks(steps.blocks, twin);
  send_in_parts(std::move(steps), !work.is_asked && !reporter_.is_trial());
}

void BlockSteps::send_in_parts(Steps steps, bool is_charged) {
  std::vector<BlockTrace> traces = std::exchange(steps.blocks, {});
  auto next = traces.begin();
  do {
    Steps part = steps;
    std::uint64_t bytes = 0;
    for (; next != traces.end() && bytes < kStepsEventBytes; ++next) {
      next->launch = reporter_.launch();
      bytes += bytes_of(*next);
      part.blocks.push_back(std::move(*next));
    }
    if (is_charged) run_.spent_bytes += bytes;
    reporter_.send(std::move(part));
  } while (next != traces.end());
}

}  // namespace wg::engine
