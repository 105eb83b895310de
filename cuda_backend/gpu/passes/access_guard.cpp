#include "cuda_backend/gpu/passes/access_guard.h"

#include <algorithm>
#include <utility>

#include "core/analysis/opcodes/opcode.h"
#include "cuda_backend/engine/memory/site_bounds.h"
#include "cuda_backend/probes/differences.h"

namespace wg::engine::gpu {
namespace {

constexpr double kMsAfterFault = 2000;

/// Starts with an empty one at address 0, so that the probes' search always has an answer.
std::vector<Allocation> allocations_of(const MemoryMap& memory) {
  std::vector<Allocation> allocations(1);
  for (const auto& [base, allocation] : memory.by_base()) allocations.push_back(allocation);
  return allocations;
}

Problem problem_of(probes::Problem problem) {
  switch (problem) {
    case probes::Problem::Misaligned:
      return Problem::Misaligned;
    case probes::Problem::Trap:
      return Problem::Trap;
    case probes::Problem::Unwritten:
      return Problem::Unwritten;
    case probes::Problem::OutsideMask:
      return Problem::OutsideMask;
    default:
      return Problem::OutOfBounds;
  }
}

}  // namespace

MarkLayout::MarkLayout(const MemoryMap& memory) {
  BufferLayout layout;
  // Either end may lie within a word.
  for (const auto& [base, allocation] : memory.by_base())
    first[base] = layout.add<unsigned char>(allocation.bytes / probes::kBytesPerMark + 2);
  bytes = std::max<std::uint64_t>(layout.bytes(), 1);
}

AccessGuard::Offsets AccessGuard::lay_out(const KernelPlan& plan, std::size_t regions) {
  BufferLayout layout;
  return {layout.add<probes::Status>(1),
          layout.add<probes::StopFlag>(probes::kMaxShards),
          layout.add<probes::RegionUse>(regions),
          layout.add<probes::Fault>(plan.kernel->sites.size()),
          layout.add<std::uint64_t>(plan.kernel->sites.size()),
          layout.add<std::uint64_t>(plan.variables.size() * kWarpSize),
          layout.add<probes::Region>(regions),
          layout.bytes()};
}

AccessGuard::AccessGuard(KernelRunner& runner, const MemoryMap& memory, const LaunchArrays& arrays,
                         const Device& device, double watchdog_ms)
    : runner_(&runner),
      clone_(runner.clone(runner.plan().probed_symbol)),
      allocations_(allocations_of(memory)),
      offsets_(lay_out(runner.plan(), allocations_.size())),
      buffer_(runner.driver(), offsets_.end),
      shared_(shared_window(device, runner.driver().attribute(clone_, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) +
                                        runner.request().dynamic_shared_bytes)),
      shared_offset_mask_(runner.request().has_clusters() ? 0xffffff : 0xffffffff),
      watchdog_ms_(watchdog_ms) {
  choose_slots(arrays);
  const MarkLayout marks(memory);
  upload_regions(marks);
  describe_parameters(memory, marks);
  runner.stream().zero(buffer_.address(), offsets_.regions);
  runner.stream().synchronize();
}

void AccessGuard::use_tallied_clone(bool is_used) {
  clone_ = runner_->clone(is_used ? runner_->plan().tallied_symbol : runner_->plan().probed_symbol);
}

void AccessGuard::choose_slots(const LaunchArrays& arrays) {
  std::vector<Allocation> ranked(allocations_.begin() + 1, allocations_.end());
  std::ranges::stable_sort(ranked, {}, [&](const Allocation& allocation) {
    // Variables of one byte are the standard library's tag objects.
    const bool is_variable =
        allocation.variable != nullptr && allocation.bytes > 1 && !allocation.variable->type.empty();
    return std::tuple(arrays.index_of(allocation.base).value_or(UINT32_MAX), !is_variable,
                      -std::int64_t{allocation.number});
  });
  for (std::size_t i = 0; i < std::min(ranked.size(), kMaxFollowedArrays); ++i) slots_.push_back(ranked[i].base);
}

std::uint32_t AccessGuard::slot_at(std::uint64_t base) const {
  const auto slot = std::ranges::find(slots_, base);
  return slot == slots_.end() ? probes::kNoSlot : static_cast<std::uint32_t>(slot - slots_.begin());
}

std::uint32_t AccessGuard::region_of(std::uint64_t base) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(allocations_, base, {}, &Allocation::base) -
                                    allocations_.begin());
}

