#include "core/explain/speed_advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/analysis/costs/guards.h"
#include "core/analysis/costs/request_cost.h"
#include "core/explain/comparison.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

/// Of the estimated time.
constexpr double kLeastSavedShare = 0.1;
/// A launch of so few threads is a blackboard example.
constexpr double kLeastIdleLaneShare = 0.25;

Saving saving_with(const Speed& speed, const PartTimes& better) {
  const auto sum = [](const PartTimes& parts) { return std::accumulate(parts.ns.begin(), parts.ns.end(), 0.0); };
  const double saved = speed.parts.together() - better.together();
  return {saved >= kLeastSavedShare * speed.time_ns() ? saved : 0, sum(speed.parts) - sum(better)};
}

/// What the sites of the waste send on to L2.
double l2_sectors_of(const Speed& speed, const Waste& waste) {
  double sectors = 0;
  for (const SiteTraffic& site : speed.traffic.sites) {
    if (std::ranges::count(waste.sites, site.site) > 0)
      sectors += site.flow.l2_read_sectors + site.flow.l2_write_sectors;
  }
  return sectors;
}

std::optional<SpeedAdvice> contention_advice(const Device& device, const Kernel& kernel, const Speed& speed) {
  const auto busiest = std::ranges::max_element(speed.traffic.sites, {}, &SiteTraffic::queued_turns);
  if (busiest == speed.traffic.sites.end() || busiest->queued_turns == 0) return std::nullopt;
  const Hardware hardware(device);
  const double queued = busiest->queued_turns * hardware[Rate::AtomicTurnNs];
  const double spread = busiest->turns / hardware[Rate::ScatteredAtomics];
  if (queued < 4 * spread) return std::nullopt;
  PartTimes better = speed.parts;
  better[Limit::Atomics] -= queued - spread;
  const Site& site = kernel.sites[busiest->site];
  const Saving saving = saving_with(speed, better);
  if (saving.ns < speed.launch_ns) return std::nullopt;
  return SpeedAdvice{
      FindingKind::AtomicContention,
      {site.file, site.line},
      fmt::format("These atomics land on a few addresses, and L2 serves them in turn: {} take an estimated {}. "
                  "Gather each block's part in shared memory first, and add that once.",
                  counted(std::llround(busiest->requests), "request"), duration_text(queued)),
      saving};
}

std::optional<SpeedAdvice> doubles_advice(const Device& device, const Launch& launch, const Speed& speed) {
  const auto has = [&](std::string_view type) {
    return std::ranges::any_of(launch.arrays, [&](const Array& array) { return array.type.starts_with(type); });
  };
  // With doubles among its data, they are meant.
  if (speed.work.fp64 == 0 || has("double") || !has("float")) return std::nullopt;
  const Hardware hardware(device);
  const double ratio = hardware[Rate::Fp32Flops] / hardware[Rate::Fp64Flops];
  PartTimes better = speed.parts;
  better[Limit::Fp32] += std::exchange(better[Limit::Fp64], 0) / ratio;
  // The conversions between the two would go too.
  double conversions = 0;
  for (const auto& [where, work] : speed.work_by_line) conversions += work.fp64 > 0 ? work.special : 0;
  if (conversions > 0) better[Limit::Special] *= 1 - conversions / speed.work.special;
  const Saving saving = saving_with(speed, better);
  if (saving.ns == 0) return std::nullopt;
  const auto line = std::ranges::max_element(speed.work_by_line, {}, [](const auto& each) { return each.second.fp64; });
  return SpeedAdvice{
      FindingKind::DoublePrecision, line->first,
      fmt::format("The data are floats, but this line computes in double, which this GPU does {} times as slowly. "
                  "A number such as 2.0 is a double, and so is what pow or sqrt makes of one: write 2.0f.",
                  std::llround(ratio)),
      saving};
}

std::optional<SpeedAdvice> lanes_advice(const Kernel& kernel, const LaunchBegin& begin, const Speed& speed) {
  const std::uint64_t threads = begin.block.volume();
  const std::uint64_t lanes = std::uint64_t{warps_in(begin.block)} * kWarpSize;
  const double used = static_cast<double>(threads) / static_cast<double>(lanes);
  if (1 - used < kLeastIdleLaneShare || is_blackboard_sized(begin)) return std::nullopt;
  PartTimes better = speed.parts;
  for (const Limit part : kComputingParts) better[part] *= used;
  if (begin.grid.volume() > 1) {
    for (const Limit part : {Limit::L1, Limit::Latency, Limit::Blocks}) better[part] *= used;
  }
  const Saving saving = saving_with(speed, better);
  if (saving.ns == 0) return std::nullopt;
  return SpeedAdvice{
      FindingKind::IdleLanes,
      {kernel.file, kernel.line},
      fmt::format("A block has {}, but a warp always takes 32 lanes, so {} of its {} are idle. Use blocks of a "
                  "multiple of 32 threads, such as 256.",
                  counted(threads, "thread"), lanes - threads, lanes),
      saving};
}

}  // namespace

Saving saving_of(const Speed& speed, const Waste& waste) {
  PartTimes better = speed.parts;
  const auto cost = static_cast<double>(waste.tally.cost);
  if (waste.kind == WasteKind::Divergence) {
    // At best, the lanes that this branch leaves idle would all work.
    const double idle = speed.active_lanes > 0 ? 1 - speed.active_lanes / kWarpSize : 0;
    for (const Limit part : kComputingParts) better[part] *= 1 - idle;
    return saving_with(speed, better);
  }
  const double needed = waste.kind == WasteKind::LocalMemory ? 0 : static_cast<double>(waste.tally.ideal);
  const double beyond_l1 = l2_sectors_of(speed, waste);
  for (const std::uint32_t site : waste.sites) {
    const auto own = speed.site_parts.find(site);
    if (own == speed.site_parts.end()) continue;
    better[Limit::L1] -= own->second[Limit::L1] * (1 - needed / cost);
    if (beyond_l1 > needed) better[Limit::L2] -= own->second[Limit::L2] * (1 - needed / beyond_l1);
  }
  return saving_with(speed, better);
}

std::string saving_sentence(const Speed& speed, Saving saving) {
  if (saving.ns == 0) return {};
  return fmt::format(" A cure could save about {} of the estimated {}.", percent_text(saving.ns / speed.time_ns()),
                     duration_text(speed.time_ns()));
}

bool is_served_by_l1(const Speed& speed, const Waste& waste) {
  constexpr double kMostCyclesOfARequest = 2.5;
  if (waste.kind != WasteKind::Uncoalesced || !speed.is_sampled) return false;
  double cycles = 0;
  for (const SiteTraffic& site : speed.traffic.sites)
    cycles += std::ranges::count(waste.sites, site.site) > 0 ? site.l1_cycles : 0;
  return l2_sectors_of(speed, waste) <= static_cast<double>(waste.tally.ideal) &&
         cycles <= kMostCyclesOfARequest * static_cast<double>(waste.tally.requests);
}

std::vector<SpeedAdvice> speed_advice(const Device& device, const Kernel& kernel, const Launch& launch,
                                      const Speed& speed) {
  std::vector<SpeedAdvice> all;
  for (std::optional<SpeedAdvice> each :
       {contention_advice(device, kernel, speed), doubles_advice(device, launch, speed),
        lanes_advice(kernel, launch.begin, speed)}) {
    if (each) all.push_back(std::move(*each));
  }
  return all;
}

}  // namespace wg
