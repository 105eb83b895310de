#include "cuda_backend/cpu/decode/decoder.h"

#include <map>

#include "cuda_backend/cpu/decode/forms.h"
#include "cuda_backend/cpu/decode/literals.h"
#include "cuda_backend/plan/shared_window.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;

/// The block of each label, by its index in the function's body.
using LabelBlocks = std::map<std::size_t, std::uint32_t>;

std::vector<Extent> extents_of(const ptx::Operand* passed, const RoutineWriter& writer) {
  std::vector<Extent> extents;
  if (passed == nullptr) return extents;
  for (const ptx::Operand& part : passed->parts) {
    const ptx::Variable* variable = writer.find(part.name);
    if (variable == nullptr || variable->space != ptx::StateSpace::Parameter || writer.is_argument(variable))
      throw NotSupported("a call that passes registers");
    extents.push_back(writer.extent_of(*variable));
  }
  return extents;
}

LibraryFunction library_function(std::string_view name) {
  if (name == ptx::kPrintFunction) return LibraryFunction::Print;
  if (name == ptx::kAssertFunction) return LibraryFunction::Assert;
  if (name == "malloc") return LibraryFunction::Allocate;
  if (name == "free") return LibraryFunction::Free;
  if (name.starts_with(kRuntimePrefix)) return LibraryFunction::Runtime;
  throw NotSupported("the device function " + signature_of(name).name);
}

void decode_call(const ptx::Call& call, const ptx::Step& step, RoutineWriter& writer) {
  const Instruction& instruction = *step.instruction;
  Program& program = writer.program();
  Op op{.code = Code::Call, .target = static_cast<std::uint32_t>(program.calls.size())};
  program.calls.push_back({step.callees, call.is_indirect, extents_of(instruction.operand(call.arguments), writer),
                           extents_of(instruction.operand(call.results), writer)});
  if (call.is_indirect) return writer.add(op, {{writer.named(call.target, false)}});
  if (step.callees.empty()) {
    const LibraryFunction function = library_function(call.target);
    program.uses_heap = program.uses_heap || function == LibraryFunction::Allocate || function == LibraryFunction::Free;
    if (function == LibraryFunction::Runtime) {
      const std::string_view name = call.target.substr(kRuntimePrefix.size());
      const std::optional<RuntimeFunction> known = runtime_function(name);
      if (!known) throw NotSupported("cuda" + std::string(name) + " on the device");
      program.calls.back().runtime_function = *known;
      program.uses_heap = program.uses_heap || *known >= RuntimeFunction::Allocate;
    }
    op.code = Code::Library;
    op.operands.mode = static_cast<std::uint32_t>(function);
  }
  writer.add(op);
}

void decode_jump(const Instruction& instruction, const ptx::Jump& jump, const LabelBlocks& blocks,
                 RoutineWriter& writer) {
  require_form(instruction, jump.index ? 2 : 1, {Modifier::Idx, Modifier::Uni});
  if (jump.targets.empty()) throw NotSupported("a jump to " + std::string(instruction.operands[jump.label].name));
  std::vector<std::uint32_t> successors;
  successors.reserve(jump.targets.size() + 1);
  for (const ptx::Jump::Target& target : jump.targets) successors.push_back(blocks.at(target.label));
  const std::uint32_t next = writer.new_block();
  if (const ptx::Operand* index = instruction.operand(jump.index))
    return writer.end_block({.code = Code::Switch}, {writer.input(*index, kWord)}, std::move(successors), next);
  if (instruction.guard) successors.push_back(next);
  writer.end_block({.code = instruction.guard ? Code::Branch : Code::Jump}, {}, std::move(successors), next);
}

void decode_end(const Instruction& instruction, const ptx::End& end, RoutineWriter& writer) {
  require_form(instruction, 0, {Modifier::Uni});
  const auto end_with = [&](Code code) { writer.end_block({.code = code}, {}, {}, writer.new_block()); };
  switch (end.kind) {
    case ptx::End::Kind::Return:
      return end_with(writer.function().is_kernel ? Code::Exit : Code::Return);
    case ptx::End::Kind::Exit:
      return end_with(Code::Exit);
    case ptx::End::Kind::Trap:
      return end_with(Code::Trap);
  }
}

void decode_hint(const ptx::Hint& hint, RoutineWriter& writer) {
  switch (hint.kind) {
    case ptx::Hint::Kind::Sleep:
      return writer.add({.code = Code::Sleep});
    // There are no caches to fill, and launches never overlap.
    case ptx::Hint::Kind::Prefetch:
    case ptx::Hint::Kind::CachePolicy:
    case ptx::Hint::Kind::ShareRegisters:
    case ptx::Hint::Kind::OrderLaunches:
      return;
  }
}

void decode_arithmetic(const Instruction& instruction, RoutineWriter& writer) {
  const std::optional<Operation> operation = find_operation(instruction);
  if (!operation) refuse(instruction);
  std::vector<DraftOperand> operands;
  for (const auto& [operand, type, is_result] : operation->uses) {
    operands.push_back(operand == nullptr ? DraftOperand{writer.carry(), is_result}
                       : is_result        ? writer.result(*operand, type)
                                          : writer.input(*operand, type));
  }
  writer.add({.compute = operation->compute, .operands = {.mode = operation->mode}}, std::move(operands));
}

