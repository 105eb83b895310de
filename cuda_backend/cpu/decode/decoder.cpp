#include "cuda_backend/cpu/decode/decoder.h"

#include <ranges>

#include "cuda_backend/cpu/decode/forms.h"
#include "cuda_backend/cpu/decode/literals.h"
#include "cuda_backend/plan/shared_window.h"
#include "cuda_backend/plan/symbols.h"
#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/lexer.h"

namespace wg::engine::cpu {
namespace {

using ptx::Instruction;

/// The block of each label. Inline PTX may use one name in many pairs of braces.
class Labels {
 public:
  Labels(const ptx::Function& function, RoutineWriter& writer) {
    const ptx::Label* latest = nullptr;
    for (const ptx::Statement& statement : function.body) {
      enter(statement);
      if (const auto* label = std::get_if<ptx::Label>(&statement)) {
        labels_[{scopes_.back(), label->name}].block = writer.new_block();
        latest = label;
      } else if (const auto* verbatim = std::get_if<ptx::Verbatim>(&statement)) {
        if (latest != nullptr && verbatim->text.starts_with(".branchtargets"))
          labels_[{scopes_.back(), latest->name}].table = verbatim->text;
      }
    }
  }

  void enter(const ptx::Statement& statement) {
    const auto* verbatim = std::get_if<ptx::Verbatim>(&statement);
    if (verbatim != nullptr && verbatim->text == "{") scopes_.push_back(verbatim);
    if (verbatim != nullptr && verbatim->text == "}") scopes_.pop_back();
  }

  [[nodiscard]] std::uint32_t block_of(std::string_view name) const { return find(name).block; }

  [[nodiscard]] std::vector<std::uint32_t> blocks_of_table(std::string_view name) const {
    std::vector<std::uint32_t> blocks;
    for (const ptx::Token& token : ptx::tokenize(find(name).table)) {
      if (token.kind == ptx::Token::Kind::Word && !token.text.starts_with('.')) blocks.push_back(block_of(token.text));
    }
    return blocks;
  }

 private:
  struct Entry {
    std::uint32_t block = 0;
    std::string_view table;
  };

  [[nodiscard]] const Entry& find(std::string_view name) const {
    for (const ptx::Verbatim* scope : std::views::reverse(scopes_)) {
      if (const auto found = labels_.find({scope, name}); found != labels_.end()) return found->second;
    }
    throw NotSupported("a jump to " + std::string(name));
  }

