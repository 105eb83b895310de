#include "viz/model/gpu/schedule_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "viz/model/geometry.h"

namespace wg::viz {
namespace {

constexpr std::size_t kCurveSamples = 256;

/// How many of the rising `times` are at most `ns`. Blocks take about equally long, so the answer tends to lie at
/// `share` of them, and a search outwards from there touches a cache line or two however many there are.
std::size_t count_until(std::span<const double> times, double ns, double share) {
  auto low = static_cast<std::size_t>(share * static_cast<double>(times.size()));
  std::size_t high = low;
  for (std::size_t step = 1; low > 0 && times[low - 1] > ns; step *= 2) {
    high = low - 1;
    low -= std::min(low, step);
  }
  for (std::size_t step = 1; high < times.size() && times[high] <= ns; step *= 2) {
    low = high + 1;
    high = std::min(times.size(), high + step);
  }
  const std::span<const double> between = times.subspan(low, high - low);
  return low + (std::ranges::upper_bound(between, ns) - between.begin());
}

}  // namespace

Parts parts_of(const Footprints& footprints, const Footprint& footprint, std::uint64_t block) {
  const std::uint64_t entry = block / footprints.blocks_per_entry;
  return {footprint.loads[entry], footprint.stores[entry]};
}

ScheduleIndex::ScheduleIndex(const Launch& launch, std::uint32_t sm_count)
    : schedule_(&*launch.schedule), block_count_(schedule_->sm.size()) {
  for (std::uint64_t block = 0; block < block_count(); ++block) duration_ns_ = std::max(duration_ns_, end_ns(block));
  fill_slots(sm_count);
  for (std::uint32_t sm = 0; sm < sm_count; ++sm) {
    if (!sms_[sm].empty()) used_sms_.push_back(sm);
  }
  sample_running();
  if (launch.footprints) time_footprints(*launch.footprints);
}

bool ScheduleIndex::is_current(const Launch& launch) const {
  return block_count_ == launch.schedule->sm.size() &&
         first_touches_.size() == (launch.footprints ? launch.footprints->arrays.size() : 0);
}

double ScheduleIndex::end_ns(std::uint64_t block) const {
  return std::max(static_cast<double>(schedule_->end_ns[block]), start_ns(block) + 1);
}

void ScheduleIndex::fill_slots(std::uint32_t sm_count) {
  struct Stay {
    double start_ns;
    double end_ns;
    std::uint32_t block;
  };
  std::vector<std::vector<std::uint32_t>> arrivals(sm_count);
  for (std::uint32_t block = 0; block < block_count(); ++block) arrivals[sm_of(block)].push_back(block);
  sms_.resize(sm_count);
  std::vector<Stay> stays;
  for (std::uint32_t sm = 0; sm < sm_count; ++sm) {
    // An SM's times lie scattered over the schedule, so they are fetched only once.
    stays.clear();
    for (const std::uint32_t block : arrivals[sm]) stays.push_back({start_ns(block), end_ns(block), block});
    if (!std::ranges::is_sorted(stays, {}, &Stay::start_ns)) std::ranges::stable_sort(stays, {}, &Stay::start_ns);
    std::vector<Slot>& slots = sms_[sm];
    std::vector<double> free_from;
    for (const Stay& stay : stays) {
      const auto free = std::ranges::find_if(free_from, [&](double ns) { return ns <= stay.start_ns; });
      const auto index = static_cast<std::size_t>(free - free_from.begin());
      if (index == slots.size()) {
        slots.emplace_back();
        free_from.emplace_back();
      }
      free_from[index] = stay.end_ns;
      slots[index].blocks.push_back(stay.block);
      slots[index].ends_ns.push_back(stay.end_ns);
      waves_ = std::max(waves_, slots[index].blocks.size());
    }
    slots_per_sm_ = std::max(slots_per_sm_, static_cast<std::uint32_t>(slots.size()));
  }
}

void ScheduleIndex::sample_running() {
  running_curve_.assign(kCurveSamples, 0);
  const auto first_sample_from = [&](double ns) {
    return static_cast<std::size_t>(std::ceil(ns / duration_ns_ * (kCurveSamples - 1)));
  };
  for (std::uint64_t block = 0; block < block_count(); ++block) {
    ++running_curve_[first_sample_from(start_ns(block))];
    --running_curve_[first_sample_from(end_ns(block))];
  }
  std::partial_sum(running_curve_.begin(), running_curve_.end(), running_curve_.begin());
}

void ScheduleIndex::time_footprints(const Footprints& footprints) {
  const auto lower = [](std::array<double, kFootprintParts>& times, std::uint64_t parts, double ns) {
    for (; parts != 0; parts &= parts - 1) {
      double& time = times[std::countr_zero(parts)];
      time = std::min(time, ns);
    }
  };
  for (const Footprint& footprint : footprints.arrays) {
    FirstTouch& touch = first_touches_.emplace_back();
    touch.load_ns.fill(std::numeric_limits<double>::infinity());
    touch.store_ns = touch.load_ns;
    for (std::uint64_t first = 0; first < block_count(); first += footprints.blocks_per_entry) {
      const auto starts = std::span(schedule_->start_ns).subspan(first);
      const auto ns = static_cast<double>(
          std::ranges::min(starts.first(std::min<std::uint64_t>(starts.size(), footprints.blocks_per_entry))));
      const Parts parts = parts_of(footprints, footprint, first);
      lower(touch.load_ns, parts.loads, ns);
      lower(touch.store_ns, parts.stores, ns);
    }
  }
}

std::span<const std::uint32_t> ScheduleIndex::blocks_from(std::uint32_t sm, std::uint32_t slot, double ns) const {
  if (slot >= sms_[sm].size()) return {};
  const auto& [blocks, ends_ns] = sms_[sm][slot];
  return std::span(blocks).subspan(count_until(ends_ns, ns, fraction(ns, duration_ns_)));
}

ScheduleState ScheduleIndex::at(double ns) const {
  ScheduleState moment;
  moment.residents.reserve(sms_.size() * slots_per_sm_);
  for (std::uint32_t sm = 0; sm < sms_.size(); ++sm) {
    for (std::uint32_t slot = 0; slot < sms_[sm].size(); ++slot) {
      const auto rest = blocks_from(sm, slot, ns);
      moment.finished += sms_[sm][slot].blocks.size() - rest.size();
      if (rest.empty() || start_ns(rest[0]) > ns) continue;
      const std::uint32_t block = rest[0];
      moment.residents.push_back({block, sm, slot, fraction(ns - start_ns(block), end_ns(block) - start_ns(block))});
    }
  }
  return moment;
}

Parts ScheduleIndex::reached_by(std::size_t footprint, double ns) const {
  Parts parts;
  if (footprint >= first_touches_.size()) return parts;
  for (std::uint32_t part = 0; part < kFootprintParts; ++part) {
    if (first_touches_[footprint].load_ns[part] <= ns) parts.loads |= std::uint64_t{1} << part;
    if (first_touches_[footprint].store_ns[part] <= ns) parts.stores |= std::uint64_t{1} << part;
  }
  return parts;
}

std::optional<double> ScheduleIndex::change_after(std::uint32_t sm, double ns) const {
  std::optional<double> next;
  for (std::uint32_t slot = 0; slot < sms_[sm].size(); ++slot) {
    const auto rest = blocks_from(sm, slot, ns);
    if (rest.empty()) continue;
    const double change = start_ns(rest[0]) > ns ? start_ns(rest[0]) : end_ns(rest[0]);
    next = std::min(next.value_or(change), change);
  }
  return next;
}

std::optional<double> ScheduleIndex::change_before(std::uint32_t sm, double ns) const {
  std::optional<double> last;
  for (const auto& [blocks, ends_ns] : sms_[sm]) {
    const auto after = std::ranges::partition_point(blocks, [&](std::uint32_t block) { return start_ns(block) < ns; });
    if (after == blocks.begin()) continue;
    const std::uint32_t block = *(after - 1);
    const double change = end_ns(block) < ns ? end_ns(block) : start_ns(block);
    last = std::max(last.value_or(change), change);
  }
  return last;
}

}  // namespace wg::viz