/// Whether the lanes that execute it may have to leave the others behind.
bool may_leave(const Instruction& instruction) {
  return std::visit(
      ptx::Cases{
          [](const ptx::OneOf<ptx::Call, ptx::End, ptx::Arrive, ptx::Wait, ptx::Matrix> auto&) { return true; },
          [](const ptx::Jump& jump) { return jump.index.has_value(); },
          [](const ptx::Collective& collective) { return collective.members.has_value(); },
          [](const ptx::OneOf<ptx::Compute, ptx::AddressChange, ptx::LaneAccess, ptx::BulkCopy, ptx::BarrierUpkeep,
                              ptx::Fence, ptx::Texel, ptx::Hint, ptx::Unknown> auto&) { return false; }},
      instruction.effects.front());
}

void decode_instruction(const ptx::Step& step, const LabelBlocks& blocks, RoutineWriter& writer) {
  const Instruction& instruction = *step.instruction;
  std::optional<std::uint32_t> after;
  if (instruction.guard && may_leave(instruction)) after = writer.branch_around();
  std::visit(
      ptx::Cases{
          [&](const ptx::Compute&) { decode_arithmetic(instruction, writer); },
          [&](const ptx::Jump& jump) { decode_jump(instruction, jump, blocks, writer); },
          [&](const ptx::Call& call) { decode_call(call, step, writer); },
          [&](const ptx::End& end) { decode_end(instruction, end, writer); },
          [&](const ptx::Hint& hint) { decode_hint(hint, writer); },
          [&](const ptx::OneOf<ptx::LaneAccess, ptx::AddressChange, ptx::Fence, ptx::Texel, ptx::Arrive, ptx::Wait,
                               ptx::BarrierUpkeep, ptx::Collective, ptx::BulkCopy, ptx::Matrix> auto& effect) {
            add_ops(instruction, effect, writer);
          },
          [&](const ptx::Unknown&) { refuse(instruction); }},
      instruction.effects.front());
  if (after) writer.continue_in(*after);
}

void decode_body(const ptx::Instance& instance, RoutineWriter& writer, std::set<Refusal>& refusals) {
  const std::vector<ptx::Statement>& body = instance.function->body;
  LabelBlocks blocks;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (std::holds_alternative<ptx::Label>(body[at])) blocks[at] = writer.new_block();
  }
  for (std::size_t at = 0; at < body.size(); ++at) {
    writer.enter(body[at]);
    if (std::holds_alternative<ptx::Label>(body[at])) writer.continue_in(blocks.at(at));
    const auto* instruction = std::get_if<Instruction>(&body[at]);
    if (instruction == nullptr) continue;
    const ptx::Step& step = instance.steps.at(instruction);
    try {
      decode_instruction(step, blocks, writer);
    } catch (const NotSupported& refusal) {
      refusals.insert({step.position, refusal.what()});
    }
  }
}

SharedLayout lay_out_shared(std::span<const ptx::UsedVariable> used, const Symbols& symbols, std::uint64_t end,
                            Program& program) {
  SharedLayout layout;
  std::vector<const ptx::Variable*> dynamic;
  for (const ptx::UsedVariable& each : used) {
    const ptx::Variable& variable = symbols.definition_of(*each.variable);
    if (variable.space != ptx::StateSpace::Shared || layout.contains(&variable)) continue;
    if (variable.bytes() == 0) {
      dynamic.push_back(&variable);
    } else {
      end = (layout[&variable] = aligned_for(variable, end)) + variable.bytes();
    }
  }
  for (const ptx::Variable* variable : dynamic) end = aligned_for(*variable, end);
  for (const ptx::Variable* variable : dynamic) layout[variable] = end;
  program.dynamic_shared_start = static_cast<std::uint32_t>(end);
  return layout;
}

}  // namespace

Decoded decode(const ptx::KernelCode& code, const Symbols& symbols) {
  Decoded decoded;
  Program& program = decoded.program;
  const std::vector<ptx::UsedVariable> used = ptx::used_variables(code, symbols.units());
  const std::uint32_t first_shared = first_shared_address(symbols.units().front().architecture);
  const SharedLayout shared = lay_out_shared(used, symbols, first_shared, program);
  Assembler assembler(program);
  for (const ptx::Instance& instance : code.instances) {
    Routine routine;
    RoutineWriter writer(assembler, symbols, shared, instance, routine);
    decode_body(instance, writer, decoded.refusals);
    if (!decoded.refusals.empty()) continue;
    if (instance.function->is_kernel) {
      for (const ptx::UsedVariable& each : used) {
        const ptx::Variable& variable = symbols.definition_of(*each.variable);
        program.variable_addresses.push_back(variable.space == ptx::StateSpace::Shared ? shared.at(&variable)
                                             : variable.space == ptx::StateSpace::Local
                                                 ? writer.extent_of(variable).offset
                                                 : symbols.address_of(variable, false));
      }
    }
    assembler.add_routine(std::move(writer).finish(), routine);
    program.routines.push_back(std::move(routine));
  }
  program.uses_reserved_shared = program.reads(Source::GroupScratch);
  program.is_asynchronous = std::ranges::any_of(
      program.ops, [](const Op& op) { return op.is_copy || (op.code >= Code::Signal && op.code <= Code::Matrix); });
  program.shared_start = program.uses_reserved_shared ? 0 : first_shared;
  return decoded;
}

}  // namespace wg::engine::cpu