  /// The open braces.
  std::vector<const ptx::Verbatim*> scopes_{nullptr};
  std::map<std::pair<const ptx::Verbatim*, std::string_view>, Entry> labels_;
};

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
  if (name.starts_with("__cudaCDP") || name.starts_with("cudaLaunchDevice") ||
      name.starts_with("cudaGetParameterBuffer"))
    throw NotSupported("device-side launches and runtime calls");
  throw NotSupported("the device function " + signature_of(name).name);
}

void decode_call(const ptx::Call& call, const ptx::Step& step, RoutineWriter& writer) {
  Program& program = writer.program();
  Op op{.code = Code::Call, .target = static_cast<std::uint32_t>(program.calls.size())};
  program.calls.push_back(
      {step.callees, call.is_indirect, extents_of(call.arguments, writer), extents_of(call.results, writer)});
  if (call.is_indirect) return writer.add(op, {{writer.named(call.target, false)}});
  if (step.callees.empty()) {
    const LibraryFunction function = library_function(call.target);
    program.uses_heap = program.uses_heap || function == LibraryFunction::Allocate || function == LibraryFunction::Free;
    op.code = Code::Library;
    op.operands.mode = static_cast<std::uint32_t>(function);
  }
  writer.add(op);
}

bool decode_control(const ptx::Step& step, const Labels& labels, RoutineWriter& writer) {
  const Instruction& instruction = *step.instruction;
  const std::string_view mnemonic = instruction.mnemonic;
  if (const std::optional<ptx::Call> call = ptx::as_call(instruction)) {
    decode_call(*call, step, writer);
  } else if (mnemonic == "bra") {
    require_form(instruction, 1, {"uni"});
    std::vector successors{labels.block_of(instruction.operands[0].name)};
    const std::uint32_t next = writer.new_block();
    if (instruction.guard) successors.push_back(next);
    writer.end_block({.code = instruction.guard ? Code::Branch : Code::Jump}, {}, std::move(successors), next);
  } else if (mnemonic == "brx") {
    require_form(instruction, 2, {"idx", "uni"});
    writer.end_block({.code = Code::Switch}, {writer.input(instruction.operands[0], kWord)},
                     labels.blocks_of_table(instruction.operands[1].name), writer.new_block());
  } else if (mnemonic == "ret" || mnemonic == "exit" || mnemonic == "trap") {
    require_form(instruction, 0, {"uni"});
    const bool returns = mnemonic == "ret" && !writer.function().is_kernel;
    writer.end_block({.code = returns              ? Code::Return
                              : mnemonic == "trap" ? Code::Trap
                                                   : Code::Exit},
                     {}, {}, writer.new_block());
  } else if (mnemonic == "nanosleep") {
    writer.add({.code = Code::Sleep});
  } else {
    return false;
  }
  return true;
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
  constexpr std::array<std::string_view, 11> kMnemonics{"call",    "ret",  "exit", "trap",  "brx",  "bar",
                                                        "barrier", "shfl", "vote", "match", "redux"};
  return std::ranges::count(kMnemonics, instruction.mnemonic) > 0;
}

void decode_instruction(const ptx::Step& step, const Labels& labels, RoutineWriter& writer) {
  const Instruction& instruction = *step.instruction;
  std::optional<std::uint32_t> after;
  if (instruction.guard && may_leave(instruction)) after = writer.branch_around();
  if (!decode_control(step, labels, writer) && !decode_memory(instruction, writer) &&
      !decode_texture(instruction, writer) && !decode_collective(instruction, writer))
    decode_arithmetic(instruction, writer);
  if (after) writer.continue_in(*after);
}

void decode_body(const ptx::Instance& instance, RoutineWriter& writer, std::set<Refusal>& refusals) {
  Labels labels(*instance.function, writer);
  for (const ptx::Statement& statement : instance.function->body) {
    labels.enter(statement);
    writer.enter(statement);
    if (const auto* label = std::get_if<ptx::Label>(&statement)) writer.continue_in(labels.block_of(label->name));
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr) continue;
    const ptx::Step& step = instance.steps.at(instruction);
    try {
      decode_instruction(step, labels, writer);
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

void refuse(const Instruction& instruction) {
  static const std::map<std::string_view, std::string_view> kFeatures{
      {"tld4", "texture gathers"}, {"wmma", "tensor cores"},      {"mma", "tensor cores"},
      {"wgmma", "tensor cores"},   {"cp", "asynchronous copies"}, {"mbarrier", "asynchronous barriers"}};
  const auto feature = kFeatures.find(instruction.mnemonic);
  throw NotSupported(feature == kFeatures.end() ? "the instruction " + instruction.opcode()
                                                : std::string(feature->second) + " (" + instruction.opcode() + ")");
}

void require_form(const Instruction& instruction, std::size_t operands,
                  std::initializer_list<std::string_view> modifiers) {
  const auto is_known = [&](std::string_view modifier) {
    return ptx::type_named(modifier) || std::ranges::count(modifiers, modifier) > 0;
  };
  if (instruction.operands.size() != operands || !std::ranges::all_of(instruction.modifiers, is_known))
    refuse(instruction);
}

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
  program.shared_start = program.uses_reserved_shared ? 0 : first_shared;
  return decoded;
}

}  // namespace wg::engine::cpu