void AccessGuard::describe_parameters(const MemoryMap& memory, const MarkLayout& marks) {
  const KernelPlan& plan = runner_->plan();
  for (const OriginPlan& origin : plan.origins) {
    if (origin.parameter < 0 || std::cmp_greater_equal(origin.parameter, parameters_.size())) continue;
    const ParameterTarget target = target_of(plan, runner_->request().arguments, origin.parameter, memory);
    if (target.allocation == nullptr) continue;
    const Allocation& array = *target.allocation;
    const std::uint64_t bin_bytes = footprint_part_bytes(array.bytes);
    const std::uint32_t slot = slot_at(array.base);
    const bool is_quick = slot != probes::kNoSlot && array.bytes <= INT32_MAX;
    parameters_[origin.parameter] = {.base = array.base,
                                     .confining_bytes = target.confines ? array.bytes : 0,
                                     .first_mark = marks.first.at(array.base),
                                     .quick_bytes = is_quick ? static_cast<std::uint32_t>(array.bytes) : 0,
                                     .bin_bytes = static_cast<std::uint32_t>(bin_bytes),
                                     .bins_per_span = static_cast<std::uint32_t>(UINT32_MAX / bin_bytes),
                                     .slot = slot,
                                     .region = region_of(array.base)};
  }
}

void AccessGuard::upload_regions(const MarkLayout& marks) const {
  std::vector<probes::Region> regions;
  for (const Allocation& allocation : allocations_) {
    const std::uint64_t bin_bytes = footprint_part_bytes(allocation.bytes);
    regions.push_back({allocation.base, allocation.bytes, bin_bytes, 1.0F / static_cast<float>(bin_bytes),
                       slot_at(allocation.base), allocation.bytes == 0 ? 0 : marks.first.at(allocation.base)});
  }
  runner_->stream().upload<probes::Region>(buffer_.at<probes::Region>(offsets_.regions), regions);
}

std::optional<double> AccessGuard::run(probes::Control control, const OnTick& on_tick, std::chrono::milliseconds tick) {
  control.status = buffer_.at<probes::Status>(offsets_.status);
  control.stop_flags = buffer_.at<probes::StopFlag>(offsets_.stop_flags);
  control.regions = buffer_.at<probes::Region>(offsets_.regions);
  control.region_uses = buffer_.at<probes::RegionUse>(offsets_.uses);
  control.region_count = region_count();
  control.shared_offset_mask = shared_offset_mask_;
  control.cluster_blocks = static_cast<std::uint32_t>(std::max<std::uint64_t>(runner_->request().cluster.volume(), 1));
  control.shared_begin = shared_.own_begin;
  control.shared_end = shared_.own_end;
  control.shared_window_end = shared_.end;
  control.site_count = static_cast<std::uint32_t>(runner_->plan().kernel->sites.size());
  control.faults = buffer_.at<probes::Fault>(offsets_.faults);
  control.origins = buffer_.at<std::uint64_t>(offsets_.origins);
  std::ranges::copy(parameters_, control.parameters);
  control.variables = buffer_.at<std::uint64_t>(offsets_.variables);
  runner_->stream().zero(buffer_.address(), offsets_.regions);
  runner_->set_control(control);

  faults_before_stop_.reset();
  const auto stop = [&] {
    faults_before_stop_ = faults();
    // A fill might be a kernel, for which the GPU has no room.
    runner_->side_stream().upload<probes::StopFlag>(control.stop_flags,
                                                    std::vector(probes::kMaxShards, probes::StopFlag{1}));
  };
  std::optional<double> fault_ms;
  const auto monitor = [&](double ms) {
    const probes::Status now = status();
    if (now.gave_up != 0) return false;
    if (!fault_ms && now.any_fault != 0) fault_ms = ms;
    return (!on_tick || on_tick(ms)) && ms < fault_ms.value_or(ms) + kMsAfterFault &&
           (watchdog_ms_ == 0 || ms < watchdog_ms_);
  };
  try {
    const std::optional<double> ms =
        runner_->run(clone_, runner_->request().dynamic_shared_bytes, {monitor, stop, tick});
    note_writes();
    return ms;
  } catch (const ReplayTimeout& timeout) {
    if (timeout.has_stopped) note_writes();
    throw;
  }
}

