#include "cuda_backend/engine/hazard_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/analysis/elements.h"
#include "cuda_backend/engine/fault_findings.h"

namespace wg {
namespace {

using enum Hazard::Kind;

std::string element_name(std::span<const Array> arrays, Space space, std::uint64_t address) {
  const std::optional<std::size_t> index = array_at(arrays, space, address);
  if (!index) return fmt::format("{} memory at {:#x}", space == Space::Shared ? "shared" : "global", address);
  const Array& array = arrays[*index];
  const auto offset = static_cast<std::int64_t>(address - array.origin);
  if (array.element_bytes == 0) return fmt::format("byte {} of {}", offset, array.name);
  if (space == Space::Shared && array.rank == 0 && array.bytes == array.element_bytes) return array.name;
  const std::int64_t element = offset / std::int64_t{array.element_bytes};
  return array.rank > 1 ? fmt::format("element {} of {}", element, array.name)
                        : fmt::format("{}[{}]", array.name, element);
}

const char* verb_of(const Site& site) {
  return site.kind == SiteKind::Load ? "reads" : site.kind == SiteKind::Store ? "writes" : "atomically updates";
}

}  // namespace

std::string HazardFindings::thread_text(const Moment& moment, bool with_block) const {
  const std::string thread = position_text(block_, moment.thread());
  return with_block ? fmt::format("{} of block {}", thread, position_text(grid_, moment.block())) : thread;
}

std::string HazardFindings::line_text(const Moment& moment, std::int32_t file) const {
  const Site& site = site_of(moment);
  if (site.file < 0) return "in a library";
  return fmt::format("on line {}{}", site.line, site.file == file ? "" : " of another file");
}

std::string HazardFindings::remedy_text(const Hazard& race) const {
  const bool is_one_block = race.first.block() == race.second.block();
  const bool is_one_warp = is_one_block && race.first.thread() / kWarpSize == race.second.thread() / kWarpSize;
  const bool both_store = site_of(race.second).kind == site_of(race.first).kind;
  if (race.kind == VolatileRace) {
    return is_one_warp && !both_store
               ? "volatile works here only while the lanes of a warp run in step, which no GPU since Volta promises. "
                 "Put __syncwarp() between the two."
               : "volatile does not make them take turns, so one value can be lost. That takes an atomic.";
  }
  const char* const update = "If both mean to update it, that takes an atomic such as atomicAdd.";
  if (is_one_block && race.first.site() == race.second.site())
    return fmt::format("Their values differ, and either can be the one that stays. {}", update);
  if (race.detail != 0 && line_of(race.first) == line_of(race.second))
    return fmt::format("Both can read the old value before either writes, and then one change is lost. {}", update);
  const std::string missing =
      !is_one_block ? "Blocks run in any order, and __syncthreads() does not reach from one to another."
      : is_one_warp ? "They are in one warp, but its lanes need not run in step, and no __syncwarp() or "
                      "__syncthreads() comes between the two."
                    : "No __syncthreads() comes between the two, so either can be first.";
  const bool has_flags = std::ranges::any_of(plan_->kernel->sites, [](const Site& site) {
    return site.space != Space::Shared && (site.kind == SiteKind::Atomic || site.opcode.starts_with("st.volatile") ||
                                           site.opcode.starts_with("st.relaxed"));
  });
  if (!is_one_block && has_flags)
    return missing + " A flag or lock orders them only if __threadfence() comes between the access and its release.";
  if (line_of(race.first) == line_of(race.second) && (both_store || !is_one_block))
    return fmt::format("{} {}", missing, update);
  return is_one_block ? missing : missing + " Put the two in separate launches, or write to another array.";
}

std::string HazardFindings::race_text(const Hazard& race, std::int32_t file, std::span<const Array> arrays) const {
  const auto& [kind, first, second, detail] = race;
  return fmt::format("Thread {} {} {} {}, and thread {} {} it {}. {}", thread_text(first, true),
                     verb_of(site_of(first)),
                     element_name(arrays, first.space(), std::max(first.address(), second.address())),
                     line_text(first, file), thread_text(second, first.block() != second.block()),
                     verb_of(site_of(second)), line_text(second, file), remedy_text(race));
}

Finding HazardFindings::finding_of(Hazard hazard, std::span<const Array> arrays) const {
  auto& [kind, first, second, detail] = hazard;
  if (kind == UnwrittenRead || kind == AbsentLanes || kind == OutsideMask) {
    const Problem problem = kind == UnwrittenRead ? Problem::Unwritten
                            : kind == AbsentLanes ? Problem::AbsentLanes
                                                  : Problem::OutsideMask;
    const SiteFault fault{first.site(),  problem,       first.space(), kind == UnwrittenRead ? first.address() : detail,
                          first.block(), first.thread()};
    Finding finding = std::move(fault_findings({&fault, 1}, *plan_, grid_, block_, arrays).front());
    finding.moments = {first};
    return finding;
  }
  // A race starts with its write.
  if (site_of(first).kind == SiteKind::Load || (kind == DifferentBarriers && line_of(second) < line_of(first)))
    std::swap(first, second);
  const Site& site = site_of(site_of(first).file >= 0 ? first : second);
  const std::string who = "Thread " + thread_text(first, true);
  Finding finding = error_finding("barrier_divergence", site.file, site.line, {});
  finding.moments = {first};
  if (kind == AbsentSource) {
    finding.kind = "uninitialized_read";
    finding.severity = Severity::Warning;
    finding.message = fmt::format(
        "{} shuffles a value from lane {}, which takes no part, so what it gets is undefined. Let the whole warp "
        "shuffle, with a neutral value in the spare lanes.",
        who, detail);
    return finding;
  }
  finding.moments.push_back(second);
  if (site_of(second).file == site.file && site_of(second).line != site.line) {
    finding.lines.push_back(site_of(second).line);
    std::ranges::sort(finding.lines);
  }
  if (kind == DifferentBarriers) {
    finding.message = fmt::format(
        "{} waits at the barrier {}, while thread {} waits at another {}. All threads of a block that have not "
        "returned must reach the same __syncthreads(). A GPU may let them pass, hang, or mix up their turns.",
        who, line_text(first, site.file), thread_text(second, false), line_text(second, site.file));
    return finding;
  }
  finding.kind = "race";
  if (kind == VolatileRace) finding.severity = Severity::Warning;
  finding.message = race_text(hazard, site.file, arrays);
  return finding;
}

std::vector<Finding> HazardFindings::add(const Hazards& hazards, std::span<const Array> arrays) {
  for (const Hazard& hazard : hazards.list()) {
    if (hazard.kind == Race) racing_lines_.insert({line_of(hazard.first), line_of(hazard.second)});
  }
  std::vector<Finding> findings;
  for (const Hazard& hazard : hazards.list()) {
    const auto [low, high] = std::minmax({line_of(hazard.first), line_of(hazard.second)});
    // A read that races with the first write may or may not come before it. And the system keeps shared memory of its
    // own, which is in no array.
    const bool is_explained =
        hazard.kind == UnwrittenRead &&
        (racing_lines_.contains(low) || !array_at(arrays, hazard.first.space(), hazard.first.address()) ||
         may_copy_padding(*plan_->kernel, arrays, hazard.first.site(), hazard.first.space(), hazard.first.address()));
    if (high.first < 0 || is_explained || told_.contains({hazard.kind, low, high})) continue;
    const auto earlier = std::ranges::count(told_, hazard.kind, [](const auto& key) { return std::get<0>(key); });
    if (std::cmp_greater_equal(earlier, kMaxFindings)) {
      has_dropped_ = true;
      continue;
    }
    told_.emplace(hazard.kind, low, high);
    findings.push_back(finding_of(hazard, arrays));
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
  return findings;
}

std::optional<std::string> HazardFindings::take_limit_notice() {
  if (!has_dropped_ || std::exchange(has_told_limit_, true)) return std::nullopt;
  return fmt::format("Only the first {} findings of each sort are listed, and this launch has more.", kMaxFindings);
}

}  // namespace wg
