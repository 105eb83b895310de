#include "cuda_backend/cpu/execute/grid_run.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cfenv>

namespace wg::engine::cpu {
namespace {

/// How many blocks are resident at first. It must not depend on the machine, since the outcome of a race does on it.
constexpr U64 kUsualWidth = 64;
constexpr U32 kRoundsBeforeWidening = 8;
constexpr U64 kUsualResidentBytes = U64{256} << 20;

U64 residency(const LaunchState& launch) { return U64{launch.blocks_per_sm} * launch.device->sm_count; }

U64 first_width(const LaunchState& launch) {
  if (launch.workspace != 0) return residency(launch);
  const Program& program = *launch.program;
  const U64 warp_bytes = program.register_bytes + U64{program.routines.front().locals_end} * kWarpSize;
  const U64 block_bytes = warps_in(launch.shape.block) * warp_bytes + launch.shared_end();
  return std::max<U64>(1, std::min({kUsualWidth, residency(launch), kUsualResidentBytes / block_bytes}));
}

/// The program may have changed the rounding, or have subnormal numbers flushed.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&programs_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&programs_); }

 private:
  std::fenv_t programs_{};
};

}  // namespace

std::optional<BlockTrace> trace_unseen(const LaunchState& launch, std::uint64_t index,
                                       const std::function<void(const Region&)>& reach) try {
  constexpr int kMostRuns = 8;
  const DefaultFloatEnvironment environment;
  Worker worker(launch);
  Cluster cluster(launch, {});
  cluster.start(launch.clusters().beside(index, 0), {&index, 1});
  Block& block = *cluster.blocks()[launch.clusters().rank_of(index)];
  std::optional<BlockTrace> trace;
  for (int runs = 1; !trace; ++runs)
    trace = block.take_trace(cluster.run(worker, nullptr) != Pause::Ran || runs == kMostRuns);
  for (const RegionUse& use : block.state().global.uses()) reach(use.region());
  return trace;
} catch (const BlockFailure&) {
  return std::nullopt;
}

struct GridRun::Workers {
  explicit Workers(const LaunchState& launch) : each([&launch] { return Worker(launch); }) {}

  tbb::enumerable_thread_specific<Worker> each;
};

GridRun::GridRun(const LaunchState& launch, Exclusive& exclusive, std::vector<LaunchObserver*> observers,
                 BlockRange blocks, std::vector<std::uint64_t> traced)
    : launch_(&launch),
      exclusive_(&exclusive),
      observers_(std::move(observers)),
      blocks_(blocks),
      traced_(std::move(traced)),
      width_(first_width(launch)),
      workers_(std::make_unique<Workers>(launch)) {
  skip_other_ranks();
}

GridRun::~GridRun() = default;

void GridRun::skip_other_ranks() {
  const Clusters clusters = launch_->clusters();
  while (clusters.blocks_in_each() > 1 && blocks_.first < blocks_.end && clusters.rank_of(blocks_.first) != 0)
    ++blocks_.first;
}

void GridRun::admit() {
  const U32 size = launch_->clusters().blocks_in_each();
  while (resident_.size() * size < width_ && blocks_.first < blocks_.end) {
    if (spare_.empty()) spare_.push_back(std::make_unique<Cluster>(*launch_, observers_));
    resident_.push_back(std::move(spare_.back()));
    spare_.pop_back();
    resident_.back()->start(blocks_.first++, traced_);
    blocks_started_ += size;
    skip_other_ranks();
  }
}

std::vector<Pause> GridRun::run_side_by_side() {
  std::vector<Pause> pauses(resident_.size(), Pause::NeedsMemory);
  if (resident_.size() == 1) return pauses;
  // Which failure is thrown must not depend on which core is first.
  std::vector<std::exception_ptr> failures(resident_.size());
  tbb::task_group_context context(tbb::task_group_context::isolated, tbb::task_group_context::fp_settings);
  const auto run = [&](std::size_t i) {
    try {
      pauses[i] = resident_[i]->run(workers_->each.local(), nullptr);
    } catch (const std::exception&) {
      failures[i] = std::current_exception();
    }
  };
  tbb::parallel_for(std::size_t{0}, resident_.size(), run, context);
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  return pauses;
}

void GridRun::run_round(const std::function<void(Block&)>& after) {
  const DefaultFloatEnvironment environment;
  admit();
  const std::vector<Pause> pauses = run_side_by_side();
  Worker& worker = workers_->each.local();
  bool any_finished = false;
  for (std::size_t i = 0; i < resident_.size(); ++i) {
    Cluster& cluster = *resident_[i];
    cluster.commit(exclusive_->journal);
    if (pauses[i] == Pause::NeedsMemory) {
      cluster.run(worker, exclusive_);
      cluster.commit(exclusive_->journal);
    }
    cluster.end_round(after);
    any_finished = any_finished || cluster.is_finished();
  }
  for (std::unique_ptr<Cluster>& cluster : resident_) {
    if (cluster->is_finished()) spare_.push_back(std::move(cluster));
  }
  std::erase(resident_, nullptr);
  // They may be waiting for blocks that a GPU would run at the same time, as at a barrier across the grid.
  if (any_finished) {
    waiting_rounds_ = 0;
  } else if (std::ranges::count(pauses, Pause::NeedsMemory) > 0 && ++waiting_rounds_ % kRoundsBeforeWidening == 0) {
    width_ = std::min(2 * width_, residency(*launch_));
  }
}

void GridRun::visit_resident(const std::function<void(Block&)>& visit) {
  for (const std::unique_ptr<Cluster>& cluster : resident_) {
    for (const std::unique_ptr<Block>& block : cluster->blocks()) visit(*block);
  }
}

std::vector<SiteCount> GridRun::site_counts() const {
  std::vector<SiteCount> counts;
  for (std::size_t space = 0; space < Worker::kSpaces; ++space) {
    for (U32 site = 0; site < launch_->sites.size(); ++site) {
      SiteCount count{.site = site, .space = static_cast<Space>(space)};
      for (const Worker& worker : workers_->each) count.tally += worker.tallies[site][space];
      if (count.tally.requests > 0) counts.push_back(count);
    }
  }
  std::ranges::stable_sort(counts, {}, &SiteCount::site);
  return counts;
}

std::vector<std::uint64_t> GridRun::store_ends() const {
  std::vector<std::uint64_t> ends(launch_->sites.size());
  for (const Worker& worker : workers_->each)
    std::ranges::transform(ends, worker.store_ends, ends.begin(), std::ranges::max);
  return ends;
}

}  // namespace wg::engine::cpu
