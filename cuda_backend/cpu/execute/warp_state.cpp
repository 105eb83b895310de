#include "cuda_backend/cpu/execute/warp_state.h"

#include <algorithm>
#include <cstring>

#include "cuda_backend/plan/traced_values.h"

namespace wg::engine::cpu {
namespace {

constexpr U64 kGroupScratchOffset = 256;

U32 along(Dim3 value, U64 axis) { return axis == 0 ? value.x : axis == 1 ? value.y : value.z; }

U64 argument(const PresetValue& holds, const LaunchState& launch) {
  U64 bits = 0;
  std::memcpy(&bits, launch.arguments.data() + holds.value, holds.bytes);
  const U32 unused = 64 - 8 * holds.bytes;
  return holds.is_signed ? static_cast<U64>(static_cast<S64>(bits << unused) >> unused) : bits;
}

bool differs_by_lane(Source source) {
  return source == Source::ThreadIndex || source == Source::Lane || source == Source::LaneWeights ||
         (source >= Source::LanesEqual && source <= Source::LanesFrom);
}

bool differs_by_block(Source source) {
  return source == Source::BlockIndex || source == Source::ClusterIndex || source == Source::Sm;
}

U64 weight_of(U32 lane, U64 weights) {
  U64 sum = 0;
  for (; lane != 0; lane /= 2, weights >>= kLaneWeightBits) sum += lane % 2 * (weights % (1U << kLaneWeightBits));
  return sum;
}

Dim3 cluster_size(const LaunchState& launch) {
  return launch.shape.cluster.volume() == 0 ? Dim3{1, 1, 1} : launch.shape.cluster;
}

Dim3 in_clusters(Dim3 blocks, const LaunchState& launch) {
  const Dim3 size = cluster_size(launch);
  return {blocks.x / size.x, blocks.y / size.y, blocks.z / size.z};
}

/// Blocks start cluster by cluster.
U64 place_in_order(const LaunchState& launch, U64 block) {
  const Dim3 grid = launch.shape.grid;
  const U64 cluster = in_clusters(grid, launch).index_of(in_clusters(grid.position_of(block), launch));
  return cluster * launch.clusters().blocks_in_each() + launch.clusters().rank_of(block);
}

U64 value_of(const PresetValue& holds, const LaunchState& launch, U64 block, U32 thread) {
  const LaneMask own = 1U << thread % kWarpSize;
  const auto rank = [&] { return launch.clusters().rank_of(block); };
  switch (holds.source) {
    case Source::Constant:
      return holds.value;
    case Source::Argument:
      return argument(holds, launch);
    case Source::ThreadIndex:
      return along(launch.shape.block.position_of(thread), holds.value);
    case Source::BlockSize:
      return along(launch.shape.block, holds.value);
    case Source::BlockIndex:
      return along(launch.shape.grid.position_of(block), holds.value);
    case Source::GridSize:
      return along(launch.shape.grid, holds.value);
    case Source::ClusterIndex:
      return along(in_clusters(launch.shape.grid.position_of(block), launch), holds.value);
    case Source::ClusterCount:
      return along(in_clusters(launch.shape.grid, launch), holds.value);
    case Source::IndexInCluster:
      return along(cluster_size(launch).position_of(rank()), holds.value);
    case Source::ClusterSize:
      return along(cluster_size(launch), holds.value);
    case Source::Rank:
      return rank();
    case Source::ClusterBlocks:
      return launch.clusters().blocks_in_each();
    case Source::OwnShared:
      return holds.value + ClusterAddress{rank()}.bits();
    case Source::Lane:
      return thread % kWarpSize;
    case Source::LaneWeights:
      return weight_of(thread % kWarpSize, holds.value);
    case Source::Warp:
      return thread / kWarpSize;
    case Source::WarpsPerSm:
      return launch.device->warps_per_sm;
    case Source::Sm:
      return place_in_order(launch, block) % launch.device->sm_count;
    case Source::SmCount:
      return launch.device->sm_count;
    case Source::Launch:
      return launch.number;
    case Source::LanesEqual:
      return own;
    case Source::LanesBelow:
      return own - 1;
    case Source::LanesUpTo:
      return own | (own - 1);
    case Source::LanesAbove:
      return ~(own | (own - 1));
    case Source::LanesFrom:
      return ~(own - 1);
    case Source::GroupScratch:
      return ClusterAddress{rank(), launch.shared().reserved_begin}.bits() + kGroupScratchOffset;
    case Source::DynamicSharedBytes:
      return launch.shape.dynamic_shared_bytes;
    case Source::SharedBytes:
      return launch.shared().own_end - launch.shared().own_begin;
    case Source::WorkspaceHigh:
      return launch.workspace >> 32;
    case Source::WorkspaceLow:
      return static_cast<U32>(launch.workspace);
    case Source::HasClusterSize:
      return launch.shape.cluster.volume() != 0 ? 1 : 0;
  }
  return 0;
}

/// Whether a real GPU would most likely carry on after it.
bool goes_unnoticed(const SiteFault& fault, const LaunchState& launch) {
  constexpr U64 kStackBytes = 1024;
  constexpr U64 kConstantBankBytes = 65536;
  if (fault.problem != Problem::OutOfBounds) return fault.problem == Problem::AbsentLanes;
  switch (fault.space) {
    case Space::Shared:
      return fault.address < rounded_up(U64{launch.shared().end}, U64{SharedWindow::kGranuleBytes});
    case Space::Cluster:
      return goes_unnoticed({.space = Space::Shared, .address = ClusterAddress::of(fault.address).offset}, launch);
    case Space::Local:
      return fault.address < launch.program->routines.front().locals_end + kStackBytes;
    case Space::Constant:
      return fault.address < kConstantBankBytes;
    default:
      return launch.memory->is_in_mapped_page(fault.address);
  }
}

template <class T>
void fill_with(std::byte* place, LaneMask lanes, T value) {
  for_each_lane(lanes, [&](U32 lane) { write_lane(place, lane, value); });
}

}  // namespace

WarpState::WarpState(const LaunchState& launch, std::uint32_t number, std::uint32_t rank)
    : number_(number), trace_cap_(launch.trace_cap), registers_(launch.program->register_bytes / kRegisterAlignment) {
  const U64 block = launch.clusters().beside(0, rank);
  for (const Preset& each : launch.program->presets) preset(each, launch, block);
  reserve_local(launch.program->routines.front().locals_end);
}

void WarpState::preset(const Preset& preset, const LaunchState& launch, std::uint64_t block) {
  if (!differs_by_lane(preset.holds.source))
    return fill(preset.place, kAllLanes, value_of(preset.holds, launch, block, number_ * kWarpSize));
  for (U32 lane = 0; lane < kWarpSize; ++lane)
    fill(preset.place, 1U << lane, value_of(preset.holds, launch, block, number_ * kWarpSize + lane));
}

void WarpState::start(const LaunchState& launch, std::uint64_t block, bool is_traced) {
  for (const Preset& each : launch.program->presets) {
    if (differs_by_block(each.holds.source)) preset(each, launch, block);
  }
  std::ranges::fill(local_, std::byte{});
  const U64 threads = std::min<U64>(launch.shape.block.volume() - number_ * kWarpSize, kWarpSize);
  live = kAllLanes >> (kWarpSize - threads);
  polled = 0;
  trace_ = is_traced ? std::optional(WarpTrace{}) : std::nullopt;
}

void WarpState::fill(Register place, LaneMask lanes, std::uint64_t value) {
  std::byte* to = registers() + place.offset;
  switch (place.width) {
    case Width::Predicate:
      return write_predicate(to, value != 0 ? kAllLanes : 0, lanes);
    case Width::Narrow:
      return fill_with(to, lanes, static_cast<U32>(value));
    case Width::Wide:
      return fill_with(to, lanes, value);
  }
}

void WarpState::reserve_local(std::size_t bytes) {
  if (bytes <= local_stride_) return;
  // An odd number of cache lines, so that the lanes do not all compete for one set of the processor's cache.
  const std::size_t stride = ((std::max(bytes, 2 * local_stride_) / kRegisterAlignment + 1) | 1) * kRegisterAlignment;
  std::vector<std::byte> larger(stride * kWarpSize);
  for (U32 lane = 0; lane < kWarpSize; ++lane) std::copy_n(local(lane), local_stride_, larger.data() + lane * stride);
  local_ = std::move(larger);
  local_stride_ = stride;
}

void WarpState::record(const Turn& turn, std::uint32_t site, Space space, LaneMask lanes, std::uint32_t detail,
                       const LaneAddresses& addresses, const LaneBytes& values) {
  const U32 words = traced_value_bytes(turn.launch.sites[site]) / sizeof(U32);
  trace_->events.emplace_back(turn.block.steps, site, lanes, detail, trace_->addresses.size(), trace_->values.size(),
                              words, space);
  if (words == 0) return;
  const auto grown = [count = std::size_t(std::popcount(lanes))](auto& list, std::size_t each) {
    list.resize(list.size() + count * each);
    return list.end() - count * each;
  };
  auto value = grown(trace_->values, words);
  for_each_lane(lanes, [&](U32 lane) {
    for (U32 word = 0; word < words; ++word) *value++ = read_lane<U32>(&values[lane * kMaxLaneBytes], word);
  });
  if (site < turn.launch.is_mark.size() && turn.launch.is_mark[site]) return;
  auto address = grown(trace_->addresses, 1);
  for_each_lane(lanes, [&](U32 lane) { *address++ = addresses[lane]; });
}

void WarpState::note_operands(const Turn& turn, std::uint32_t site, LaneMask lanes, const LaneAddresses& addresses,
                              std::span<const std::uint32_t> words, LaneMask left_out, std::uint64_t cost) {
  turn.worker.tally(site, Space::None) += {1, lane_count(lanes), cost, cost};
  if (lanes != left_out)
    turn.block.observers.tell(&BlockObserver::operands, LanesAt{site, number_, lanes & ~left_out}, addresses, words);
  if (!wants_event()) return;
  const Site& described = turn.launch.sites[site];
  trace_->events.emplace_back(turn.block.steps, site, lanes, left_out, trace_->addresses.size(), trace_->values.size(),
                              described.operand_words, Space::None);
  for_each_lane(lanes, [&](U32 lane) {
    if (traits_of(described).has_addresses) trace_->addresses.push_back(addresses[lane]);
    const auto own = words.subspan(lane * (words.size() / kWarpSize), described.operand_words);
    trace_->values.insert(trace_->values.end(), own.begin(), own.end());
  });
}

void WarpState::report(const Turn& turn, const Op& op, LaneMask lanes, Problem problem, Space space,
                       std::uint64_t address, std::optional<std::uint64_t> origin) const {
  if (op.site == kNoSite) throw failure(turn, op, lanes, BlockFailure::Cause::BadParameter);
  const SiteFault fault{op.site, problem, space, address, turn.block.index, first_thread(lanes), origin};
  turn.block.observers.tell(&BlockObserver::fault);
  turn.block.faults.try_emplace(op.site, fault);
  if (!turn.block.fatal_fault && !goes_unnoticed(fault, turn.launch)) turn.block.fatal_fault = fault;
}

}  // namespace wg::engine::cpu
