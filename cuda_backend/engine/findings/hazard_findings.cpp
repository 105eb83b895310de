#include "cuda_backend/engine/findings/hazard_findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/analysis/arrays/atomics.h"
#include "core/analysis/arrays/element_names.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/trace/site_traits.h"
#include "cuda_backend/engine/findings/fault_findings.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine {
namespace {

using enum Hazard::Kind;

std::string element_name(std::span<const Array> arrays, Space space, std::uint64_t address, std::uint32_t bytes) {
  const std::optional<std::size_t> index = array_at(arrays, space, address);
  if (!index) return fmt::format("{} memory at {:#x}", space == Space::Shared ? "shared" : "global", address);
  return declared_element_text(arrays[*index], address, bytes);
}

std::string verb_of(const Site& site) {
  return fmt::format("{}{}", site.kind == SiteKind::Atomic ? "atomically " : "", traits_of(site).verb);
}

bool is_volatile_load(const Site& site) {
  return site.kind == SiteKind::Load && opcode_of(site).order() == MemoryOrder::Volatile;
}

/// Whether an unwritten read only copies the padding of a row, or a part of a struct, which may be its padding.
bool may_copy_padding(const Kernel& kernel, const Array& array, const Moment& read) {
  const bool is_struct = size_of_type(array.type) == 0 && !array.type.empty();
  return (is_struct || is_row_padding(array, read.address())) &&
         std::ranges::count(kernel.sites, static_cast<std::int32_t>(read.site()), &Site::copies) > 0;
}

bool has_global_flags(const Kernel& kernel) {
  return std::ranges::any_of(kernel.sites, [](const Site& site) {
    if (site.space == Space::Shared || !traits_of(site).writes) return false;
    const MemoryOrder order = opcode_of(site).order();
    return site.kind == SiteKind::Atomic || order == MemoryOrder::Volatile || order == MemoryOrder::Relaxed;
  });
}

/// Whether one warp could tell another that volatile data in that space is ready.
bool may_signal(const KernelPlan& plan, Space space) {
  return !plan.waits.empty() || std::ranges::any_of(plan.kernel->sites, [space](const Site& site) {
    const bool is_near = site.space == space || site.space == Space::Generic;
    return site.kind == SiteKind::Fence || (is_near && site.kind == SiteKind::Atomic && returns_old_value(site)) ||
           (is_near && site.only_decides && is_volatile_load(site));
  });
}

/// Gives the finding all the cause's lines in its file, and names those that its message does not.
void add_other_lines(Finding& finding, const Cause& cause) {
  std::vector<std::uint32_t> others;
  for (const SourceLine line : cause.lines) {
    if (line.file == finding.file && std::ranges::count(finding.lines, line.line) == 0) others.push_back(line.line);
  }
  if (others.empty()) return;
  finding.message +=
      fmt::format(" The same goes for line{} {}.", others.size() > 1 ? "s" : "", fmt::join(others, ", "));
  finding.lines.insert(finding.lines.end(), others.begin(), others.end());
  std::ranges::sort(finding.lines);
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

std::string HazardFindings::order_text(const Hazard& race) const {
  const Distance distance = race.distance();
  if (distance == Distance::Lanes) {
    return "They are in one warp, but its lanes need not run in step, and no __syncwarp() or __syncthreads() comes "
           "between the two.";
  }
  if (distance == Distance::Warps) return "No __syncthreads() comes between the two, so either can be first.";
  return fmt::format(
      "Blocks run in any order, and __syncthreads() does not reach from one to another. Put the two in separate "
      "launches, or write to another array.{}",
      has_global_flags(*plan_->kernel)
          ? " A flag or lock orders them only if __threadfence() comes between the access and its release."
          : "");
}

std::string HazardFindings::remedy_text(const Cause& cause) const {
  const Hazard& race = cause.shown;
  const Distance distance = race.distance();
  if (cause.pattern == Cause::Pattern::Flag) {
    return "Every write there has the same value, and the read only decides a branch, as with a visited mark or a flag "
           "that ends a search. That is harmless if a thread that still sees the old value only repeats work. If just "
           "one thread may go ahead, use atomicCAS; if the read must see the write, a barrier or another launch.";
  }
  if (cause.pattern == Cause::Pattern::Counter) {
    return fmt::format(
        "{}Both can read the old value before either writes, and then one change is lost. That takes an atomic, such "
        "as atomicAdd or atomicMax.{}{}",
        distance == Distance::Blocks ? "Blocks run in any order, and at the same time. " : "",
        distance == Distance::Blocks && has_global_flags(*plan_->kernel)
            ? " A lock does instead only if __threadfence() comes before its release."
            : "",
        distance == Distance::Blocks && !cause.is_within_warps && block_.volume() > 1
            ? " If each block was meant to have elements of its own, the index lacks blockIdx."
            : "");
  }
  const bool both_store = site_of(race.second).kind == site_of(race.first).kind;
  if (both_store && (race.kind == VolatileRace || line_of(race.first) == line_of(race.second))) {
    return "Their values differ, and either can be the one that stays. Give each thread an element of its own; if both "
           "mean to update this one, that takes an atomic such as atomicAdd.";
  }
  if (race.kind == VolatileRace) {
    return "volatile works here only while the lanes of a warp run in step, which no GPU since Volta promises. Put "
           "__syncwarp() between the two.";
  }
  const bool is_volatile = is_volatile_load(site_of(race.second));
  return (is_volatile ? "volatile does not make one warp wait for another. " : "") + order_text(race);
}

std::string HazardFindings::race_text(const Cause& race, std::int32_t file, std::span<const Array> arrays) const {
  const auto& [kind, first, second, detail] = race.shown;
  return fmt::format("Thread {} {} {} {}, and thread {} {} it {}. {}", thread_text(first, true),
                     verb_of(site_of(first)),
                     element_name(arrays, first.space(), std::max(first.address(), second.address()),
                                  std::min(site_of(first).bytes, site_of(second).bytes)),
                     line_text(first, file), thread_text(second, first.block() != second.block()),
                     verb_of(site_of(second)), line_text(second, file), remedy_text(race));
}

Finding HazardFindings::finding_of(Cause cause, std::span<const Array> arrays) const {
  auto& [kind, first, second, detail] = cause.shown;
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
  if ((is_access(site_of(first).kind) && !traits_of(site_of(first)).writes) ||
      (kind == DifferentBarriers && line_of(second) < line_of(first)))
    std::swap(first, second);
  const Site& site = site_of(site_of(first).file >= 0 ? first : second);
  const std::string who = "Thread " + thread_text(first, true);
  Finding finding = error_finding(FindingKind::BarrierDivergence, site.file, site.line, {});
  finding.moments = {first};
  if (kind == AbsentSource) {
    finding.kind = FindingKind::UninitializedRead;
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
  finding.kind = FindingKind::Race;
  if (!cause.is_racing_error()) finding.severity = Severity::Warning;
  finding.message = race_text(cause, site.file, arrays);
  return finding;
}

std::vector<Finding> HazardFindings::add(const Hazards& hazards, std::span<const Array> arrays) {
  Hazards certain;
  certain.add(hazards, [&](const Hazard& hazard) -> std::optional<Hazard::Kind> {
    if (hazard.kind == VolatileFetch)
      return may_signal(*plan_, hazard.first.space()) ? std::nullopt : std::optional(Race);
    if (hazard.kind != UnwrittenRead) return hazard.kind;
    // The system keeps shared memory of its own, which is in no array.
    const std::optional<std::size_t> array = array_at(arrays, hazard.first.space(), hazard.first.address());
    return hazard.kept_if(array && !may_copy_padding(*plan_->kernel, arrays[*array], hazard.first));
  });
  std::vector<Finding> findings;
  for (const Cause& cause : causes_of(certain, plan_->kernel->sites, arrays)) {
    const auto covers = [&](const Cause& told) {
      return told.overlaps(cause) && told.shown.distance() >= cause.shown.distance();
    };
    if (std::ranges::any_of(told_, covers)) continue;
    const auto earlier = std::ranges::count(told_, cause.shown.kind, [](const Cause& told) { return told.shown.kind; });
    if (std::cmp_greater_equal(earlier, kMaxFindings)) {
      has_dropped_ = true;
      continue;
    }
    told_.push_back(cause);
    add_other_lines(findings.emplace_back(finding_of(cause, arrays)), cause);
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
  return findings;
}

std::optional<std::string> HazardFindings::take_limit_notice() {
  if (!has_dropped_ || std::exchange(has_told_limit_, true)) return std::nullopt;
  return fmt::format("Only the first {} findings of each sort are listed, and this launch has more.", kMaxFindings);
}

}  // namespace wg::engine
