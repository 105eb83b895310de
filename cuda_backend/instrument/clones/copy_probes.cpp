#include "cuda_backend/instrument/clones/copy_probes.h"

#include <fmt/format.h>

#include <array>

#include "core/analysis/costs/lane_copy.h"
#include "core/trace/tensor_map.h"
#include "cuda_backend/instrument/clones/probe_calls.h"
#include "cuda_backend/instrument/clones/ptx_text.h"
#include "cuda_backend/probes/control.h"

namespace wg::instrument {
namespace {

/// Sets %wg_read to the number of bytes that a lane's copy reads.
std::string read_bytes_value(const ProbedSite& load, const ptx::LaneAccess& read) {
  const ptx::Operand* extent = load.instruction.operand(read.extent);
  if (extent == nullptr) return fmt::format("mov.b32 %wg_read, {};\n", read.bytes);
  const ptx::Variable* variable = load.scope.find(extent->name);
  if (variable == nullptr || variable->type.kind != ptx::Type::Kind::Predicate)
    return fmt::format("min.u32 %wg_read, {}, {};\n", extent->text, read.bytes);
  return fmt::format("selp.b32 %wg_read, 0, {}, {};\n", read.bytes, extent->text);
}

/// %wg_source and %wg_address are the lane's two addresses.
std::string count_call(const ProbedSite& load) {
  const LaneCopy copy = lane_copy_of(load.site);
  return call_text("rare_count_copy", {{32, std::to_string(load.index)},
                                       {32, std::to_string(copy.bytes)},
                                       {32, copy.skips_l1 ? "1" : "0"},
                                       {32, copy.can_fill ? "1" : "0"},
                                       {32, "%wg_present"},
                                       {32, "%wg_guard"},
                                       {32, "%wg_used"},
                                       {64, "%wg_source"},
                                       {64, "%wg_address"}});
}

probes::BulkWay way_of(const ptx::BulkCopy& copy) {
  if (copy.from->space == ptx::StateSpace::Global) return probes::BulkWay::Load;
  if (copy.to->space != ptx::StateSpace::Global) return probes::BulkWay::BetweenBlocks;
  return copy.operation ? probes::BulkWay::Update : probes::BulkWay::Store;
}

/// Sets %wg_other as TracedCopy::other, or to the generic address of the tensor map.
std::string other_value(const ProbedSite& probed, const ptx::BulkCopy& copy, ptx::Place other) {
  if (copy.tensor_axes != 0) other.space = ptx::StateSpace::Generic;
  const bool is_shared = way_of(copy) == probes::BulkWay::BetweenBlocks;
  return (is_shared ? cluster_address_value(probed, other) : address_value(probed, other)) +
         "mov.b64 %wg_other, %wg_address;\n";
}

std::array<std::string, kMaxTensorAxes> corner_of(const ptx::Operand& tensor) {
  std::array<std::string, kMaxTensorAxes> corner;
  corner.fill("0");
  if (tensor.parts.empty()) return corner;
  const std::span<const ptx::Operand> given = tensor.parts.front().components();
  for (std::size_t axis = 0; axis < std::min(given.size(), corner.size()); ++axis) corner[axis] = given[axis].text;
  return corner;
}

}  // namespace

std::string probed_lane_copy(const ProbedSite& load, const ProbedSite& store) {
  const ptx::Instruction& instruction = load.instruction;
  const auto& read = std::get<ptx::LaneAccess>(instruction.effects[0]);
  const auto& write = std::get<ptx::LaneAccess>(instruction.effects[1]);
  return ".reg .b32 %wg_read, %wg_used; .reg .b64 %wg_source, %wg_load_slot; .reg .pred %wg_reads, %wg_can_read;\n" +
         take_lanes() + guard_value(instruction) + read_bytes_value(load, read) + address_value(load, read.place) +
         "mov.b64 %wg_source, %wg_address; setp.ne.b32 %wg_reads, %wg_read, 0;\n"
         "selp.b32 %wg_guard, %wg_guard, 0, %wg_reads; shl.b32 %wg_used, 1, %wg_read; sub.u32 %wg_used, %wg_used, "
         "1;\n" +
         access_call(load, "%wg_used") +
         "mov.b64 %wg_load_slot, %wg_slot; selp.b32 %wg_read, %wg_read, 0, %wg_proceed;\n"
         "not.pred %wg_reads, %wg_reads; or.pred %wg_can_read, %wg_proceed, %wg_reads;\n" +
         guard_value(instruction) + address_value(store, write.place) + access_call(store) + count_call(load) +
         trace_memory(Space::Global, "%wg_load_slot", "%wg_source", "%wg_read") +
         trace_memory(Space::Global, "%wg_slot", "%wg_source", "%wg_read") +
         fmt::format("and.pred %wg_proceed, %wg_proceed, %wg_can_read;\n@%wg_proceed {}\n", instruction.text);
}

std::string probed_bulk_copy(const ProbedSite& probed) {
  const ptx::Instruction& instruction = probed.instruction;
  const ptx::BulkCopy& copy = *instruction.effect<ptx::BulkCopy>();
  const bool leaves = copy.to->space == ptx::StateSpace::Global;
  const ptx::Place other = leaves ? *copy.to : *copy.from;
  const auto* arrival = instruction.effect<ptx::Arrive>();
  std::string text = ".reg .b32 %wg_shared, %wg_barrier, %wg_blocks, %wg_lost; .reg .b64 %wg_other;\n" + take_lanes() +
                     guard_value(instruction) + other_value(probed, copy, other) +
                     cluster_address_value(probed, leaves ? *copy.from : *copy.to) +
                     "cvt.u32.u64 %wg_shared, %wg_address; mov.b64 %wg_address, 0;\n";
  if (arrival != nullptr) text += cluster_address_value(probed, {arrival->at.space, *arrival->at.operand});
  text += "cvt.u32.u64 %wg_barrier, %wg_address;\n";
  text += copy.multicast ? fmt::format("cvt.u32.u16 %wg_blocks, {};\n", instruction.operand(copy.multicast)->text)
                         : "mov.b32 %wg_blocks, 0;\n";
  const std::array corner = corner_of(instruction.operands[other.address]);
  text += bounds_values(probed.origin);
  text += call_text("rare_bulk",
                    {{32, std::to_string(probed.index)},
                     {32, std::to_string(shape_of(probed))},
                     {32, "%wg_present"},
                     {32, "%wg_guard"},
                     {32, std::to_string(static_cast<std::uint32_t>(way_of(copy)))},
                     {32, "%wg_shared"},
                     {64, "%wg_start"},
                     {64, "%wg_size"},
                     {64, "%wg_other"},
                     {32, "%wg_barrier"},
                     {32, copy.bytes ? std::string(instruction.operand(copy.bytes)->text) : "0"},
                     {32, "%wg_blocks"},
                     {32, std::to_string(copy.tensor_axes)},
                     {32, corner[0]},
                     {32, corner[1]},
                     {32, corner[2]},
                     {32, corner[3]},
                     {32, corner[4]}},
                    {64, "%wg_slot"});
  text += read_result() + fmt::format("@%wg_proceed {}\n", instruction.text);
  if (arrival == nullptr) return text;
  // Threads would wait for ever for the bytes of a copy that is left out.
  return text + fmt::format(
                    "shr.u64 %wg_slot, %wg_slot, {}; cvt.u32.u64 %wg_lost, %wg_slot;\n"
                    "@%wg_traced mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%wg_barrier], %wg_lost;\n",
                    probes::kLostBytesShift);
}

}  // namespace wg::instrument
