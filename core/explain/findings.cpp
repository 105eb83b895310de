#include "core/explain/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "core/analysis/arrays/array_shapes.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/costs/occupancy.h"
#include "core/analysis/costs/waste.h"
#include "core/analysis/races/moments.h"
#include "core/analysis/races/skipped_barriers.h"
#include "core/explain/comparison.h"
#include "core/explain/speed_advice.h"
#include "core/explain/story.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

/// Tuned kernels often trade half of the warp slots for registers or shared memory.
constexpr double kLowWarpShare = 0.5;
/// With fewer counted instructions a warp, a small grid is over before more SMs could help.
constexpr std::uint64_t kLongWarp = 1000;
constexpr double kLeastTailShare = 0.25;
constexpr std::size_t kMaxNamedLines = 3;

/// A sentence and a space; or nothing, if the array is not known.
std::string local_cause(const Launch& launch, const Waste& waste) {
  if (!waste.example) return {};
  const WarpTrace& warp = waste.example->trace->warps[waste.example->id.warp];
  const TraceEvent& event = warp.events[waste.example->id.index];
  const std::optional<std::size_t> array = array_of(launch.arrays, warp, event);
  const std::span<const std::uint64_t> addresses = active_addresses(warp, event);
  if (!array || addresses.empty()) return {};
  const bool varies = std::ranges::count(addresses, addresses.front()) != std::ssize(addresses);
  return fmt::format("This line uses {}{}. ", array_label(launch.arrays[*array]),
                     varies ? " with an index that differs from lane to lane, and registers cannot be indexed" : "");
}

std::string spill_evidence(const LaunchBegin& begin, const Totals& spills) {
  return fmt::format(
      "Register spills: a thread needs more than its {}, so it keeps {} in local memory, which lies in device memory. "
      "{} and {} cost {}, and this line has the most. Keep fewer values at once, or allow more registers with "
      "__launch_bounds__ or -maxrregcount.",
      counted(begin.registers, "register"), counted(begin.local_bytes, "byte"),
      counted(spills.local_store.requests, "store"), counted(spills.local_load.requests, "load"),
      counted(spills.local_load.cost + spills.local_store.cost, "sector"));
}

std::string evidence_of(const Kernel& kernel, const Launch& launch, const Waste& waste) {
  const Tally& tally = waste.tally;
  if (waste.kind == WasteKind::Divergence) {
    const std::string lanes = each_request(tally.lanes, tally);
    return fmt::format(
        "Warps split here {} of {}{}. A split warp runs one path after the other, with the other path's lanes idle.",
        grouped(tally.cost), counted(tally.requests, "time"),
        lanes == "32" ? "" : fmt::format(", and come with only {} lanes on average", lanes));
  }
  if (waste.kind == WasteKind::LocalMemory) {
    const Totals spills = spills_of(kernel, *launch.counts);
    if (2 * (spills.local_load.cost + spills.local_store.cost) > tally.cost)
      return spill_evidence(launch.begin, spills);
    return fmt::format(
        "Each thread keeps {} in local memory, which lies in device memory: {} cost {}. {}An array stays in registers "
        "only if it is small and its indices are known at compile time.",
        counted(launch.begin.local_bytes, "byte"), counted(tally.requests, "request"), counted(tally.cost, "sector"),
        local_cause(launch, waste));
  }
  const auto loads =
      std::ranges::count(waste.sites, SiteKind::Load, [&](auto site) { return kernel.sites[site].kind; });
  const Space space = waste.space();
  return fmt::format("{} {} here take {} {} a request where {} would do, which wastes {} of {}.",
                     space == Space::Shared ? "Shared" : "Global",
                     loads == 0                         ? "stores"
                     : loads == std::ssize(waste.sites) ? "loads"
                                                        : "loads and stores",
                     each_request(tally.cost, tally), plural(cost_unit(space)), each_request(tally.ideal, tally),
                     grouped(waste.amount()), grouped(tally.cost));
}

Finding advice(const Launch& launch, FindingKind kind, SourceLine line, std::string message) {
  Finding finding{.launch = launch.begin.launch,
                  .kind = std::move(kind),
                  .severity = Severity::Advice,
                  .file = line.file,
                  .message = std::move(message)};
  if (line.file >= 0 && line.line != 0) finding.lines = {line.line};
  return finding;
}

