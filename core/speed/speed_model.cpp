#include "core/speed/speed_model.h"

#include <algorithm>

#include "core/analysis/costs/shapes.h"

namespace wg {
namespace {

constexpr std::size_t kMostKeptSpeeds = 1024;
constexpr double kTiedEstimates = 1.05;

std::array<std::uint32_t, 7> shape_key(const LaunchBegin& begin) {
  return {begin.kernel, begin.grid.x, begin.grid.y, begin.grid.z, begin.block.x, begin.block.y, begin.block.z};
}

}  // namespace

const Launch* SpeedModel::latest_traced_like(const Launch& launch) {
  for (const auto& all = recording_->launches(); looked_at_ < all.size() && all[looked_at_].ended; ++looked_at_) {
    if (!all[looked_at_].traces.empty()) traced_[shape_key(all[looked_at_].begin)] = looked_at_;
  }
  const auto found = traced_.find(shape_key(launch.begin));
  if (found == traced_.end()) return nullptr;
  const Launch& traced = recording_->launches()[found->second];
  return traced.begin.occupancy ? &traced : nullptr;
}

std::shared_ptr<const Speed> SpeedModel::of(const Launch& launch) {
  const LaunchBegin& begin = launch.begin;
  if (!launch.counts || !launch.counts->complete || !begin.occupancy || !recording_->device() ||
      begin.grid.volume() == 0 || warps_in(begin.block) == 0) {
    return nullptr;
  }
  const Launch* other = launch.traces.empty() ? latest_traced_like(launch) : nullptr;
  const Launch& traced = other != nullptr ? *other : launch;
  const Source source{traced.begin.launch, traced.traces.size()};
  if (speeds_.size() == kMostKeptSpeeds) speeds_.clear();
  std::shared_ptr<const Speed>& kept = speeds_[{begin.launch, source, launch.footprints.has_value()}];
  if (kept) return kept;
  const Hardware hardware(*recording_->device());
  const Kernel& kernel = recording_->kernel_of(launch);
  const auto [sample, is_new] = samples_.try_emplace(shape_key(begin));
  if (is_new || sample->second.first != source) sample->second = {source, sample_blocks(hardware, kernel, traced)};
  Speed speed =
      estimate(hardware, kernel, code_.try_emplace(begin.kernel, kernel).first->second, launch, sample->second.second);
  speed.is_sampled = !traced.traces.empty();
  return kept = std::make_shared<const Speed>(std::move(speed));
}

std::vector<const Launch*> SpeedModel::likely_best(std::span<const Launch* const> trials) {
  std::vector<const Launch*> best;
  std::ranges::copy_if(trials, std::back_inserter(best),
                       [&](const Launch* trial) { return is_right(*trial) && of(*trial) && of(*trial)->is_sampled; });
  if (best.empty() || differ_in_size(trials)) return {};
  const auto time_of = [&](const Launch* trial) { return of(*trial)->time_ns(); };
  std::ranges::stable_sort(best, {}, time_of);
  const double least = time_of(best.front());
  std::erase_if(best, [&](const Launch* trial) { return time_of(trial) > kTiedEstimates * least; });
  return best;
}

}  // namespace wg
