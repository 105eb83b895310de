#include "cuda_backend/instrument/clones/probe_calls.h"

#include <fmt/format.h>

#include "core/analysis/costs/lane_copy.h"
#include "core/analysis/races/sync_rules.h"
#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/instrument/clones/twin_probes.h"
#include "cuda_backend/probes/control.h"
#include "cuda_backend/ptx/classify.h"

namespace wg::instrument {
namespace {

static_assert(static_cast<int>(probes::Space::Cluster) == static_cast<int>(Space::MAX));
static_assert(static_cast<int>(probes::Kind::Texel) == static_cast<int>(SiteKind::MAX),
              "the probes must know every kind");

using ptx::Instruction;
using ptx::Operand;

/// The modifier that names a space, such as "const". The probes are named after these.
std::string_view space_modifier(Space space) {
  switch (space) {
    case Space::None:
      return spelling_of(Modifier::Param);
    case Space::Global:
      return spelling_of(Modifier::Global);
    case Space::Shared:
      return spelling_of(Modifier::Shared);
    case Space::Local:
      return spelling_of(Modifier::Local);
    case Space::Constant:
      return spelling_of(Modifier::Const);
    case Space::Generic:
    case Space::Cluster:
      break;
  }
  return "generic";
}

std::string operand_address(const Operand& address, Space space, const ptx::Scope& scope) {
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

std::string space_call(const ProbedSite& probed, std::string_view probe, std::string_view guard,
                       std::string_view address, std::string_view used, std::string_view result) {
  return call_text(probe,
                   {{32, std::to_string(probed.index)},
                    {32, std::to_string(shape_of(probed))},
                    {32, "%wg_present"},
                    {32, std::string(guard)},
                    {64, std::string(address)},
                    {64, "%wg_start"},
                    {64, "%wg_size"},
                    {32, std::string(used)}},
                   {64, std::string(result)});
}

/// The probes are built for GPUs that have no clusters, so the lanes that reach another block are told apart here.
std::string generic_call_in_cluster(const ProbedSite& probed, std::string_view used) {
  return "{\n.reg .pred %wg_remote, %wg_near; .reg .b32 %wg_here, %wg_there; .reg .b64 %wg_far, %wg_far_slot;\n"
         "isspacep.shared::cluster %wg_remote, %wg_address; isspacep.shared %wg_near, %wg_address;\n"
         "not.pred %wg_near, %wg_near; and.pred %wg_remote, %wg_remote, %wg_near;\n"
         "selp.b32 %wg_here, 0, %wg_guard, %wg_remote; selp.b32 %wg_there, %wg_guard, 0, %wg_remote;\n"
         "cvta.to.shared::cluster.u64 %wg_far, %wg_address;\n" +
         space_call(probed, "generic", "%wg_here", "%wg_address", used, "%wg_slot") +
         space_call(probed, "rare_cluster", "%wg_there", "%wg_far", used, "%wg_far_slot") +
         "or.b64 %wg_slot, %wg_slot, %wg_far_slot;\n}\n";
}

}  // namespace

std::uint32_t shape_of(const ProbedSite& probed) {
  namespace shape = probes::shape;
  const Instruction& instruction = probed.instruction;
  const Site& site = probed.site;
  const auto* jump = instruction.effect<ptx::Jump>();
  const auto is = [access = instruction.effect<ptx::LaneAccess>()](AtomicOperation operation) {
    return access != nullptr && access->operation == operation;
  };
  // Both sides of a cp.async are counted together, by a probe of their own.
  const auto flag = [](bool holds, std::uint32_t bit) { return holds ? bit : 0; };
  return static_cast<std::uint32_t>(site.kind) << shape::kKindShift |
         (is_access(site.kind) ? site.bytes : 0) << shape::kBytesShift |
         (is_lane_copy(site) ? 0 : site.machine_bytes) << shape::kMachineBytesShift |
         static_cast<std::uint32_t>(probed.origin.space) << shape::kSpaceShift |
         flag(site.space == Space::Generic, shape::kGeneric) | flag(site.fused_across_turns, shape::kFusedAcrossTurns) |
         flag(site.merges_lanes, shape::kMergesLanes) | flag(site.by_rows, shape::kByRows) |
         flag(jump != nullptr && jump->index, shape::kIndexed) |
         flag(is(AtomicOperation::CompareAndSwap), shape::kCompareAndSwap) |
         flag(is(AtomicOperation::Exchange), shape::kExchange) |
         flag(!probed.origin.symbol.empty(), shape::kInVariable) |
         flag(is_from_parameter(probed.origin), shape::kFromParameter) |
         flag(probed.avoids_reserved_shared, shape::kAvoidsReserved) | flag(probed.inlined != nullptr, shape::kGivesUp);
}

std::string bounds_values(const OriginPlan& origin) {
  if (origin.symbol.empty())
    return fmt::format("mov.b64 %wg_start, 0; mov.b64 %wg_size, {};\n", std::max(origin.parameter, 0));
  if (origin.symbol == kStackStart)
    return fmt::format("mov.b64 %wg_start, {}; mov.b64 %wg_size, {};\n", kStackStart, kStackBytes);
  return fmt::format("mov.u64 %wg_start, {}; add.s64 %wg_start, %wg_start, {};\n", origin.symbol, origin.offset) +
         (origin.bytes == 0 ? "{ .reg .b32 %wg_dynamic; mov.u32 %wg_dynamic, %dynamic_smem_size; cvt.u64.u32 %wg_size, "
                              "%wg_dynamic; }\n"
                            : fmt::format("mov.b64 %wg_size, {};\n", origin.bytes));
}

// The lanes are taken here and not in the probe, where those of different sites could meet.
std::string take_lanes() { return "activemask.b32 %wg_present;\n"; }

std::string read_result() {
  return fmt::format(
      "and.b64 %wg_size, %wg_slot, {}; setp.ne.b64 %wg_proceed, %wg_size, 0;\n"
      "xor.b64 %wg_slot, %wg_slot, %wg_size; setp.ne.b64 %wg_traced, %wg_slot, 0;\n",
      probes::kProceed);
}

std::string address_value(const ProbedSite& probed, ptx::Place place) {
  const Operand& address = probed.instruction.operands[place.address];
  if (place.space != ptx::StateSpace::ClusterShared)
    return operand_address(address, ptx::event_space(place.space), probed.scope);
  return operand_address(address, Space::Shared, probed.scope) + "cvta.shared::cluster.u64 %wg_address, %wg_address;\n";
}

std::string cluster_address_value(const ProbedSite& probed, ptx::Place place) {
  const Operand& address = probed.instruction.operands[place.address];
  if (place.space != ptx::StateSpace::Generic) return operand_address(address, Space::Shared, probed.scope);
  return operand_address(address, Space::Generic, probed.scope) +
         fmt::format("cvta.to.shared{}.u64 %wg_address, %wg_address;\n", probed.reaches_cluster ? "::cluster" : "");
}

std::string access_call(const ProbedSite& probed, std::string_view used) {
  const Space space = probed.site.space;
  const std::string_view probe = space == Space::Constant ? "constant" : space_modifier(space);
  return bounds_values(probed.origin) +
         (space == Space::Generic && probed.reaches_cluster
              ? generic_call_in_cluster(probed, used)
              : space_call(probed, probe, "%wg_guard", "%wg_address", used, "%wg_slot")) +
         read_result();
}

std::string access_call(const ProbedSite& probed) {
  return access_call(probed, std::to_string(used_bytes_of(probed.site)));
}

std::string event_call(const ProbedSite& probed, std::string_view guard, std::string_view operand,
                       std::string_view address) {
  return call_text("event",
                   {{32, std::to_string(probed.index)},
                    {32, std::to_string(shape_of(probed))},
                    {32, "%wg_present"},
                    {32, std::string(guard)},
                    {32, std::string(operand)},
                    {32, std::string(address)}},
                   {64, "%wg_slot"});
}

std::string cleared_result(const Instruction& instruction, const Operand& result, const ptx::Scope& scope) {
  std::string text;
  for (const Operand& part : result.parts) text += cleared_result(instruction, part, scope);
  const ptx::Variable* target = scope.find(result.name);
  const bool is_also_input = std::ranges::any_of(
      instruction.operands, [&](const Operand& input) { return input.is_read() && input.mentions(result.name); });
  if (target == nullptr || is_also_input || target->vector_length > 1 || target->type.bytes < 2 ||
      target->type.bytes > 8) {
    return text;
  }
  return fmt::format("{}mov.b{} {}, 0;\n", guard_text(instruction), target->type.bytes * 8, result.name);
}

std::string trace_memory(Space space, std::string_view slot, std::string_view address, std::string_view bytes) {
  const std::string generic = space == Space::Generic
                                  ? fmt::format("mov.b64 %wg_from, {};\n", address)
                                  : fmt::format("cvta.{}.u64 %wg_from, {};\n", space_modifier(space), address);
  return "{\n.reg .b64 %wg_from;\n@!%wg_closely bra.uni wg_kept;\n" + generic +
         call_text("rare_keep", {{64, std::string(slot)}, {64, "%wg_from"}, {32, std::string(bytes)}}) +
         "wg_kept:\n}\n";
}

}  // namespace wg::instrument
