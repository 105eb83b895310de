#include "cuda_backend/gpu/passes/count_pass.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/trace/site_traits.h"
#include "cuda_backend/engine/launch/trace_choice.h"

namespace wg::engine::gpu {
namespace {

constexpr std::size_t kCounterWords = sizeof(probes::Counter) / sizeof(std::uint64_t);
/// All the shards are copied at each live reading.
constexpr std::size_t kMaxShardWords = 65536;
constexpr std::uint64_t kMaxBlockStates = std::uint64_t{1} << 20;
/// A generic site has a counter for each of these.
constexpr std::array kGenericSpaces{Space::Global, Space::Shared, Space::Local, Space::Constant, Space::Cluster};
static_assert(probes::plane_of(probes::Space::Cluster) + 1 == kGenericSpaces.size());

/// `usual` is usual_ideal() of the site.
Tally tally_of(std::span<const std::uint64_t> words, std::size_t row, std::uint64_t usual) {
  words = words.subspan(row * kCounterWords);
  const probes::Counter counter{words[0], words[1], words[2], words[3]};
  // A live reading may hold the other parts of a request before the request itself.
  const std::uint64_t lanes = counter.requests * kWarpSize;
  const std::uint64_t ideal = std::max<std::int64_t>(0, counter.requests * usual + counter.more_ideal);
  return {counter.requests, lanes - std::min(lanes, counter.idle_lanes), ideal + counter.excess, ideal};
}

}  // namespace

CountPass::Plan CountPass::make_plan(const KernelRunner& runner, std::size_t slots, std::uint32_t sm_count) {
  const std::vector<Site>& sites = runner.plan().kernel->sites;
  const std::uint64_t blocks = runner.request().grid.volume();
  const std::size_t planes = probes::kFirstGeneralPlane +
                             (std::ranges::count(sites, Space::Generic, &Site::space) > 0 ? kGenericSpaces.size() : 1);
  Plan plan;
  probes::Control& control = plan.control;
  control.traffic_word = static_cast<std::uint32_t>((probes::kTallyRows + planes * sites.size()) * kCounterWords);
  control.started_word = control.traffic_word + 2 * kMaxFollowedArrays;
  control.ends_word = control.started_word + 1;
  // Each counter lies in one sector.
  control.shard_words = (control.ends_word + sites.size() + kCounterWords - 1) / kCounterWords * kCounterWords;
  const std::size_t affordable = std::bit_floor(std::max<std::size_t>(1, kMaxShardWords / control.shard_words));
  control.shard_mask =
      static_cast<std::uint32_t>(std::min<std::size_t>({affordable, std::bit_ceil(sm_count), probes::kMaxShards})) - 1;
  control.footprint_shift = footprint_shift(blocks);
  control.footprint_entries = static_cast<std::uint32_t>((blocks - 1) >> control.footprint_shift) + 1;
  control.block_mask = static_cast<std::uint32_t>(std::bit_ceil(std::min(blocks, kMaxBlockStates))) - 1;

  BufferLayout layout;
  plan.shards = layout.add<std::uint64_t>(std::size_t{control.shard_words} * (control.shard_mask + 1));
  plan.footprints = layout.add<std::uint64_t>(slots * 2 * control.footprint_entries);
  plan.signatures = layout.add<std::uint64_t>(control.block_mask + 1);
  plan.finished = layout.add<std::uint32_t>(control.block_mask + 1);
  plan.end = layout.bytes();
  return plan;
}

CountPass::CountPass(KernelRunner& runner, AccessGuard& guard, std::uint32_t sm_count)
    : runner_(&runner),
      guard_(&guard),
      plan_(make_plan(runner, guard.slots().size(), sm_count)),
      buffer_(runner.driver(), plan_.end) {}

std::optional<double> CountPass::run(const OnTick& on_tick, unsigned char* marks, probes::MarkUse use) {
  probes::Control control = plan_.control;
  control.marks = marks;
  control.mark_use = use;
  control.shards = buffer_.at<std::uint64_t>(plan_.shards);
  control.footprints = buffer_.at<std::uint64_t>(plan_.footprints);
  control.barrier_signatures = buffer_.at<std::uint64_t>(plan_.signatures);
  control.finished_threads = buffer_.at<std::uint32_t>(plan_.finished);
  runner_->stream().zero(buffer_.address(), buffer_.bytes());
  return guard_->run(control, on_tick);
}

std::vector<std::uint64_t> CountPass::merged_shards() const {
  const probes::Control& control = plan_.control;
  std::vector<std::uint64_t> words = runner_->side_stream().download(
      buffer_.at<std::uint64_t>(plan_.shards), std::size_t{control.shard_words} * (control.shard_mask + 1));
  for (std::size_t i = control.shard_words; i < words.size(); ++i) {
    std::uint64_t& merged = words[i % control.shard_words];
    merged = i % control.shard_words < control.ends_word ? merged + words[i] : std::max(merged, words[i]);
  }
  return words;
}

std::vector<std::uint64_t> CountPass::store_ends() const {
  const std::vector<std::uint64_t> words = merged_shards();
  const auto first = words.begin() + plan_.control.ends_word;
  return {first, first + std::ssize(runner_->plan().kernel->sites)};
}

Counts CountPass::counts(const LaunchArrays& arrays) const {
  const probes::Control& control = plan_.control;
  std::vector<std::uint64_t> words = merged_shards();
  Counts counts;
  // Blocks of a huge grid share a sum, so it may stand for several of them.
  const auto threads = static_cast<std::uint32_t>(runner_->request().block.volume());
  for (const std::uint32_t finished :
       runner_->side_stream().download(buffer_.at<std::uint32_t>(plan_.finished), control.block_mask + 1)) {
    counts.blocks_finished += finished / threads;
  }
  counts.blocks_started = words[control.started_word];
  const KernelPlan& plan = runner_->plan();
  const std::vector<Site>& sites = plan.kernel->sites;
  const std::size_t first_row = probes::kTallyRows + probes::kFirstGeneralPlane * sites.size();
  for (std::size_t row = first_row; row < control.traffic_word / kCounterWords; ++row) {
    SiteCount count;
    count.site = static_cast<std::uint32_t>((row - first_row) % sites.size());
    const Site& site = sites[count.site];
    const std::size_t plane = (row - first_row) / sites.size();
    count.space = site.space == Space::Generic ? kGenericSpaces[plane] : site.space;
    const std::uint32_t usual = probes::usual_ideal(static_cast<probes::Space>(count.space), site.machine_bytes);
    count.tally = tally_of(words, row, usual);
    if (const std::int32_t quick_row = plan.counted_with[count.site]; quick_row >= 0 && plane == 0) {
      const Tally quick = tally_of(words, quick_row, usual);
      count.tally += quick;
      if (site.space == Space::Global && quick.requests > 0) {
        const std::uint32_t slot = guard_->parameter(plan.origins[count.site].parameter).slot;
        words[control.traffic_word + 2 * slot + (traits_of(site).writes ? 1 : 0)] += quick.cost;
      }
    }
    if (count.tally.requests > 0) counts.sites.push_back(count);
  }
  for (std::size_t slot = 0; slot < guard_->slots().size(); ++slot) {
    const std::optional<std::uint32_t> array = arrays.index_of(guard_->slots()[slot]);
    if (!array) continue;
    ArrayTraffic& traffic = counts.traffic.emplace_back();
    traffic.array = *array;
    traffic.load_sectors = words[control.traffic_word + 2 * slot];
    traffic.store_sectors = words[control.traffic_word + 2 * slot + 1];
  }
  std::ranges::sort(counts.traffic, {}, &ArrayTraffic::array);
  return counts;
}

Footprints CountPass::footprints(const LaunchArrays& arrays) const {
  const std::uint64_t entries = plan_.control.footprint_entries;
  Footprints footprints;
  footprints.blocks_per_entry = std::uint64_t{1} << plan_.control.footprint_shift;
  for (std::size_t slot = 0; slot < guard_->slots().size(); ++slot) {
    const std::optional<std::uint32_t> array = arrays.index_of(guard_->slots()[slot]);
    if (!array) continue;
    const std::uint64_t* loads = buffer_.at<std::uint64_t>(plan_.footprints) + slot * 2 * entries;
    Footprint& footprint = footprints.arrays.emplace_back();
    footprint.array = *array;
    footprint.loads = runner_->stream().download(loads, entries);
    footprint.stores = runner_->stream().download(loads + entries, entries);
  }
  std::ranges::sort(footprints.arrays, {}, &Footprint::array);
  return footprints;
}

std::vector<std::uint64_t> CountPass::blocks_with_unusual_barriers() const {
  const std::uint64_t blocks = runner_->request().grid.volume();
  // Past the limit, blocks share their signatures.
  if (blocks > kMaxBlockStates ||
      std::ranges::count(runner_->plan().kernel->sites, SiteKind::Barrier, &Site::kind) == 0)
    return {};
  const std::vector<std::uint64_t> signatures =
      runner_->stream().download(buffer_.at<std::uint64_t>(plan_.signatures), blocks);
  BarrierPatterns patterns;
  for (std::uint64_t block = 0; block < blocks; ++block)
    ++patterns.try_emplace(signatures[block], 0, block).first->second.blocks;
  return unusual_blocks(patterns);
}

}  // namespace wg::engine::gpu