Finding advice_on(const Kernel& kernel, const Launch& launch, const Waste& waste) {
  constexpr std::array kKinds{FindingKind::Uncoalesced, FindingKind::BankConflict, FindingKind::Divergence,
                              FindingKind::LocalMemory};
  Finding finding =
      advice(launch, kKinds[static_cast<std::size_t>(waste.kind)], waste.line, evidence_of(kernel, launch, waste));
  if (!waste.example) return finding;
  const auto& [trace, id] = *waste.example;
  const LaneMask lanes = trace->warps[id.warp].events[id.index].mask();
  finding.moments = {moment_of(kernel, *trace, id, std::countr_zero(lanes))};
  if (waste.kind == WasteKind::Uncoalesced || waste.kind == WasteKind::BankConflict) {
    finding.message += " " + cause_of(kernel, shaped_arrays(kernel, launch), *trace, id);
  }
  return finding;
}

std::string occupancy_evidence(const Device& device, const Launch& launch) {
  const LaunchBegin& begin = launch.begin;
  const Occupancy& occupancy = *begin.occupancy;
  const std::uint64_t blocks = begin.grid.volume();
  if (blocks < device.sm_count) {
    std::uint64_t instructions = 0;
    for (const SiteCount& count : launch.counts->sites) instructions += count.tally.requests;
    instructions /= blocks * warps_in(begin.block);
    if (2 * blocks > device.sm_count || instructions < kLongWarp) return {};
    return fmt::format(
        "The grid has {} of {}, so {} of the {} SMs have nothing to do, while each warp works through {} accesses, "
        "branches and barriers. More blocks would share that out.",
        counted(blocks, "block"), counted(begin.block.volume(), "thread"), grouped(device.sm_count - blocks),
        device.sm_count, grouped(instructions));
  }
  const double share = warp_share(device, occupancy, begin.block.volume());
  const bool blocks_are_small = occupancy.limited_by == std::vector{Resource::Blocks};
  // The limit costs nothing while no block waits for room.
  if (waves_of(device, occupancy, blocks).count < 2 || share > kLowWarpShare ||
      (share == kLowWarpShare && !blocks_are_small))
    return {};
  return fmt::format(
      "An SM holds {} of {}, which fill {} of its {} warp slots. At that theoretical occupancy there is little to run "
      "while warps wait for memory. The limit is {}: a block takes {} and {} of shared memory.{}",
      counted(occupancy.blocks_per_sm, "block"), counted(begin.block.volume(), "thread"), percent_text(share),
      device.warps_per_sm, limiter_text(occupancy), counted(occupancy.registers_per_block, "register"),
      bytes_text(occupancy.shared_bytes_per_block), blocks_are_small ? " Larger blocks would fill more." : "");
}

std::string tail_evidence(const Device& device, const LaunchBegin& begin) {
  const Waves waves = waves_of(device, *begin.occupancy, begin.grid.volume());
  if (waves.count < 2) return {};
  const double idle = static_cast<double>(waves.blocks_each - waves.last_blocks) /
                      (static_cast<double>(waves.blocks_each) * static_cast<double>(waves.count));
  if (idle < kLeastTailShare) return {};
  return fmt::format(
      "The GPU holds {} at once, so these {} take {}, and the last has only {}. If all blocks take equally long, {} of "
      "the room is empty over the launch.",
      counted(waves.blocks_each, "block"), grouped(begin.grid.volume()), counted(waves.count, "wave"),
      grouped(waves.last_blocks), percent_text(idle));
}

Finding advice_on(const Kernel& kernel, const Launch& launch, const SkippedBarrier& skipped) {
  const Site& site = kernel.sites[skipped.waiting.site()];
  Finding finding = advice(
      launch, FindingKind::PartialBarrier, {site.file, site.line},
      fmt::format(
          "{} of the {} threads of block {} leave the kernel without reaching this barrier. It still opens, since "
          "from Volta on a barrier waits only for threads that have not left. On older GPUs it could hang: to be "
          "safe, let all threads reach it, and put only the work under the condition.",
          grouped(skipped.absent), grouped(launch.begin.block.volume()),
          position_text(launch.begin.grid, skipped.waiting.block())));
  finding.moments = {skipped.waiting};
  return finding;
}

