#include "cuda_backend/instrument/site_probe.h"

#include <fmt/format.h>

#include "cuda_backend/instrument/ptx_text.h"
#include "cuda_backend/plan/traced_values.h"
#include "cuda_backend/probes/control.h"
#include "cuda_backend/ptx/classify.h"

namespace wg::instrument {
namespace {

static_assert(static_cast<int>(probes::Space::Generic) == static_cast<int>(Space::Generic));
static_assert(static_cast<int>(probes::Kind::Trap) == static_cast<int>(SiteKind::Trap));

using ptx::Instruction;
using ptx::Operand;

std::uint32_t shape_of(const Instruction& instruction, const Site& site) {
  namespace shape = probes::shape;
  return static_cast<std::uint32_t>(site.kind) << shape::kKindShift | site.bytes << shape::kBytesShift |
         site.machine_bytes << shape::kMachineBytesShift | (site.space == Space::Generic ? shape::kGeneric : 0) |
         (site.fused_across_turns ? shape::kFusedAcrossTurns : 0) | (site.merges_lanes ? shape::kMergesLanes : 0) |
         (instruction.mnemonic == "brx" ? shape::kIndexed : 0) | (instruction.has("cas") ? shape::kCompareAndSwap : 0);
}

/// Sets %wg_guard to 1 in the lanes whose guard holds.
std::string guard_value(const Instruction& instruction) {
  if (!instruction.guard) return "mov.b32 %wg_guard, 1;\n";
  return fmt::format("selp.b32 %wg_guard, {}, {};\n", instruction.guard->negated ? "0, 1" : "1, 0",
                     instruction.guard->predicate);
}

/// Sets %wg_address.
std::string address_value(const Operand& address, Space space, const ptx::Scope& scope) {
  const ptx::Variable* base = scope.find(address.name);
  std::string text;
  if (base == nullptr) {
    text = "mov.b64 %wg_address, 0;\n";
  } else if (base->space == ptx::StateSpace::Register && base->type.bytes < 8) {
    // The sum must wrap around as the instruction's own does: the base may be negative.
    return fmt::format("{{ .reg .b32 %wg_sum; add.s32 %wg_sum, {}, 0 {}; cvt.u64.u32 %wg_address, %wg_sum; }}\n",
                       address.name, address.offset);
  } else if (base->space != ptx::StateSpace::Register && space == Space::Generic) {
    text = fmt::format("cvta.{}.u64 %wg_address, {};\n", space_modifier(ptx::event_space(base->space)), address.name);
  } else {
    text = fmt::format("mov.u64 %wg_address, {};\n", address.name);
  }
  if (address.offset.empty()) return text;
  return text + fmt::format("add.s64 %wg_address, %wg_address, {}{};\n", base == nullptr ? "" : "0 ", address.offset);
}

/// Splits a probe's result in %wg_slot into that and %wg_proceed, and sets %wg_traced.
std::string read_result() {
  return fmt::format(
      "and.b64 %wg_address, %wg_slot, {}; setp.ne.b64 %wg_proceed, %wg_address, 0;\n"
      "xor.b64 %wg_slot, %wg_slot, %wg_address; setp.ne.b64 %wg_traced, %wg_slot, 0;\n",
      probes::kProceed);
}

/// Writes an operand of the instruction into the trace.
std::string trace_value(const Site& site, const Operand& value, std::uint32_t offset) {
  if (value.mentions("_")) return {};
  const std::uint32_t length = site.bytes / site.component_bytes;
  const bool is_float = site.value_type == ValueType::Float && site.component_bytes >= 4;
  return fmt::format("@%wg_traced st.global{}.{}{} [%wg_slot+{}], {};\n", length > 1 ? fmt::format(".v{}", length) : "",
                     is_float ? 'f' : 'b', site.component_bytes * 8, offset, value.text);
}

/// Gives the result registers a value for when the access is suppressed. Without it ptxas would also have to keep
/// them alive from the start of the function.
std::string clear_result(const Instruction& instruction, const Operand& result, const ptx::Scope& scope) {
  std::string text;
  for (const Operand& part : result.parts) text += clear_result(instruction, part, scope);
  const ptx::Variable* target = scope.find(result.name);
  const bool is_also_input = std::any_of(instruction.operands.begin() + 1, instruction.operands.end(),
                                         [&](const Operand& input) { return input.mentions(result.name); });
  if (target == nullptr || is_also_input || target->vector_length > 1 || target->type.bytes < 2 ||
      target->type.bytes > 8) {
    return text;
  }
  return fmt::format("{}mov.b{} {}, 0;\n", guard_text(instruction), target->type.bytes * 8, result.name);
}

std::string probed_access(const Instruction& instruction, const Site& site, std::uint32_t index,
                          const ptx::Scope& scope) {
  const std::vector<Operand>& operands = instruction.operands;
  const bool has_result = operands.front().kind != Operand::Kind::Address;
  // The last operand is the value passed in, unless a cache policy follows it.
  const Operand& input = operands[operands.size() - (instruction.has("L2::cache_hint") ? 2 : 1)];

  std::string text = guard_value(instruction) + address_value(*instruction.address(), site.space, scope);
  text += call_text(site.space == Space::Constant ? "constant" : space_modifier(site.space),
                    {{32, std::to_string(index)},
                     {32, std::to_string(shape_of(instruction, site))},
                     {32, "%wg_present"},
                     {32, "%wg_guard"},
                     {64, "%wg_address"},
                     {64, std::string(kFrameRegister)}},
                    "%wg_slot");
  text += read_result();
  if (site.kind != SiteKind::Load) text += trace_value(site, input, 0);
  if (has_result) text += clear_result(instruction, operands.front(), scope);
  text += fmt::format("@%wg_proceed {}\n", instruction.text);
  if (has_result) text += trace_value(site, operands.front(), traced_result_offset(site));
  return text;
}

std::string event_call(const Instruction& instruction, const Site& site, std::uint32_t index, std::string_view guard,
                       std::string_view operand, std::string_view source_lane = "0") {
  return call_text("event",
                   {{32, std::to_string(index)},
                    {32, std::to_string(shape_of(instruction, site))},
                    {32, "%wg_present"},
                    {32, std::string(guard)},
                    {32, std::string(operand)},
                    {32, std::string(source_lane)}},
                   "%wg_slot");
}

/// Sets %wg_source. Shuffling the lanes' own numbers would not do, since a source may take no part.
std::string source_lane(const Instruction& instruction, const Site& site) {
  const std::vector<Operand>& operands = instruction.operands;
  const std::string move = instruction.has("up")     ? "sub.s32 %wg_source, %wg_source, %wg_b"
                           : instruction.has("down") ? "add.s32 %wg_source, %wg_source, %wg_b"
                           : instruction.has("bfly") ? "xor.b32 %wg_source, %wg_source, %wg_b"
                                                     : "lop3.b32 %wg_source, %wg_source, %wg_segment, %wg_b, 0xe2";
  return fmt::format(
      ".reg .b32 %wg_source, %wg_b, %wg_segment; .reg .pred %wg_inside; mov.b32 %wg_source, %laneid;\n"
      "{0}{1} %wg_b|%wg_inside, %wg_source, {2}, {3}, {4};\n"
      "and.b32 %wg_b, {2}, 31; bfe.u32 %wg_segment, {3}, 8, 5; @%wg_inside {5};\n",
      guard_text(instruction), site.opcode, operands[2].text, operands[3].text, operands[4].text, move);
}

std::string probed_shuffle(const Instruction& instruction, const Site& site, std::uint32_t index) {
  const std::vector<Operand>& operands = instruction.operands;
  const Operand& result = operands[0].parts.empty() ? operands[0] : operands[0].parts.front();
  const std::string guard = guard_text(instruction);
  std::string text = source_lane(instruction, site);
  text += event_call(instruction, site, index, "%wg_guard", operands[4].text, "%wg_source") + read_result();
  text += trace_value(site, operands[1], 0);
  text += fmt::format("{}{}\n", guard, instruction.text);
  return text + trace_value(site, result, traced_result_offset(site));
}

std::string probed_event(const Instruction& instruction, const Site& site, std::uint32_t index) {
  const std::string guard = guard_text(instruction);
  const std::string itself = fmt::format("{}{}\n", guard, instruction.text);
  const auto call = [&](std::string_view operand) {
    return event_call(instruction, site, index, "%wg_guard", operand);
  };
  switch (site.kind) {
    case SiteKind::Branch:
      if (instruction.mnemonic == "brx") return call(instruction.operands.front().text) + itself;
      return event_call(instruction, site, index, "1", "%wg_guard") + itself;
    case SiteKind::Barrier:
      return call(instruction.operands[instruction.has("red") ? 1 : 0].text) + itself;
    case SiteKind::WarpSync:
      return call(instruction.operands.back().text) + itself;
    case SiteKind::Shuffle:
      return probed_shuffle(instruction, site, index);
    case SiteKind::Trap:
      // A real trap would spoil the program's CUDA context for good.
      return call("0") + guard + "exit;\n";
    default:
      return call("0") + itself;
  }
}

/// ptxas may leave it to a barrier or collective to bring diverged lanes together again, so its probe must too.
std::string gather_lanes(const Instruction& instruction, const Site& site) {
  if (site.kind != SiteKind::Barrier && site.kind != SiteKind::WarpSync && site.kind != SiteKind::Shuffle) return {};
  return fmt::format("{}bar.warp.sync {};\n", guard_text(instruction),
                     site.kind == SiteKind::Barrier ? "-1" : instruction.operands.back().text);
}

}  // namespace

std::string_view space_modifier(Space space) {
  switch (space) {
    case Space::Global:
      return "global";
    case Space::Shared:
      return "shared";
    case Space::Local:
      return "local";
    case Space::Constant:
      return "const";
    case Space::Generic:
      return "generic";
    default:
      return "param";
  }
}

std::string probed_site(const Instruction& instruction, const Site& site, std::uint32_t index,
                        const ptx::Scope& scope) {
  // The lanes are taken here and not in the probe, where those of different sites could meet.
  return "{\n.reg .b32 %wg_present, %wg_guard; .reg .b64 %wg_address, %wg_slot; .reg .pred %wg_proceed, %wg_traced;\n" +
         gather_lanes(instruction, site) + "activemask.b32 %wg_present;\n" +
         (is_access(site.kind) ? probed_access(instruction, site, index, scope)
                               : guard_value(instruction) + probed_event(instruction, site, index)) +
         "}\n";
}

}  // namespace wg::instrument
