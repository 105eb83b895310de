#include "cuda_backend/instrument/clones/site_probe.h"

#include <fmt/format.h>

#include "core/trace/site_traits.h"
#include "cuda_backend/instrument/clones/barrier_probes.h"
#include "cuda_backend/instrument/clones/copy_probes.h"
#include "cuda_backend/instrument/clones/matrix_probes.h"
#include "cuda_backend/instrument/clones/probe_calls.h"
#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/plan/traced_values.h"
#include "cuda_backend/probes/control.h"

namespace wg::instrument {
namespace {

using ptx::Instruction;
using ptx::Operand;

/// Writes an operand of the instruction into the trace.
std::string trace_value(const Site& site, const Operand& value, std::uint32_t offset) {
  // Only a store of 32 bytes can leave components out.
  if (value.mentions("_") && site.bytes < 32) return {};
  const std::uint32_t length = site.bytes / site.component_bytes;
  const bool is_float = site.value_type == ValueType::Float && site.component_bytes >= 4;
  return fmt::format("@%wg_traced st.global{}.{}{} [%wg_slot+{}], {};\n", length > 1 ? fmt::format(".v{}", length) : "",
                     is_float ? 'f' : 'b', site.component_bytes * 8, offset, value.text);
}

std::string general_access(const ProbedSite& probed) {
  const Instruction& instruction = probed.instruction;
  const Site& site = probed.site;
  const ptx::LaneAccess& access = *instruction.effect<ptx::LaneAccess>();
  const Operand* value = instruction.operand(access.value);
  const Operand* result = instruction.operand(access.result);

  std::string text = guard_value(instruction) + address_value(probed, access.place) + access_call(probed);
  if (value != nullptr) text += trace_value(site, *value, 0);
  if (result != nullptr) text += cleared_result(instruction, *result, probed.scope);
  text += fmt::format("@%wg_proceed {}\n", instruction.text);
  if (result != nullptr) text += trace_value(site, *result, traced_result_offset(site));
  return text;
}

std::string quick_name(const ProbedSite& probed, std::string_view kind, std::set<QuickProbe>& quick) {
  return quick.insert({kind, shape_of(probed)}).first->name();
}

Argument quick_row(const ProbedSite& probed) { return {32, std::to_string(probed.row)}; }

std::string with_inline_probe(const ProbedSite& probed, const std::string& quick_call) {
  if (probed.inlined == nullptr) return quick_call;
  return probed.inlined->around(quick_call, probed.index, probed.site, shape_of(probed), probed.origin.parameter);
}

/// Sets %wg_own to the address, and %wg_lowest and %wg_limit as a quick probe wants them for the whole group.
std::string window_values(const ProbedSite& probed) {
  return bounds_values(probed.origin) +
         fmt::format(
             ".reg .b32 %wg_own, %wg_lowest, %wg_limit;\n"
             "cvt.u32.u64 %wg_own, %wg_address; cvt.u32.u64 %wg_lowest, %wg_start;\n"
             "sub.s32 %wg_lowest, %wg_own, %wg_lowest; add.s32 %wg_lowest, %wg_lowest, {};\n"
             "cvt.u32.u64 %wg_limit, %wg_size; sub.s32 %wg_limit, %wg_limit, {}; max.s32 %wg_limit, %wg_limit, 0;\n",
             probed.group->begin, probed.group->end - probed.group->begin - 1);
}

/// Checks and counts a whole group. Sets %wg_guard to the quick probe's outcome.
std::string quick_access(const ProbedSite& probed, std::set<QuickProbe>& quick) {
  const Argument place{32, "%wg_place"};
  const Argument present{32, "%wg_present"};
  const Argument outcome{32, "%wg_guard"};
  const bool is_global = probed.site.space == Space::Global;
  const std::string call =
      is_global ? call_text(quick_name(probed, "global", quick),
                            {quick_row(probed),
                             place,
                             present,
                             {64, "%wg_address"},
                             {32, std::to_string(probed.origin.parameter)},
                             {32, std::to_string(probed.index)}},
                            outcome)
                : call_text(quick_name(probed, "window", quick),
                            {quick_row(probed), place, present, {32, "%wg_own"}, {32, "%wg_lowest"}, {32, "%wg_limit"}},
                            outcome);
  return take_lanes() + address_value(probed, probed.instruction.access()->place) +
         (is_global ? "" : window_values(probed)) + with_inline_probe(probed, call);
}

/// One or the other, by a predicate that is the same in all lanes.
std::string choice(std::string_view predicate, std::string_view if_true, std::string_view if_false) {
  return fmt::format("@{} bra.uni wg_other;\n{}bra.uni wg_chosen;\nwg_other:\n{}wg_chosen:\n", predicate, if_false,
                     if_true);
}

std::string probed_access(const ProbedSite& probed, std::set<QuickProbe>& quick) {
  std::string general = take_lanes() + general_access(probed);
  if (probed.group == nullptr) return general;
  const bool leads = probed.group->leader == probed.index;
  const std::string check = leads ? quick_access(probed, quick) : "";
  const std::string itself = fmt::format("{}\n", probed.instruction.text);
  if (probed.inlined != nullptr) return check + itself;
  const std::string served = fmt::format("%wg_served{}", probed.group->leader);
  return check + (leads ? fmt::format("setp.ne.b32 {}, %wg_guard, 0;\n", served) : "") +
         choice(served, itself, general);
}

/// Sets %wg_source. Shuffling the lanes' own numbers would not do, since a source may take no part.
std::string source_lane(const Instruction& instruction, const Site& site) {
  const std::vector<Operand>& operands = instruction.operands;
  using enum ptx::Collective::Mode;
  const ptx::Collective::Mode mode = instruction.effect<ptx::Collective>()->mode;
  const std::string move = mode == Up          ? "sub.s32 %wg_source, %wg_source, %wg_b"
                           : mode == Down      ? "add.s32 %wg_source, %wg_source, %wg_b"
                           : mode == Butterfly ? "xor.b32 %wg_source, %wg_source, %wg_b"
                                               : "lop3.b32 %wg_source, %wg_source, %wg_segment, %wg_b, 0xe2";
  return fmt::format(
      ".reg .b32 %wg_source, %wg_b, %wg_segment; .reg .pred %wg_inside; mov.b32 %wg_source, %laneid;\n"
      "{0}{1} %wg_b|%wg_inside, %wg_source, {2}, {3}, %wg_members;\n"
      "and.b32 %wg_b, {2}, 31; bfe.u32 %wg_segment, {3}, 8, 5; @%wg_inside {4};\n",
      guard_text(instruction), site.opcode, operands[2].text, operands[3].text, move);
}

bool is_collective(const Site& site) { return traits_of(site).synchronises == Synchronises::Warp; }

std::string_view member_mask(const Instruction& collective) {
  return collective.operand(collective.effect<ptx::Collective>()->members)->text;
}

/// The instruction itself. A collective gets %wg_members for its mask.
std::string carried_out(const ProbedSite& probed) {
  const Instruction& instruction = probed.instruction;
  const std::string guard = guard_text(instruction);
  // A real trap would spoil the program's CUDA context for good.
  if (probed.site.kind == SiteKind::Trap) return guard + "exit;\n";
  if (!is_collective(probed.site)) return guarded_text(instruction);
  return fmt::format("{}{}%wg_members;\n", guard,
                     instruction.text.substr(0, instruction.text.rfind(member_mask(instruction))));
}

std::string general_shuffle(const ProbedSite& probed) {
  const std::vector<Operand>& operands = probed.instruction.operands;
  const Operand& result = operands[0].parts.empty() ? operands[0] : operands[0].parts.front();
  return source_lane(probed.instruction, probed.site) + event_call(probed, "%wg_guard", "%wg_members", "%wg_source") +
         read_result() + trace_value(probed.site, operands[1], 0) + carried_out(probed) +
         trace_value(probed.site, result, traced_result_offset(probed.site));
}

/// The general probe of a site that is no access. Only that of a shuffle has the instruction in it.
std::string general_event(const ProbedSite& probed) {
  const Instruction& instruction = probed.instruction;
  switch (probed.site.kind) {
    case SiteKind::Branch: {
      const Operand* index = instruction.operand(instruction.effect<ptx::Jump>()->index);
      return index != nullptr ? event_call(probed, "%wg_guard", index->text) : event_call(probed, "1", "%wg_guard");
    }
    case SiteKind::Barrier:
      return event_call(probed, "%wg_guard", instruction.operand(instruction.effect<ptx::Arrive>()->at.operand)->text);
    case SiteKind::WarpSync:
      return event_call(probed, "%wg_guard", "%wg_members");
    case SiteKind::Shuffle:
      return general_shuffle(probed);
    case SiteKind::Fence:
    case SiteKind::Exit:
    case SiteKind::Trap:
    case SiteKind::Texel:
      return event_call(probed, "%wg_guard", "0");
    case SiteKind::Load:
    case SiteKind::Store:
    case SiteKind::Atomic:
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::BulkCopy:
    case SiteKind::Matrix:
      break;
  }
  return {};
}

/// Sets %wg_members. ptxas may leave it to a barrier or collective to bring diverged lanes together again, so its probe
/// must too.
std::string gather_lanes(const ProbedSite& probed) {
  const std::string guard = guard_text(probed.instruction);
  // A lane that polls lets the others go ahead. bar.warp.sync may only make them wait for it, and leave the warp split
  // for good; an aligned instruction joins them. This one has no effect, and ptxas drops all but the joining.
  if (probed.site.kind == SiteKind::Barrier && probed.follows_polling)
    return "mov.b32 %wg_present, 0;\n" + guard + "movmatrix.sync.aligned.m8n8.trans.b16 %wg_present, %wg_present;\n";
  if (probed.site.kind == SiteKind::Barrier) return guard + "bar.warp.sync -1;\n";
  if (!is_collective(probed.site)) return {};
  const std::string mask(member_mask(probed.instruction));
  const std::string check =
      mask == "-1" ? ""
                   : call_text("members", {{32, std::to_string(probed.index)}, {32, "%wg_guard"}, {32, "%wg_members"}},
                               {32, "%wg_members"});
  return fmt::format(".reg .b32 %wg_members; mov.b32 %wg_members, {};\n{}{}bar.warp.sync %wg_members;\n", mask, check,
                     guard);
}

std::string probed_event(const ProbedSite& probed, std::set<QuickProbe>& quick) {
  const bool is_shuffle = probed.site.kind == SiteKind::Shuffle;
  const std::string start = guard_value(probed.instruction) + gather_lanes(probed) + take_lanes();
  const std::string general = general_event(probed);
  const std::string after = is_shuffle ? "" : carried_out(probed);
  const bool flushes = probed.inlined != nullptr && traits_of(probed.site).ends_thread;
  if (!is_quick_event(probed.instruction, probed.site))
    return (flushes ? probed.inlined->flush() : "") + start + general + after;
  const std::string call = call_text(quick_name(probed, "event", quick),
                                     {quick_row(probed), {32, "%wg_place"}, {32, "%wg_present"}, {32, "%wg_guard"}});
  if (probed.inlined == nullptr)
    return start + choice("!%wg_closely", is_shuffle ? call + carried_out(probed) : call, general) + after;
  return start + with_inline_probe(probed, call) + (flushes ? probed.inlined->last_flush() : "") + carried_out(probed);
}

std::string in_own_scope(const std::string& text) {
  return "{\n.reg .b32 %wg_present, %wg_guard; .reg .b64 %wg_address, %wg_start, %wg_size, %wg_slot;\n"
         ".reg .pred %wg_proceed, %wg_traced;\n" +
         text + "}\n";
}

}  // namespace

std::string probed_prologue(std::size_t sites, bool is_kernel) {
  return fmt::format(
      ".reg .b32 %wg_place, %wg_bit; .reg .pred %wg_closely, %wg_served<{}>;\n{}"
      "and.b32 %wg_bit, %wg_place, {}; setp.ne.b32 %wg_closely, %wg_bit, 0;\n",
      sites + 1, call_text(is_kernel ? "enter" : "place", {}, {32, "%wg_place"}), probes::place::kClosely);
}

std::string probed_sites(std::span<const ProbedSite> sites, std::set<QuickProbe>& quick) {
  const ProbedSite& first = sites.front();
  const Instruction& instruction = first.instruction;
  const SiteKind kind = first.site.kind;
  if (instruction.effect<ptx::Matrix>() != nullptr) return in_own_scope(probed_matrix(first));
  if (kind == SiteKind::BulkCopy) return in_own_scope(probed_bulk_copy(first));
  if (kind == SiteKind::Arrive || kind == SiteKind::Wait || kind == SiteKind::Upkeep)
    return in_own_scope(probed_barrier_use(sites));
  if (!is_access(kind)) return in_own_scope(probed_event(first, quick));
  if (sites.size() == 1) return in_own_scope(probed_access(first, quick));
  if (is_access(sites[1].site.kind)) return in_own_scope(probed_lane_copy(first, sites[1]));
  return in_own_scope(probed_access(first, quick) + barrier_probe(sites[1], instruction.effects[1]));
}

std::string probed_mark(const ProbedSite& probed) {
  const Instruction& store = probed.instruction;
  const std::string traced =
      take_lanes() + guard_value(store) +
      call_text("mark", {{32, std::to_string(probed.index)}, {32, "%wg_present"}, {32, "%wg_guard"}},
                {64, "%wg_slot"}) +
      "setp.ne.b64 %wg_traced, %wg_slot, 0;\n" + trace_value(probed.site, *store.operand(store.access()->value), 0);
  return in_own_scope(choice("!%wg_closely", "", traced));
}

}  // namespace wg::instrument
