#include "cuda_backend/cpu/launch_totals.h"

#include <algorithm>
#include <utility>

namespace wg::engine::cpu {
namespace {

constexpr std::size_t kMaxBarrierPatterns = 4096;

}  // namespace

LaunchTotals::LaunchTotals(const LaunchState& launch, LaunchArrays& arrays) : launch_(&launch), arrays_(&arrays) {
  footprints_.blocks_per_entry = std::uint64_t{1} << footprint_shift(launch.shape.grid.volume());
  for (const Array& array : arrays.list()) {
    if (array.space == Space::Global) follow(array.base);
  }
}

std::optional<std::size_t> LaunchTotals::follow(std::uint64_t base) {
  std::optional<std::uint32_t> array = arrays_->index_of(base);
  if (!array) {
    arrays_->add(*launch_->memory->map().find(base));
    array = arrays_->index_of(base);
    if (!array) return std::nullopt;
  }
  const std::size_t place = std::ranges::find(traffic_, *array, &ArrayTraffic::array) - traffic_.begin();
  if (place == kMaxFollowedArrays) return std::nullopt;
  if (place == traffic_.size()) {
    const std::vector<std::uint64_t> untouched((launch_->shape.grid.volume() - 1) / footprints_.blocks_per_entry + 1);
    traffic_.push_back({.array = *array});
    footprints_.arrays.push_back({.array = *array, .loads = untouched, .stores = untouched});
  }
  return place;
}

void LaunchTotals::take_from(Block& block) {
  BlockState& state = block.state();
  for (RegionUse& use : state.global.uses()) {
    const std::optional<std::size_t> place = follow(use.region().base);
    if (!place) continue;
    traffic_[*place].load_sectors += std::exchange(use.loads.sectors, 0);
    traffic_[*place].store_sectors += std::exchange(use.stores.sectors, 0);
    Footprint& footprint = footprints_.arrays[*place];
    footprint.loads[state.index / footprints_.blocks_per_entry] |= use.loads.parts;
    footprint.stores[state.index / footprints_.blocks_per_entry] |= use.stores.parts;
  }
  faults_.merge(std::exchange(state.faults, {}));
  if (!fatal_fault_) fatal_fault_ = state.fatal_fault;
  if (!block.is_finished()) return;

  ++blocks_finished_;
  all_steps_ += state.steps;
  if (state.index < kMaxScheduledBlocks) {
    steps_.resize(std::max<std::size_t>(steps_.size(), state.index + 1));
    steps_[state.index] = state.steps;
  }
  if (barrier_patterns_.size() < kMaxBarrierPatterns || barrier_patterns_.contains(state.barrier_signature))
    ++barrier_patterns_.try_emplace(state.barrier_signature, 0, state.index).first->second.blocks;
}

std::vector<SiteFault> LaunchTotals::faults() const {
  std::vector<SiteFault> all;
  all.reserve(faults_.size());
  for (const auto& [site, fault] : faults_) all.push_back(fault);
  return all;
}

}  // namespace wg::engine::cpu
