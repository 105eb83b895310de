#include "cuda_backend/ptx/shared_places.h"

#include <bit>
#include <functional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "cuda_backend/ptx/classify.h"

namespace wg::ptx {
namespace {

constexpr std::uint32_t kPeriod = SharedPlace::kPeriod;

/// What is known of a register, whenever it is read.
struct Pointer {
  /// Those that it may be worked out from.
  std::set<std::string_view> variables;
  /// Bit r is set if it may be r modulo kPeriod. None is before it has been given a value.
  std::uint32_t residues = 0;

  bool operator==(const Pointer&) const = default;
};

constexpr std::uint32_t kAnyResidue = (1U << kPeriod) - 1;

std::uint32_t residue_bit(std::int64_t number) { return 1U << static_cast<std::uint64_t>(number) % kPeriod; }

template <class Operation>
std::uint32_t combined(std::uint32_t left, std::uint32_t right, Operation operation) {
  std::uint32_t residues = 0;
  for (std::uint32_t as = left; as != 0; as &= as - 1) {
    for (std::uint32_t bs = right; bs != 0; bs &= bs - 1)
      residues |= residue_bit(operation(std::countr_zero(as), std::countr_zero(bs)));
  }
  return residues;
}

class Pointers {
 public:
  Pointers(const Module& module, const Function& function, std::span<const Instruction* const> code) {
    for (const Declaration& declaration : module.declarations) declare(declaration, false);
    for (const Statement& statement : function.body) {
      if (const auto* declaration = std::get_if<Declaration>(&statement)) declare(*declaration, true);
    }
    for (const Instruction* instruction : code) {
      if (sets_register(*instruction)) known_.try_emplace(instruction->operands[0].name);
      if (instruction->result() == nullptr) continue;
      for (const Operand& part : instruction->result()->parts) known_[part.name].residues = kAnyResidue;
    }
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (const Instruction* instruction : code) has_changed = update(*instruction) || has_changed;
    }
  }

  [[nodiscard]] Pointer named(std::string_view name) const {
    const auto found = known_.find(name);
    return found != known_.end() ? found->second : Pointer{.residues = kAnyResidue};
  }

 private:
  static bool sets_register(const Instruction& instruction) {
    return instruction.operands.size() >= 2 && instruction.operands[0].is_written() &&
           instruction.operands[0].kind == Operand::Kind::Name;
  }

  void declare(const Declaration& declaration, bool is_own) {
    for (const Variable& variable : declaration.variables) {
      if (variable.space != StateSpace::Shared) continue;
      // Only places within one variable are compared, so an own one may as well start at 0.
      known_[variable.name] = {{is_own ? variable.name : ""},
                               is_own || variable.alignment >= kPeriod ? residue_bit(0) : kAnyResidue};
    }
  }

  [[nodiscard]] Pointer of(const Operand& operand) const {
    if (operand.kind == Operand::Kind::Name) return named(operand.name);
    const std::optional<std::int64_t> number = operand.number();
    return {named(operand.name).variables, number ? residue_bit(*number) : kAnyResidue};
  }

  [[nodiscard]] std::uint32_t residues_of(const Instruction& instruction) const {
    const std::span<const Operand> inputs = std::span(instruction.operands).subspan(1);
    if (instruction.type().value_or(Type{Type::Kind::Float}).kind == Type::Kind::Float ||
        instruction.has(Modifier::Hi) || instruction.has(Modifier::Sat)) {
      return kAnyResidue;
    }
    const std::uint32_t a = of(inputs[0]).residues;
    if (inputs.size() == 1) return instruction.is(Mnemonic::Mov) ? a : kAnyResidue;
    const std::uint32_t b = of(inputs[1]).residues;
    if (instruction.is(Mnemonic::Add)) return combined(a, b, std::plus());
    if (instruction.is(Mnemonic::Sub)) return combined(a, b, std::minus());
    if (instruction.is(Mnemonic::Mul)) return combined(a, b, std::multiplies());
    if (instruction.is(Mnemonic::Mad) && inputs.size() == 3)
      return combined(combined(a, b, std::multiplies()), of(inputs[2]).residues, std::plus());
    if (const std::optional<std::int64_t> shift = inputs[1].number();
        instruction.is(Mnemonic::Shl) && shift && *shift >= 0)
      return combined(a, residue_bit(1 << std::min<std::int64_t>(*shift, 4)), std::multiplies());
    return kAnyResidue;
  }

  bool update(const Instruction& instruction) {
    if (!sets_register(instruction)) return false;
    Pointer result = named(instruction.operands[0].name);
    result.residues |= residues_of(instruction);
    for (const Operand& input : std::span(instruction.operands).subspan(1)) {
      if (input.kind != Operand::Kind::Address) result.variables.merge(of(input).variables);
    }
    return std::exchange(known_[instruction.operands[0].name], result) != result;
  }

  std::map<std::string_view, Pointer> known_;
};

}  // namespace

std::map<const Instruction*, SharedPlace> find_shared_places(const Module& module, const Function& function) {
  const std::vector<const Instruction*> code = function.instructions();
  std::vector<const Instruction*> accesses;
  for (const Instruction* instruction : code) {
    const bool is_shared = instruction->space() == StateSpace::Shared;
    if (instruction->effect<Call>() != nullptr || unmodelled_traffic(*instruction) != UnmodelledTraffic::None ||
        (instruction->is(Mnemonic::Cvta) && is_shared)) {
      return {};
    }
    if (is_shared && instruction->address() != nullptr) accesses.push_back(instruction);
  }
  if (!function.is_kernel || accesses.empty()) return {};
  const Pointers pointers(module, function, code);
  std::map<const Instruction*, SharedPlace> places;
  std::set<std::string_view> updated;
  for (const Instruction* access : accesses) {
    const Pointer base = pointers.named(access->address()->name);
    if (base.variables.size() != 1) return {};
    const std::optional<std::int64_t> offset = access->address()->constant_offset();
    SharedPlace& place = places[access] = {*base.variables.begin()};
    if (offset && std::has_single_bit(base.residues))
      place.residue = static_cast<std::uint64_t>(std::countr_zero(base.residues) + *offset) % kPeriod;
    if (!is_plain_transfer(*access)) updated.insert(place.variable);
  }
  std::erase_if(places, [&](const auto& entry) { return updated.contains(entry.second.variable); });
  return places;
}

}  // namespace wg::ptx
