#include "cuda_backend/cpu/decode/routine_writer.h"

#include <utility>

#include "core/analysis/opcodes/opcode.h"
#include "cuda_backend/cpu/decode/literals.h"

namespace wg::engine::cpu {
namespace {

using ptx::StateSpace;

Width width_of(ptx::Type type) {
  if (type.bytes > 8) throw NotSupported("128-bit registers");
  return type.kind == ptx::Type::Kind::Predicate ? Width::Predicate : type.bytes == 8 ? Width::Wide : Width::Narrow;
}

/// Puts the operands in the order that the operation wants.
DraftOp arithmetic(std::string_view opcode, const std::vector<DraftOperand>& operands) {
  const ptx::Instruction instruction{.words = dotted_parts(opcode),
                                     .operands = {operands.size(), {.kind = ptx::Operand::Kind::Name}}};
  const Operation operation = find_operation(instruction).value();
  DraftOp draft{.op = {.compute = operation.compute, .operands = {.mode = operation.mode}}};
  for (const OperandUse& use : operation.uses)
    draft.operands.push_back(operands.at(use.operand - instruction.operands.data()));
  return draft;
}

std::optional<PresetValue> special_value(std::string_view name) {
  using enum Source;
  static const std::map<std::string_view, PresetValue> kScalars{{"%laneid", {Lane}},
                                                                {"%warpid", {Warp}},
                                                                {"%nwarpid", {WarpsPerSm}},
                                                                {"%smid", {Sm}},
                                                                {"%nsmid", {SmCount}},
                                                                {"%gridid", {Launch}},
                                                                {"%lanemask_eq", {LanesEqual}},
                                                                {"%lanemask_lt", {LanesBelow}},
                                                                {"%lanemask_le", {LanesUpTo}},
                                                                {"%lanemask_gt", {LanesAbove}},
                                                                {"%lanemask_ge", {LanesFrom}},
                                                                {"%dynamic_smem_size", {DynamicSharedBytes}},
                                                                {"%total_smem_size", {SharedBytes}},
                                                                {"%envreg1", {WorkspaceHigh}},
                                                                {"%envreg2", {WorkspaceLow}},
                                                                {"%reserved_smem_offset_1", {GroupScratch}},
                                                                {"%cluster_ctarank", {Rank}},
                                                                {"%cluster_nctarank", {ClusterBlocks}},
                                                                {"WARP_SZ", {Constant, kWarpSize}}};
  static const std::map<std::string_view, PresetValue> kVectors{{"%tid.", {ThreadIndex}},
                                                                {"%ntid.", {BlockSize}},
                                                                {"%ctaid.", {BlockIndex}},
                                                                {"%nctaid.", {GridSize}},
                                                                {"%clusterid.", {ClusterIndex}},
                                                                {"%nclusterid.", {ClusterCount}},
                                                                {"%cluster_ctaid.", {IndexInCluster}},
                                                                {"%cluster_nctaid.", {ClusterSize}}};
  if (const auto found = kScalars.find(name); found != kScalars.end()) return found->second;
  const auto found = kVectors.find(name.substr(0, name.size() - 1));
  const std::size_t axis = std::string_view("xyz").find(name.back());
  if (found == kVectors.end() || axis == name.npos) return std::nullopt;
  return PresetValue{found->second.source, axis};
}

}  // namespace

RoutineWriter::RoutineWriter(Assembler& assembler, const Symbols& symbols, const SharedLayout& shared,
                             const ptx::Instance& instance, Routine& routine)
    : assembler_(&assembler),
      symbols_(&symbols),
      shared_(&shared),
      instance_(&instance),
      scope_(symbols.units()[instance.unit], *instance.function),
      carry_(temporary(Width::Predicate)),
      block_(new_block()) {
  routine.address = symbols.address_of(instance.unit, function().name, true);
  lay_out_frame(routine);
}

void RoutineWriter::lay_out_frame(Routine& routine) {
  std::uint64_t end = 0;
  const auto add = [&](const ptx::Variable& variable) {
    const std::uint64_t start = aligned_for(variable, end);
    end = start + variable.bytes();
    routine.alignment = std::max<std::uint32_t>(routine.alignment, aligned_for(variable, 1));
    return extents_[&variable] = {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(variable.bytes())};
  };
  for (const ptx::Variable& variable : function().parameters) routine.parameters.push_back(add(variable));
  for (const ptx::Variable& variable : function().results) routine.results.push_back(add(variable));
  if (function().is_kernel) end = 0;

  // What one call passes is declared within braces, so the next call can use the same bytes.
  std::vector<std::uint64_t> ends_outside;
  std::vector<const ptx::Variable*> locals;
  std::uint64_t most = end;
  for (const ptx::Statement& statement : function().body) {
    if (const auto* declaration = std::get_if<ptx::Declaration>(&statement)) {
      for (const ptx::Variable& variable : declaration->variables) {
        if (variable.space == StateSpace::Parameter) add(variable);
        if (variable.space == StateSpace::Local) locals.push_back(&variable);
      }
      most = std::max(most, end);
    } else if (const auto* verbatim = std::get_if<ptx::Verbatim>(&statement)) {
      if (verbatim->text == "{") ends_outside.push_back(end);
      if (verbatim->text != "}") continue;
      end = ends_outside.back();
      ends_outside.pop_back();
    }
  }
  end = locals.empty() ? most : aligned_for(*locals.front(), most);
  routine.locals_start = static_cast<std::uint32_t>(end);
  for (const ptx::Variable* variable : locals) add(*variable);
  routine.locals_end = static_cast<std::uint32_t>(end);
}

void RoutineWriter::enter(const ptx::Statement& statement) {
  scope_.enter(statement);
  const auto* instruction = std::get_if<ptx::Instruction>(&statement);
  if (instruction == nullptr) return;
  step_ = &instance_->steps.at(instruction);
  guard_ = instruction->guard;
  has_step_ = false;
  follow_ups_.clear();
}

Value RoutineWriter::scratch(std::size_t index) {
  while (scratch_.size() <= index) scratch_.push_back(temporary(Width::Narrow));
  return scratch_[index];
}

bool RoutineWriter::is_argument(const ptx::Variable* variable) const {
  return function().is_kernel &&
         std::ranges::any_of(function().parameters, [&](const ptx::Variable& each) { return &each == variable; });
}

Value RoutineWriter::register_named(const ptx::Variable& variable, std::string_view name) {
  if (variable.vector_length > 1 || variable.is_array) throw NotSupported("vector registers");
  const auto [entry, is_new] = registers_.try_emplace({&variable, name});
  if (is_new) entry->second = temporary(width_of(variable.type));
  return entry->second;
}

Value RoutineWriter::read_by(Op op) {
  const Value value = temporary(Width::Wide);
  append({.op = op, .operands = {{value, true}}});
  return value;
}

std::optional<Value> RoutineWriter::special(std::string_view name) {
  if (const std::optional<PresetValue> holds = special_value(name))
    return preset(holds->source == Source::Launch ? Width::Wide : Width::Narrow, *holds);
  if (name == "%is_explicit_cluster") return preset(Width::Predicate, {Source::HasClusterSize});
  if (!name.starts_with("%clock") && !name.starts_with("%globaltimer")) return std::nullopt;
  const Value time = read_by({.code = name.starts_with("%clock") ? Code::Clock : Code::Timer});
  return name.ends_with("_hi") ? prepare("shr.u64", Width::Wide, {time, constant(Width::Narrow, 32)}) : time;
}

std::uint64_t RoutineWriter::fixed_address(std::string_view name, bool generic) const {
  const ptx::Variable* variable = find(name);
  if (variable == nullptr) return symbols_->address_of(instance_->unit, name, generic);
  if (is_argument(variable)) return extent_of(*variable).offset + (generic ? kArgumentWindow : 0);
  if (variable->space == StateSpace::Shared)
    return shared_->at(&symbols_->definition_of(*variable)) + (generic ? kSharedWindow : 0);
  return symbols_->address_of(*variable, generic);
}

Value RoutineWriter::fixed(const ptx::Variable* variable, Width width, std::uint64_t value) {
  const bool is_shared = variable != nullptr && variable->space == StateSpace::Shared;
  return preset(width, {is_shared ? Source::OwnShared : Source::Constant, value});
}

Value RoutineWriter::named(std::string_view name, bool generic) {
  const ptx::Variable* variable = find(name);
  if (variable == nullptr) {
    if (const std::optional<Value> value = special(name)) return *value;
  } else if (variable->space == StateSpace::Register) {
    return register_named(*variable, name);
  } else if (extents_.contains(variable) && !is_argument(variable)) {
    const std::uint64_t offset = extent_of(*variable).offset + (generic ? kLocalWindow : 0);
    return read_by({.code = Code::FrameAddress, .offset = static_cast<std::int64_t>(offset)});
  }
  return fixed(variable, Width::Wide, fixed_address(name, generic));
}

std::int64_t RoutineWriter::offset_of(const ptx::Operand& address) const {
  if (address.offset.empty()) return 0;
  return static_cast<std::int64_t>(evaluate(address.offset, kDoubleWord, [this](std::string_view name, bool generic) {
    return fixed_address(name, generic);
  }));
}

Value RoutineWriter::generic_address(const ptx::Operand& address, StateSpace space) {
  const bool is_shared = space == StateSpace::Shared || space == StateSpace::ClusterShared;
  const std::uint64_t offset = offset_of(address) + (is_shared ? kSharedWindow : 0);
  if (address.name.empty()) return constant(Width::Wide, offset);
  const Value base = in_layout(named(address.name, !is_shared), Width::Wide);
  return offset == 0 ? base : prepare("add.s64", Width::Wide, {base, constant(Width::Wide, offset)});
}

Value RoutineWriter::in_layout(Value value, Width width) {
  if (value.width == width) return value;
  if (value.width == Width::Predicate || width == Width::Predicate) throw NotSupported("a predicate as a number");
  return prepare(width == Width::Wide ? "cvt.u64.u32" : "cvt.u32.u64", width, {value});
}

DraftOperand RoutineWriter::input(const ptx::Operand& operand, ptx::Type type) {
  const Width width = width_of(type);
  const ptx::Variable* variable = operand.name.empty() ? nullptr : find(operand.name);
  const bool is_fixed = variable != nullptr && variable->space != StateSpace::Register && !extents_.contains(variable);
  if (operand.kind != ptx::Operand::Kind::Name || is_fixed) {
    return {fixed(variable, width, evaluate(operand.text, type, [this](std::string_view name, bool generic) {
                    return fixed_address(name, generic);
                  }))};
  }
  const Value value = in_layout(named(operand.name, false), width);
  return {operand.text.starts_with('!') ? prepare("not.pred", width, {value}) : value};
}

DraftOperand RoutineWriter::result(const ptx::Operand& operand, ptx::Type type) {
  const Width width = width_of(type);
  if (operand.name == "_") return {temporary(width), true};
  const ptx::Variable* variable = find(operand.name);
  if (variable == nullptr || variable->space != StateSpace::Register)
    throw NotSupported("a result in " + std::string(operand.text));
  const Value value = register_named(*variable, operand.name);
  if (value.width == width) return {value, true};
  if (value.width != Width::Wide || width != Width::Narrow)
    throw NotSupported("a result that does not fit its register");
  const Value narrow = temporary(width);
  follow_ups_.push_back(
      arithmetic(type.kind == ptx::Type::Kind::Signed ? "cvt.s64.s32" : "cvt.u64.u32", {{value, true}, {narrow}}));
  return {narrow, true};
}

void RoutineWriter::append(DraftOp op) {
  op.position = step_ != nullptr ? step_->position : instance_->position;
  draft_.blocks[block_].push_back(std::move(op));
}

void RoutineWriter::add(Op op, std::vector<DraftOperand> operands) {
  op.steps = 1;
  op.site = step_->site.value_or(kNoSite);
  follow_ups_.insert(follow_ups_.begin(), {.op = op, .operands = std::move(operands)});
  for (DraftOp& each : std::exchange(follow_ups_, {})) {
    if (guard_) {
      each.guard = named(guard_->predicate, false);
      each.op.guard_flip = guard_->negated ? ~LaneMask{0} : 0;
    }
    append(std::move(each));
  }
}

void RoutineWriter::add_part(Op op, std::vector<DraftOperand> operands, std::optional<Value> only) {
  op.steps = std::exchange(has_step_, true) ? 0 : 1;
  if (guard_) {
    Value holds = named(guard_->predicate, false);
    if (guard_->negated) holds = prepare("not.pred", Width::Predicate, {holds});
    only = only ? prepare("and.pred", Width::Predicate, {holds, *only}) : holds;
  }
  follow_ups_.insert(follow_ups_.begin(), {.op = op, .operands = std::move(operands)});
  for (DraftOp& each : std::exchange(follow_ups_, {})) {
    each.guard = only;
    append(std::move(each));
  }
}

void RoutineWriter::add(std::string_view opcode, const std::vector<DraftOperand>& operands) {
  DraftOp draft = arithmetic(opcode, operands);
  add(draft.op, std::move(draft.operands));
}

Value RoutineWriter::prepare(std::string_view opcode, Width width, const std::vector<Value>& inputs) {
  const Value result = temporary(width);
  prepare_in(result, opcode, inputs);
  return result;
}

void RoutineWriter::prepare_in(Value result, std::string_view opcode, const std::vector<Value>& inputs) {
  std::vector<DraftOperand> operands{{result, true}};
  for (const Value input : inputs) operands.push_back({input});
  append(arithmetic(opcode, operands));
}

std::uint32_t RoutineWriter::new_block() {
  draft_.blocks.emplace_back();
  draft_.successors.emplace_back();
  return static_cast<std::uint32_t>(draft_.blocks.size() - 1);
}

std::uint32_t RoutineWriter::branch_around() {
  const ptx::Guard guard = std::exchange(guard_, std::nullopt).value();
  const std::uint32_t inside = new_block();
  const std::uint32_t after = new_block();
  append({.op = {.code = Code::Branch, .guard_flip = guard.negated ? 0 : ~LaneMask{0}},
          .guard = named(guard.predicate, false)});
  draft_.successors[std::exchange(block_, inside)] = {after, inside};
  return after;
}

void RoutineWriter::end_block(Op op, std::vector<DraftOperand> operands, std::vector<std::uint32_t> successors,
                              std::uint32_t next) {
  add(op, std::move(operands));
  draft_.successors[std::exchange(block_, next)] = std::move(successors);
}

void RoutineWriter::continue_in(std::uint32_t block) {
  append({.op = {.code = Code::Jump}});
  draft_.successors[std::exchange(block_, block)] = {block};
}

Draft RoutineWriter::finish() && {
  append({.op = {.code = function().is_kernel ? Code::Exit : Code::Return}});
  return std::move(draft_);
}

}  // namespace wg::engine::cpu
