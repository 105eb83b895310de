#include "cuda_backend/instrument/clones/barrier_probes.h"

#include <fmt/format.h>

#include "cuda_backend/instrument/clones/probe_calls.h"
#include "cuda_backend/instrument/clones/ptx_text.h"

namespace wg::instrument {
namespace {

/// What core/trace/operands.h wants of one use of a barrier.
struct BarrierUse {
  ptx::Barrier at;
  std::string word;
  /// A predicate that is false in the lanes that have no event, or empty.
  std::string_view only_if;
};

std::string operand_or(const ptx::Instruction& instruction, std::optional<ptx::OperandIndex> operand,
                       std::string_view otherwise) {
  return std::string(operand ? instruction.operand(operand)->text : otherwise);
}

BarrierUse use_of(const ptx::Instruction& instruction, const ptx::Effect& effect) {
  if (const auto* upkeep = std::get_if<ptx::BarrierUpkeep>(&effect))
    return {upkeep->at, operand_or(instruction, upkeep->count, "0")};
  if (const auto* wait = std::get_if<ptx::Wait>(&effect)) {
    const bool has_token = wait->at.kind == BarrierKind::InMemory && !instruction.has(Modifier::Parity);
    return {wait->at, operand_or(instruction, has_token ? std::nullopt : wait->until, "0"),
            wait->only_tries ? instruction.operands[0].text : ""};
  }
  const auto& arrive = std::get<ptx::Arrive>(effect);
  if (arrive.when == ptx::Arrive::When::WithBytes)
    return {arrive.at, std::to_string(instruction.effect<ptx::LaneAccess>()->bytes)};
  const auto* expects = instruction.has(Modifier::ExpectTx) ? instruction.effect<ptx::BarrierUpkeep>() : nullptr;
  return {arrive.at, operand_or(instruction, expects != nullptr ? expects->count : arrive.count, "1")};
}

}  // namespace

std::string barrier_probe(const ProbedSite& probed, const ptx::Effect& effect) {
  const BarrierUse use = use_of(probed.instruction, effect);
  std::string text = "{\n.reg .b32 %wg_barrier;\n" + take_lanes() + guard_value(probed.instruction);
  if (!use.only_if.empty()) text += fmt::format("selp.b32 %wg_guard, %wg_guard, 0, {};\n", use.only_if);
  text += use.at.operand ? cluster_address_value(probed, {use.at.space, *use.at.operand}) +
                               "cvt.u32.u64 %wg_barrier, %wg_address;\n"
                         : "mov.b32 %wg_barrier, 0;\n";
  return text + event_call(probed, "%wg_guard", "0", "%wg_barrier") + read_result() +
         fmt::format("@%wg_traced st.global.b32 [%wg_slot], {};\n}}\n", use.word);
}

std::string probed_barrier_use(std::span<const ProbedSite> sites) {
  const ptx::Instruction& instruction = sites.front().instruction;
  // ptxas may leave it to a cluster's barrier to bring the lanes together.
  std::string before =
      instruction.form.barrier() == BarrierKind::Cluster ? guard_text(instruction) + "bar.warp.sync -1;\n" : "";
  std::string after;
  for (std::size_t nth = 0; nth < sites.size(); ++nth)
    (sites[nth].site.kind == SiteKind::Wait ? after : before) += barrier_probe(sites[nth], instruction.effects[nth]);
  return before + guarded_text(instruction) + after;
}

}  // namespace wg::instrument
