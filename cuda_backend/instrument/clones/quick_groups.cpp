#include "cuda_backend/instrument/clones/quick_groups.h"

#include <utility>

#include "cuda_backend/probes/control.h"

namespace wg::instrument {
namespace {

struct Member {
  std::uint32_t index = 0;
  const Site* site = nullptr;
  const ptx::Operand* address = nullptr;
};

bool can_be_quick(const ptx::Instruction& instruction, const Site& site, const OriginPlan& origin) {
  if (instruction.access() == nullptr || instruction.guard || site.fused_across_turns || origin.space != site.space)
    return false;
  return site.space != Space::Global || is_from_parameter(origin);
}

/// How far `member` is from `leader`, if the leader's probe can answer for it. Moving a shared request by whole words
/// only renames the banks.
std::optional<std::int64_t> distance_within_group(const Member& leader, const Member& member) {
  const Site& first = *leader.site;
  const Site& other = *member.site;
  const auto from = leader.address->constant_offset();
  const auto to = member.address->constant_offset();
  if (other.space != Space::Shared || first.space != Space::Shared || leader.address->name != member.address->name ||
      !from || !to || other.bytes > first.bytes || (*to - *from) % std::int64_t{other.bytes} != 0) {
    return std::nullopt;
  }
  const bool same_rule = first.kind != SiteKind::Atomic && other.kind != SiteKind::Atomic &&
                         first.machine_bytes == other.machine_bytes &&
                         (first.kind == other.kind || first.machine_bytes <= 4);
  const bool same_cost = same_rule && (*to - *from) % std::max<std::int64_t>(4, first.machine_bytes) == 0;
  return same_cost || other.machine_bytes == 0 ? std::optional(*to - *from) : std::nullopt;
}

void join(const Member& member, std::vector<Member>& leaders, QuickGroups& groups) {
  for (const Member& leader : leaders) {
    const std::optional<std::int64_t> distance = distance_within_group(leader, member);
    if (!distance) continue;
    QuickGroup& group = groups[leader.index];
    group.begin = std::min(group.begin, *distance);
    group.end = std::max(group.end, *distance + member.site->bytes);
    groups[member.index].leader = leader.index;
    return;
  }
  leaders.push_back(member);
  groups[member.index] = {member.index, 0, member.site->bytes};
}

}  // namespace

bool is_from_parameter(const OriginPlan& origin) {
  return origin.parameter >= 0 && std::cmp_less(origin.parameter, probes::kMaxParameters);
}

bool is_quick_event(const ptx::Instruction& instruction, const Site& site) {
  switch (site.kind) {
    case SiteKind::Branch:
      return !instruction.effect<ptx::Jump>()->index;
    case SiteKind::Barrier:
    case SiteKind::WarpSync:
    case SiteKind::Shuffle:
    case SiteKind::Fence:
    case SiteKind::Exit:
      return !instruction.guard;
    case SiteKind::Load:
    case SiteKind::Store:
    case SiteKind::Atomic:
    case SiteKind::Trap:
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::BulkCopy:
    case SiteKind::Matrix:
    case SiteKind::Texel:
      break;
  }
  return false;
}

QuickGroups find_quick_groups(const ptx::KernelCode& code, std::span<const OriginPlan> origins) {
  QuickGroups groups;
  for (const ptx::Instance& instance : code.instances) {
    std::vector<Member> leaders;
    for (const ptx::Statement& statement : instance.function->body) {
      const auto* instruction = std::get_if<ptx::Instruction>(&statement);
      const std::optional<std::uint32_t> index =
          instruction != nullptr ? instance.steps.at(instruction).site : std::nullopt;
      if (instruction == nullptr || instruction->operands.empty() || instruction->effect<ptx::Jump>() != nullptr ||
          instruction->effect<ptx::Call>() != nullptr || (index && !is_access(code.sites[*index].kind))) {
        leaders.clear();
        continue;
      }
      if (index && can_be_quick(*instruction, code.sites[*index], origins[*index]))
        join({*index, &code.sites[*index], instruction->address()}, leaders, groups);
      if (const ptx::Operand* result = instruction->result())
        std::erase_if(leaders, [&](const Member& leader) { return result->mentions(leader.address->name); });
    }
  }
  return groups;
}

}  // namespace wg::instrument