/// The advice on where time goes, what would save most first.
std::vector<Finding> ranked_advice(const Device& device, const Kernel& kernel, const Launch& launch,
                                   const Speed* speed) {
  std::vector<std::pair<Saving, Finding>> ranked;
  for (const Waste& waste : find_waste(kernel, launch)) {
    if (speed != nullptr && is_served_by_l1(*speed, waste)) continue;
    ranked.emplace_back(speed != nullptr ? saving_of(*speed, waste) : Saving{}, advice_on(kernel, launch, waste));
  }
  for (SpeedAdvice& each : speed != nullptr ? speed_advice(device, kernel, launch, *speed) : std::vector<SpeedAdvice>())
    ranked.emplace_back(each.saving, advice(launch, each.kind, each.line, std::move(each.message)));
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.first; });
  std::vector<Finding> findings;
  for (auto& [saving, finding] : ranked) {
    if (speed != nullptr) finding.message += saving_sentence(*speed, saving);
    findings.push_back(std::move(finding));
  }
  return findings;
}

void add_advice(std::vector<Finding>& findings, SpeedModel& speeds, const Launch& launch) {
  const Device& device = *speeds.recording().device();
  const Kernel& kernel = speeds.recording().kernel_of(launch);
  // What a wrong access costs says nothing about the right one.
  std::set<SourceLine> wrong_lines;
  for (const Finding& finding : launch.findings) {
    if (finding.severity != Severity::Error) continue;
    for (const std::uint32_t line : finding.lines) wrong_lines.insert({finding.file, line});
  }
  for (Finding& each : ranked_advice(device, kernel, launch, speeds.of(launch).get())) {
    if (each.lines.empty() || !wrong_lines.contains({each.file, each.lines.front()}))
      findings.push_back(std::move(each));
  }
  if (const std::optional<SkippedBarrier> skipped =
          wrong_lines.empty() ? find_skipped_barrier(kernel, launch) : std::nullopt;
      skipped && kernel.sites[skipped->waiting.site()].file >= 0) {
    findings.push_back(advice_on(kernel, launch, *skipped));
  }
  const auto add = [&](FindingKind::Known kind, std::string message) {
    if (!message.empty()) findings.push_back(advice(launch, kind, {kernel.file, kernel.line}, std::move(message)));
  };
  if (kernel.spill_instructions > 0 && !kernel.debug && std::ranges::none_of(kernel.sites, &Site::is_spill)) {
    add(FindingKind::LocalMemory,
        fmt::format("A thread needs more than its {}, so {} spill them to local memory, of which it has {}. That "
                    "traffic is not in the counts.",
                    counted(launch.begin.registers, "register"), counted(kernel.spill_instructions, "instruction"),
                    counted(launch.begin.local_bytes, "byte")));
  }
  if (!launch.begin.occupancy) return;
  // Blocks that are too small for a warp are the cause, and the empty warp slots only follow.
  if (std::ranges::count(findings, FindingKind(FindingKind::IdleLanes), &Finding::kind) == 0)
    add(FindingKind::LowOccupancy, occupancy_evidence(device, launch));
  add(FindingKind::Tail, tail_evidence(device, launch.begin));
}

}  // namespace

std::vector<Finding> findings_of(SpeedModel& speeds, const Launch& launch) {
  std::vector<Finding> findings = launch.findings;
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  if (launch.counts && launch.counts->complete && launch.begin.grid.volume() * warps_in(launch.begin.block) > 0)
    add_advice(findings, speeds, launch);
  return findings;
}

std::vector<Finding> findings_of(const Recording& recording, const Launch& launch) {
  SpeedModel speeds(recording);
  return findings_of(speeds, launch);
}

std::string finding_heading(const Finding& finding) {
  std::string text = finding_title(finding);
  const std::set lines(finding.lines.begin(), finding.lines.end());
  std::size_t named = 0;
  for (const std::uint32_t line : lines) {
    if (named == kMaxNamedLines) return text + " and more";
    const char* before = named == 0 ? (lines.size() == 1 ? ", line " : ", lines ") : ", ";
    ++named;
    text += fmt::format("{}{}", named == lines.size() && named > 1 ? " and " : before, line);
  }
  return text;
}

}  // namespace wg