void AccessGuard::note_writes() const {
  for (const Allocation& written : outputs()) runner_->memory().mark_written(written.base);
}

probes::Status AccessGuard::status() const {
  return runner_->side_stream().download(buffer_.at<probes::Status>(offsets_.status), 1).front();
}

std::vector<SiteFault> AccessGuard::faults() const {
  if (faults_before_stop_) return *faults_before_stop_;
  std::vector<SiteFault> found;
  if (status().any_fault == 0) return found;
  const std::vector<probes::Fault> by_site =
      runner_->side_stream().download(buffer_.at<probes::Fault>(offsets_.faults), runner_->plan().kernel->sites.size());
  const std::vector<std::uint64_t> origins =
      runner_->side_stream().download(buffer_.at<std::uint64_t>(offsets_.origins), by_site.size());
  for (std::uint32_t site = 0; site < by_site.size(); ++site) {
    const probes::Fault& fault = by_site[site];
    if (fault.problem == probes::Problem::None) continue;
    found.push_back({site, problem_of(fault.problem), static_cast<Space>(fault.space), fault.address, fault.block,
                     static_cast<std::uint32_t>(fault.thread),
                     origins[site] != 0 ? std::optional(origins[site] - 1) : std::nullopt});
  }
  return found;
}

std::vector<probes::RegionUse> AccessGuard::uses() const {
  return runner_->side_stream().download(buffer_.at<probes::RegionUse>(offsets_.uses), allocations_.size());
}

void AccessGuard::note_memory_use(LaunchArrays& arrays) const {
  const Stream& stream = runner_->side_stream();
  const KernelPlan& plan = runner_->plan();
  const std::vector<probes::RegionUse> uses = this->uses();
  for (std::size_t i = 1; i < uses.size(); ++i) {
    if (uses[i].read != 0 || uses[i].written != 0) arrays.add(allocations_[i]);
  }
  const std::vector<std::uint64_t> by_lane =
      stream.download(buffer_.at<std::uint64_t>(offsets_.variables), plan.variables.size() * kWarpSize);
  for (std::size_t i = 0; i < plan.variables.size(); ++i) {
    const std::uint64_t reported = std::ranges::max(std::span(by_lane).subspan(i * kWarpSize, kWarpSize));
    if (reported == 0) continue;
    const Array& array = *plan.variables[i].array;
    const std::uint32_t mask = array.space == Space::Shared ? shared_offset_mask_ : ~0U;
    arrays.add_variable(array, (reported - 1) & mask, runner_->request().dynamic_shared_bytes);
  }
}

bool AccessGuard::has_read(probes::RegionUse use) const {
  // An atomic reads too, but is noted as a write.
  const auto is_atomic = [](const Site& site) {
    return (site.kind == SiteKind::Atomic && site.space != Space::Shared) ||
           (site.kind == SiteKind::BulkCopy && opcode_of(site).operation());
  };
  return use.read != 0 || (use.written != 0 && std::ranges::any_of(runner_->plan().kernel->sites, is_atomic));
}

std::vector<Allocation> AccessGuard::inputs() const {
  const std::vector<probes::RegionUse> uses = this->uses();
  std::vector<Allocation> read;
  for (std::size_t i = 1; i < uses.size(); ++i) {
    if (has_read(uses[i])) read.push_back(allocations_[i]);
  }
  return read;
}

std::vector<Allocation> AccessGuard::outputs() const {
  const std::vector<probes::RegionUse> uses = this->uses();
  std::vector<Allocation> written;
  for (std::size_t i = 1; i < uses.size(); ++i) {
    if (uses[i].written != 0) written.push_back(allocations_[i]);
  }
  return written;
}

}  // namespace wg::engine::gpu
