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
#include "cuda_backend/engine/findings/async_words.h"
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

std::string verb_of(const Site& site, Space space) {
  if (std::optional<std::string> verb = async_verb(site, space)) return *std::move(verb);
  return fmt::format("{}{}", site.kind == SiteKind::Atomic ? "atomically " : "", traits_of(site).verb);
}

/// Whether the kernel has a fence for that scope and no wider.
bool has_fence(const Kernel& kernel, const SyncRules& rules, FenceScope scope) {
  for (std::uint32_t site = 0; site < kernel.sites.size(); ++site) {
    if (rules[site].fence == scope) return true;
  }
  return false;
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

std::string HazardFindings::order_text(const Hazard& race, const SyncRules& rules) const {
  const Distance distance = race.distance();
  if (distance == Distance::Lanes) {
    return "They are in one warp, but its lanes need not run in step, and no __syncwarp() or __syncthreads() comes "
           "between the two.";
  }
  const Kernel& kernel = *plan_->kernel;
  if (distance == Distance::Warps) {
    return fmt::format("No __syncthreads() comes between the two{}, so either can be first.{}",
                       has_barriers_in_memory(kernel) ? ", nor an arrival at a barrier and a wait for that phase" : "",
                       rules.has_fences()
                           ? " A flag or lock orders them only if both use the same one, and a fence comes between the "
                             "access and its release."
                           : "");
  }
  if (race.first.space() != Space::Global) {
    return "They are in different blocks of a cluster, and __syncthreads() does not reach from one to another. Put "
           "cluster.sync() between the two.";
  }
  return fmt::format(
      "Blocks run in any order, and __syncthreads() does not reach from one to another. Put the two in separate "
      "launches, or write to another array.{}{}",
      has_global_flags(kernel) || rules.has_fences()
          ? " A flag or lock orders them only if both use the same one, and __threadfence() comes between the access "
            "and "
            "its release."
          : "",
      has_fence(kernel, rules, FenceScope::Block) || has_fence(kernel, rules, FenceScope::Cluster)
          ? " A fence for a block or a cluster does nothing for threads outside it."
          : "");
}

std::string HazardFindings::remedy_text(const Cause& cause) const {
  const Hazard& race = cause.shown;
  const Distance distance = race.distance();
  const Site& first = site_of(race.first);
  const Site& second = site_of(race.second);
  if (race.kind == Unawaited) return lapse_text(static_cast<Lapse>(race.detail), first, race.first.space(), distance);
  if (race.kind == EarlyBarrier) {
    return fmt::format("A barrier must be initialised before any thread uses it. Put {} between the two.",
                       distance == Distance::Blocks ? "cluster.sync()" : "__syncthreads()");
  }
  const SyncRules rules(plan_->kernel->sites);
  const SyncRule& one = rules[race.first.site()];
  const SyncRule& other = rules[race.second.site()];
  if (std::min(one.strength, other.strength) == Strength::Atomic &&
      std::min(one.reach, other.reach) < FenceScope::Grid) {
    return "An atomic for a block or a cluster, such as atomicAdd_block, is not atomic against threads outside it. Use "
           "one for the whole device, such as atomicAdd.";
  }
  if (race.first.space() != Space::Global && async_verb(first, race.first.space()) &&
      !changes_memory(second, race.second.space())) {
    return refill_text(distance);
  }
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
        rules.has_fences() || (distance == Distance::Blocks && has_global_flags(*plan_->kernel))
            ? " A lock does instead only if both take the same one, and __threadfence() comes before its release."
            : "",
        distance == Distance::Blocks && !cause.is_within_warps && block_.volume() > 1
            ? " If each block was meant to have elements of its own, the index lacks blockIdx."
            : "");
  }
  const bool both_store = second.kind == first.kind;
  if (both_store && first.kind != SiteKind::BulkCopy &&
      (race.kind == VolatileRace || line_of(race.first) == line_of(race.second))) {
    return "Their values differ, and either can be the one that stays. Give each thread an element of its own; if both "
           "mean to update this one, that takes an atomic such as atomicAdd.";
  }
  if (race.kind == VolatileRace) {
    return "volatile works here only while the lanes of a warp run in step, which no GPU since Volta promises. Put "
           "__syncwarp() between the two.";
  }
  const bool is_volatile = is_volatile_load(second);
  return (is_volatile ? "volatile does not make one warp wait for another. " : "") + order_text(race, rules);
}

