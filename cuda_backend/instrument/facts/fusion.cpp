#include "cuda_backend/instrument/facts/fusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <tuple>

#include "core/analysis/costs/lane_copy.h"
#include "core/analysis/opcodes/opcode.h"
#include "cuda_backend/instrument/facts/describe.h"

namespace wg::instrument {
namespace {

using InstructionsByLine = std::multimap<std::uint32_t, const MachineInstruction*>;

/// A site that is an access, and what is known of it beside.
struct Access {
  Site* site = nullptr;
  std::uint32_t index = 0;
  const ptx::Operand* address = nullptr;
  std::size_t basic_block = 0;
  bool has_machine_code = false;
  std::uint32_t spare_bytes = 0;  ///< Of a widened machine instruction: what no access has claimed yet.
  bool mixed_widths = false;      ///< ptxas unrolled it, and the copies differ.
  bool retries = false;           ///< An atomic that the machine does with a loop of compare-and-swap.

  /// How far apart the two are, if they have the same base.
  [[nodiscard]] std::optional<std::int64_t> distance_to(const Access& other) const {
    const auto here = address->constant_offset();
    const auto there = other.address->constant_offset();
    if (address->name != other.address->name || !here || !there) return std::nullopt;
    return std::abs(*here - *there);
  }
};

std::vector<Access> accesses_of(const ptx::Instance& instance, std::vector<Site>& sites) {
  std::vector<Access> accesses;
  std::size_t basic_block = 0;
  for (const ptx::Statement& statement : instance.function->body) {
    if (std::holds_alternative<ptx::Label>(statement)) ++basic_block;
    const auto* instruction = std::get_if<ptx::Instruction>(&statement);
    if (instruction == nullptr) continue;
    const std::optional<std::uint32_t> index = instance.steps.at(instruction).site;
    if (!index) continue;
    Site& site = sites[*index];
    if (site.kind == SiteKind::Branch || site.kind == SiteKind::Barrier) ++basic_block;
    // Constant operands are folded into other instructions, so there is nothing to match them with.
    if (instruction->access() != nullptr && site.space != Space::Constant) {
      accesses.push_back(
          {.site = &site, .index = *index, .address = instruction->address(), .basic_block = basic_block});
    }
  }
  return accesses;
}

/// ptxas unrolls loops, so one PTX line may have many machine instructions; they are copies, never a sum.
void read_own_instructions(Access& access, const InstructionsByLine& by_line) {
  Site& site = *access.site;
  const auto [first, last] = by_line.equal_range(site.ptx_line);
  for (auto entry = first; entry != last; ++entry) {
    const MachineInstruction& machine = *entry->second;
    // A vote beside an atomic means that ptxas has one lane add the whole warp's sum.
    if (site.kind == SiteKind::Atomic &&
        (machine.opcode.starts_with("VOTE") || machine.opcode.starts_with("ATOMS.POPC"))) {
      site.merges_lanes = true;
    }
    // A spill may carry the line of the access whose value it saves.
    const bool in_other_space =
        site.space != Space::Generic && machine.space() != Space::Generic && machine.space() != site.space;
    if (machine.access_kind() != site.kind || in_other_space) continue;
    // A generic atomic may have a loop only for the case that its address is a shared one; CAST marks that kind.
    const bool is_fallback = site.space == Space::Generic && machine.opcode.find(".CAST") != std::string::npos;
    if (!is_fallback && machine.opcode.find(".CAS") != std::string::npos) {
      access.retries = !compares_and_swaps(site);
    }
    const std::uint32_t bytes = site.kind == SiteKind::Atomic ? site.bytes : machine.bytes();
    if (access.has_machine_code && bytes != site.machine_bytes) access.mixed_widths = true;
    if (!access.has_machine_code || bytes > site.machine_bytes) {
      site.machine_bytes = bytes;
      site.machine_opcode = machine.opcode;
    }
    access.has_machine_code = true;
  }
  access.spare_bytes = std::max(site.machine_bytes, site.bytes) - site.bytes;
}

/// The widened instruction that most likely took over an access which has none of its own. It is certain with the
/// same base register; without, ptxas has seen through some address arithmetic, and the nearest one is taken.
Access* find_carrier(const Access& access, std::vector<Access>& accesses, bool same_base) {
  Access* best = nullptr;
  const auto rank = [&](const Access& other) {
    return std::tuple(other.basic_block != access.basic_block, std::abs(std::int64_t{other.index} - access.index));
  };
  for (Access& other : accesses) {
    if (other.spare_bytes < access.site->bytes || other.site->kind != access.site->kind ||
        other.site->space != access.site->space) {
      continue;
    }
    // A fused load stands where its first part did, and a fused store where its last did.
    const bool in_order = (other.index < access.index) == (access.site->kind == SiteKind::Load);
    const auto distance = access.distance_to(other);
    const bool is_certain = in_order && distance && *distance < other.site->machine_bytes;
    if (same_base && !is_certain) continue;
    if (best == nullptr || rank(other) < rank(*best)) best = &other;
  }
  return best;
}

void absorb_into_carriers(std::vector<Access>& accesses) {
  for (const bool same_base : {true, false}) {
    for (Access& access : accesses) {
      if (access.has_machine_code || access.site->fused_into >= 0 || access.site->kind == SiteKind::Atomic) continue;
      Access* carrier = find_carrier(access, accesses, same_base);
      if (carrier == nullptr) continue;
      carrier->spare_bytes -= access.site->bytes;
      access.site->fused_into = static_cast<std::int32_t>(carrier->index);
      access.site->machine_bytes = 0;
    }
  }
}

/// Whether ptxas could drop the access because a neighbour reads or writes the same place.
bool is_redundant(const Access& access, const std::vector<Access>& accesses) {
  return std::ranges::any_of(accesses, [&](const Access& other) {
    return &other != &access && other.basic_block == access.basic_block && other.site->space == access.site->space &&
           (other.has_machine_code || other.site->fused_into >= 0) && access.distance_to(other) == 0;
  });
}

/// The machine instructions of the kernel and of the functions that it calls.
std::vector<InstructionsByLine> instructions_by_unit(const ptx::KernelCode& code,
                                                     std::span<const MachineCode> machine) {
  std::vector<InstructionsByLine> units(machine.size());
  std::set<const ptx::Function*> seen;
  for (const ptx::Instance& instance : code.instances) {
    if (!seen.insert(instance.function).second) continue;
    for (const MachineInstruction& instruction : machine_code_of(code, instance, machine))
      units[instance.unit].emplace(instruction.ptx_line, &instruction);
  }
  return units;
}

/// ptxas turns a short branch into guards on the instructions that it would skip.
void find_predicated_branches(const ptx::Instance& instance, const InstructionsByLine& by_line,
                              std::vector<Site>& sites) {
  // Without line numbers nothing can be said.
  if (by_line.upper_bound(0) == by_line.end()) return;
  for (const auto& [instruction, step] : instance.steps) {
    if (!step.site || sites[*step.site].kind != SiteKind::Branch) continue;
    // The jump may carry the line of an unconditional branch that follows at once.
    sites[*step.site].predicated = std::none_of(
        by_line.lower_bound(instruction->line), by_line.upper_bound(instruction->line + 1), [](const auto& entry) {
          const std::string& opcode = entry.second->opcode;
          return opcode.starts_with("BR") || opcode.starts_with("EXIT") || opcode.starts_with("RET") ||
                 opcode.starts_with("CALL") || opcode.starts_with("JM");
        });
  }
}

/// The cost of a cp.async depends on the form that ptxas has chosen.
void name_lane_copies(const ptx::Instance& instance, const InstructionsByLine& by_line, std::vector<Site>& sites) {
  for (const auto& [instruction, step] : instance.steps) {
    if (!step.site || !is_lane_copy(sites[*step.site])) continue;
    for (auto [entry, last] = by_line.equal_range(instruction->line); entry != last; ++entry) {
      if (!entry->second->opcode.starts_with("LDGSTS")) continue;
      sites[*step.site].machine_opcode = sites[*step.site + 1].machine_opcode = entry->second->opcode;
    }
  }
}

bool uses_local_memory(const InstructionsByLine& unit) {
  return std::ranges::any_of(
      unit, [](const auto& entry) { return entry.second->access_kind() && entry.second->space() == Space::Local; });
}

}  // namespace

std::span<const MachineInstruction> machine_code_of(const ptx::KernelCode& code, const ptx::Instance& instance,
                                                    std::span<const MachineCode> machine) {
  const MachineCode& unit = machine[instance.unit];
  auto section = unit.find(fmt::format("${}${}", code.instances.front().function->name, instance.function->name));
  if (section == unit.end()) section = unit.find(instance.function->name);
  return section == unit.end() ? std::span<const MachineInstruction>() : section->second;
}

MachineMatch match_machine_code(ptx::KernelCode& code, std::span<const MachineCode> machine) {
  const std::vector<InstructionsByLine> units = instructions_by_unit(code, machine);
  const bool has_local = std::ranges::any_of(units, uses_local_memory);
  const bool has_code = !units[code.instances.front().unit].empty();
  std::set<std::uint32_t> inexact_lines;
  std::set<std::uint32_t> retrying_lines;
  for (const ptx::Instance& instance : code.instances) {
    std::vector<Access> accesses = accesses_of(instance, code.sites);
    for (Access& access : accesses) read_own_instructions(access, units[instance.unit]);
    absorb_into_carriers(accesses);
    find_predicated_branches(instance, units[instance.unit], code.sites);
    name_lane_copies(instance, units[instance.unit], code.sites);
    for (const Access& access : accesses) {
      Site& site = *access.site;
      if (access.retries) retrying_lines.insert(site.line);
      if (access.has_machine_code) {
        site.fused_across_turns = access.spare_bytes > 0 && access.spare_bytes == site.machine_bytes - site.bytes;
        const bool widened = site.machine_bytes > site.bytes;
        if (widened && (access.mixed_widths || access.spare_bytes * 2 > site.machine_bytes))
          inexact_lines.insert(site.line);
      } else if (site.kind != SiteKind::Atomic && has_code &&
                 (is_redundant(access, accesses) || (site.space == Space::Local && !has_local))) {
        site.machine_bytes = 0;
      }
    }
  }

  MachineMatch match;
  // Unoptimised machine code reads every argument through a register, so the PTX must have an index too.
  const auto is_indexed_read = [](const auto& step) {
    const ptx::Instruction& instruction = *step.first;
    return instruction.space() == ptx::StateSpace::Parameter && instruction.address() != nullptr &&
           instruction.address()->name.starts_with('%');
  };
  if (std::ranges::any_of(code.instances.front().steps, is_indexed_read) &&
      std::ranges::any_of(units[code.instances.front().unit],
                          [](const auto& entry) { return entry.second->indexes_arguments; })) {
    match.uncounted.emplace_back(
        "The kernel indexes an array in its arguments, which lie in constant memory. Those reads are not counted.");
  }
  if (!inexact_lines.empty()) {
    match.inexact.push_back(
        fmt::format("The assembler fused accesses from several turns of a loop{}, so their count is an estimate.",
                    on_lines(inexact_lines)));
  }
  if (!retrying_lines.empty()) {
    match.uncounted.push_back(
        fmt::format("The machine does the atomic{} with a loop of compare-and-swap. Only one try is counted, so its "
                    "cost is a lower bound.",
                    on_lines(retrying_lines)));
  }
  return match;
}

}  // namespace wg::instrument
