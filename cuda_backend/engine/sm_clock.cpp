#include "cuda_backend/engine/sm_clock.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <vector>

namespace wg::engine {
namespace {

/// A block's start or end. Times count from the timer's first reading.
struct Stamp {
  std::uint64_t timer_ns = 0;
  std::uint16_t cycles = 0;
  std::uint32_t block = 0;
  bool is_end = false;
  /// Since the SM's stamp before it, by the SM's clock.
  double gap_ns = 0;
};

bool is_earlier(const Stamp& a, const Stamp& b) {
  if (a.timer_ns != b.timer_ns) return a.timer_ns < b.timer_ns;
  return a.cycles != b.cycles ? static_cast<std::int16_t>(a.cycles - b.cycles) < 0 : a.is_end < b.is_end;
}

/// The cycles wrap within some tens of microseconds, so the timer says how often they have.
double ns_between(const Stamp& earlier, const Stamp& later, double ns_per_cycle) {
  const std::int64_t expected = std::llround(static_cast<double>(later.timer_ns - earlier.timer_ns) / ns_per_cycle);
  const auto more = static_cast<std::int16_t>(later.cycles - earlier.cycles - expected);
  return static_cast<double>(std::max<std::int64_t>(expected + more, 0)) * ns_per_cycle;
}

/// SMs differ a little in speed, and change it, so gaps that the timer contradicts are stretched to fit it.
void measure_gaps(std::span<Stamp> stamps, double ns_per_cycle, double tick_ns) {
  double sum_ns = 0;
  for (std::size_t i = 1; i < stamps.size(); ++i)
    sum_ns += stamps[i].gap_ns = ns_between(stamps[i - 1], stamps[i], ns_per_cycle);
  const auto shown_ns = static_cast<double>(stamps.back().timer_ns - stamps.front().timer_ns);
  // Over a few ticks the timer says too little of the speed.
  constexpr double kManyTicks = 16;
  if (std::abs(sum_ns - shown_ns) <= tick_ns || std::min(sum_ns, shown_ns) < kManyTicks * tick_ns) return;
  for (Stamp& stamp : stamps) stamp.gap_ns *= shown_ns / sum_ns;
}

double within_tick(const Stamp& stamp, double ns, double tick_ns) {
  const auto shown = static_cast<double>(stamp.timer_ns);
  return std::clamp(ns, shown, shown + tick_ns);
}

/// The time of the first stamp that keeps all the others within their ticks, with the last as near to `ns` as can be.
double start_for_end(std::span<const Stamp> stamps, double ns, double tick_ns) {
  for (const Stamp& stamp : std::views::reverse(stamps)) ns = within_tick(stamp, ns, tick_ns) - stamp.gap_ns;
  return ns;
}

}  // namespace

Schedule refined_schedule(std::span<const probes::BlockTimes> times, probes::ClockPace pace) {
  const double ns_per_cycle = static_cast<double>(pace.ns) / static_cast<double>(pace.cycles);
  const auto tick_ns = static_cast<double>(pace.tick_ns);
  const std::uint64_t first_ns = std::ranges::min(times, {}, &probes::BlockTimes::start_ns).start_ns;
  Schedule schedule;
  std::map<std::uint32_t, std::vector<Stamp>> by_sm;
  for (std::uint32_t block = 0; block < times.size(); ++block) {
    const probes::BlockTimes& read = times[block];
    schedule.sm.push_back(static_cast<std::uint16_t>(read.sm));
    std::vector<Stamp>& stamps = by_sm[read.sm];
    const std::uint64_t start_ns = read.start_ns - first_ns;
    stamps.push_back({start_ns, static_cast<std::uint16_t>(read.start_cycles), block, false});
    constexpr int kLostBits = 64 - probes::BlockTimes::kEndBits;
    const std::int64_t lasted_ns = static_cast<std::int64_t>((read.end_ns - read.start_ns) << kLostBits) >> kLostBits;
    if (lasted_ns >= 0 && (read.end_ns != 0 || read.end_cycles != 0))
      stamps.push_back({start_ns + lasted_ns, static_cast<std::uint16_t>(read.end_cycles), block, true});
  }

  // The launch began no later than this, and an SM is taken to have started as near to it as its stamps allow.
  double begin_ns = HUGE_VAL;
  for (auto& [sm, stamps] : by_sm) {
    std::ranges::stable_sort(stamps, is_earlier);
    measure_gaps(stamps, ns_per_cycle, tick_ns);
    begin_ns = std::min(begin_ns, start_for_end(stamps, HUGE_VAL, tick_ns));
  }
  schedule.start_ns.resize(times.size());
  schedule.end_ns.resize(times.size());
  for (auto& [sm, stamps] : by_sm) {
    double ns = std::max(begin_ns, start_for_end(stamps, 0, tick_ns));
    for (const Stamp& stamp : stamps) {
      ns = std::max(ns, within_tick(stamp, ns + stamp.gap_ns, tick_ns));
      (stamp.is_end ? schedule.end_ns : schedule.start_ns)[stamp.block] = std::llround(ns - begin_ns);
    }
  }
  std::ranges::transform(schedule.start_ns, schedule.end_ns, schedule.end_ns.begin(), std::ranges::max);
  return schedule;
}

}  // namespace wg::engine