std::string HazardFindings::place_text(const Hazard& hazard, std::span<const Array> arrays) const {
  const Moment first = as_own(hazard.first);
  const Moment second = as_own(hazard.second);
  // A bulk copy has no size of its own.
  const auto [fewer, more] = std::minmax(site_of(first).bytes, site_of(second).bytes);
  std::string name = element_name(arrays, first.space(), std::max(first.address(), second.address()),
                                  fewer != 0 ? fewer : std::max(more, 1U));
  if (hazard.first.space() != Space::Cluster) return name;
  return fmt::format("{} in the block of rank {}", name, ClusterAddress::of(hazard.first.address()).rank);
}

std::string HazardFindings::race_text(const Cause& race, std::int32_t file, std::span<const Array> arrays) const {
  const auto& [kind, first, second, detail] = race.shown;
  const bool is_one_block = first.block() == second.block();
  const bool is_barrier = kind == EarlyBarrier;
  const std::string action = is_barrier ? "initialises a barrier"
                                        : verb_of(site_of(first), first.space()) + " " + place_text(race.shown, arrays);
  return fmt::format(
      "Thread {} {} {}, and {} {} it {}. {}", thread_text(first, true), action, line_text(first, file),
      is_one_block && first.thread() == second.thread() ? "then" : "thread " + thread_text(second, !is_one_block),
      is_barrier ? "uses" : verb_of(site_of(second), second.space()), line_text(second, file), remedy_text(race));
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
    finding.moments = {as_own(first)};
    return finding;
  }
  // A race starts with its write, and a missing wait with what it should have waited for.
  const bool is_plain_race = cause.shown.is_race() && kind != Unawaited && kind != EarlyBarrier;
  if ((is_plain_race && !changes_memory(site_of(first), first.space())) ||
      (kind == DifferentBarriers && line_of(second) < line_of(first)))
    std::swap(first, second);
  const Site& site = site_of(site_of(first).file >= 0 ? first : second);
  const std::string who = "Thread " + thread_text(first, true);
  Finding finding = error_finding(FindingKind::BarrierDivergence, site.file, site.line, {});
  finding.moments = {as_own(first)};
  if (kind == AbsentSource) {
    finding.kind = FindingKind::UninitializedRead;
    finding.severity = Severity::Warning;
    finding.message = fmt::format(
        "{} shuffles a value from lane {}, which takes no part, so what it gets is undefined. Let the whole warp "
        "shuffle, with a neutral value in the spare lanes.",
        who, detail);
    return finding;
  }
  if (kind == EndedBlock) {
    finding.kind = FindingKind::Race;
    finding.message = fmt::format(
        "{} {} {} of its cluster, which may have ended by then and given up its shared memory. Put cluster.sync() "
        "after "
        "the last such access.",
        who, verb_of(site, first.space()), place_text(cause.shown, arrays));
    return finding;
  }
  finding.moments.push_back(as_own(second));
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
      return may_signal(*plan_, as_own(hazard.first).space()) ? std::nullopt : std::optional(Race);
    if (hazard.kind != UnwrittenRead) return hazard.kind;
    // The system keeps shared memory of its own, which is in no array.
    const Moment read = as_own(hazard.first);
    const std::optional<std::size_t> array = array_at(arrays, read.space(), read.address());
    return hazard.kept_if(array && !may_copy_padding(*plan_->kernel, arrays[*array], read));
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
