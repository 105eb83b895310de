#include "tests/agreement/differences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/analysis/arrays/elements.h"
#include "core/trace/lanes.h"
#include "tests/agreement/random_kernels.h"

namespace wg::test {
namespace {

struct Side {
  const Launch& launch;
  const Kernel& kernel;
};

/// Where a callee keeps its own local variables is the engine's business.
std::string place_text(const Side& side, Space space, std::uint64_t address) {
  const std::optional<std::size_t> index = array_at(side.launch.arrays, space, address);
  if (!index) return fmt::format("space {}", fmt::underlying(space));
  const Array& array = side.launch.arrays[*index];
  // A thread has one local array at most, whose name older recordings lack.
  return fmt::format("{}+{}", space == Space::Local ? "local" : array.name, address - array.base);
}

std::vector<std::string> steps_of(const Side& side, const WarpTrace& warp, std::uint32_t lane, Likeness likeness) {
  std::vector<std::string> steps;
  for (const TraceEvent& event : warp.events) {
    if (!has_lane(event.mask(), lane)) continue;
    const Site& site = side.kernel.sites[event.site()];
    std::string text = fmt::format("site {} ({}, line {})", event.site(), site.opcode, site.line);
    if (likeness == Likeness::WholeWarps)
      text += fmt::format(" mask {:08x} detail {:08x}", event.mask(), event.detail());
    if (event.value_words() > 0) {
      const std::uint64_t address = address_of(warp, event, lane);
      std::span<const std::uint32_t> value = value_of(warp, event, lane);
      if (site.kind == SiteKind::Atomic) value = value.first(value.size() / 2);
      // A shuffle from a lane that takes no part has no defined value.
      if (site.kind == SiteKind::Shuffle && !has_lane(event.detail(), address)) value = value.first(1);
      text += fmt::format(" at {} value {:x}",
                          is_access(site.kind) ? place_text(side, event.space(), address) : std::to_string(address),
                          fmt::join(value, " "));
    }
    steps.push_back(std::move(text));
  }
  return steps;
}

std::string first_difference(const std::vector<std::string>& expected, const std::vector<std::string>& actual,
                             bool may_be_cut) {
  const auto [wanted, got] = std::ranges::mismatch(expected, actual);
  if ((wanted == expected.end() && got == actual.end()) ||
      (may_be_cut && (wanted == expected.end() || got == actual.end())))
    return {};
  return fmt::format("entry {}: expected {}, got {}", wanted - expected.begin(),
                     wanted == expected.end() ? "nothing" : *wanted, got == actual.end() ? "nothing" : *got);
}

std::string trace_difference(const Side& expected, const Side& actual, Likeness likeness) {
  if (expected.launch.traces.empty()) return "nothing was traced";
  for (const auto& [block, wanted] : expected.launch.traces) {
    if (!actual.launch.traces.contains(block)) return fmt::format("block {} was not traced", block);
    for (std::size_t warp = 0; warp < wanted.warps.size(); ++warp) {
      const WarpTrace& first = wanted.warps[warp];
      const WarpTrace& second = actual.launch.traces.at(block).warps.at(warp);
      for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
        const std::string found =
            first_difference(steps_of(expected, first, lane, likeness), steps_of(actual, second, lane, likeness),
                             first.capped || second.capped);
        if (!found.empty()) return fmt::format("block {}, warp {}, lane {}, {}", block, warp, lane, found);
      }
      if (likeness == Likeness::WholeWarps && first.events.size() != second.events.size())
        return fmt::format("block {}, warp {}: expected {} events, got {}", block, warp, first.events.size(),
                           second.events.size());
    }
  }
  return {};
}

/// The GPU engine also lists arrays that were not touched.
std::vector<std::string> totals_of(const Side& side) {
  std::vector<std::string> totals;
  const Counts& counts = side.launch.counts.value();
  totals.reserve(counts.sites.size());
  for (const SiteCount& count : counts.sites) {
    const Tally& tally = count.tally;
    totals.push_back(fmt::format("site {} space {}: {} requests, {} lanes, cost {}, ideal {}", count.site,
                                 fmt::underlying(count.space), tally.requests, tally.lanes, tally.cost, tally.ideal));
  }
  for (const auto& [array, loaded, stored] : counts.traffic) {
    if (loaded + stored > 0)
      totals.push_back(fmt::format("{}: {} sectors in, {} out", side.launch.arrays[array].name, loaded, stored));
  }
  for (const auto& [array, loads, stores] : side.launch.footprints.value().arrays) {
    for (std::size_t entry = 0; entry < loads.size(); ++entry) {
      if ((loads[entry] | stores[entry]) != 0)
        totals.push_back(fmt::format("{}: footprint {} is {:x} in, {:x} out", side.launch.arrays[array].name, entry,
                                     loads[entry], stores[entry]));
    }
  }
  std::ranges::sort(totals);
  return totals;
}

std::vector<std::string> printed_lines(const Recording& recording) {
  std::vector<std::string> lines(1);
  for (const Output& output : recording.output()) {
    for (const char letter : output.bytes) {
      lines.back() += letter;
      if (letter == '\n') lines.emplace_back();
    }
  }
  return lines;
}

}  // namespace

std::string difference(const Recording& expected, const Recording& actual, std::size_t launch_index,
                       Likeness likeness) {
  const auto side = [&](const Recording& recording) {
    const Launch& launch = recording.launches().at(launch_index);
    return Side{launch, recording.kernel_of(launch)};
  };
  std::string found = trace_difference(side(expected), side(actual), likeness);
  if (found.empty() && likeness == Likeness::WholeWarps)
    found = first_difference(totals_of(side(expected)), totals_of(side(actual)), false);
  return found.empty() ? found : fmt::format("launch {} ({}): {}", launch_index + 1, side(expected).kernel.name, found);
}

std::string differences(const Recording& expected, const Recording& actual) {
  if (expected.launches().empty() || expected.launches().size() != actual.launches().size())
    return fmt::format("expected {} launches, got {}", expected.launches().size(), actual.launches().size());
  std::string lines = first_difference(printed_lines(expected), printed_lines(actual), false);
  for (std::size_t i = 0; i < expected.launches().size(); ++i) {
    constexpr std::string_view kRandom = "seed_";
    const std::string& name = expected.kernel_of(expected.launches()[i]).name;
    const bool is_free = name.starts_with(kRandom) && !is_structured(std::stoul(name.substr(kRandom.size())));
    const std::string found = difference(expected, actual, i, is_free ? Likeness::EachLane : Likeness::WholeWarps);
    if (!found.empty()) lines += "\n" + found;
  }
  return lines;
}

}  // namespace wg::test
