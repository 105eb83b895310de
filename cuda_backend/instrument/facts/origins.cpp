#include "cuda_backend/instrument/facts/origins.h"

#include <map>
#include <set>

#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/scope.h"

namespace wg::instrument {
namespace {

using ptx::Instruction;
using ptx::Operand;
using ptx::Variable;

/// What a register holds, at any time.
struct Value {
  enum class Kind {
    Unset,
    Number,   ///< Nothing that we follow went into it. It may be a pointer that was loaded.
    Pointer,  ///< Into `array`.
    Mixed,
  };

  Kind kind = Kind::Unset;
  const Variable* array = nullptr;  ///< A variable, or a parameter that points to one.
  /// In the variable that holds all of a function's local arrays: where this one starts.
  std::optional<std::int64_t> start;

  bool operator==(const Value&) const = default;
};

constexpr Value kNumber{Value::Kind::Number};
constexpr Value kMixed{Value::Kind::Mixed};

Value either(const Value& a, const Value& b) {
  if (a.kind == Value::Kind::Unset) return b;
  return b.kind == Value::Kind::Unset || a == b ? a : kMixed;
}

Value sum(const Value& a, const Value& b) {
  if (a.kind == Value::Kind::Unset || b.kind == Value::Kind::Unset) return {};
  return b == kNumber ? a : a == kNumber ? b : kMixed;
}

/// The result of an operation that is no pointer arithmetic.
Value scrambled(const Value& value) { return value.kind == Value::Kind::Pointer ? kMixed : value; }

class Pointers {
 public:
  Pointers(const ptx::Module& unit, const ptx::Function& function, std::set<const Variable*> pointer_parameters)
      : pointer_parameters_(std::move(pointer_parameters)) {
    ptx::Scope scope(unit, function);
    for (const ptx::Statement& statement : function.body) {
      scope.enter(statement);
      if (const auto* instruction = std::get_if<Instruction>(&statement)) {
        instructions_.push_back(instruction);
        for (const Operand& operand : instruction->operands) resolve(operand, scope);
      }
    }
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (const Instruction* instruction : instructions_) {
        if (const Operand* result = instruction->result())
          has_changed = assign(*result, result_of(*instruction)) || has_changed;
      }
    }
  }

  [[nodiscard]] Value value_of(const Operand& operand) const {
    Value parts = kNumber;
    for (const Operand& part : operand.parts) parts = sum(parts, scrambled(value_of(part)));
    const Variable* variable = declared_.at(&operand);
    if (variable == nullptr) return parts;
    if (ptx::event_space(variable->space) != Space::None) return {Value::Kind::Pointer, variable};
    if (variable->space != ptx::StateSpace::Register) return kNumber;
    const auto known = registers_.find({variable, operand.name});
    return known == registers_.end() ? Value{} : known->second;
  }

  /// Where the local array that `pointer` leads into ends, padding included.
  [[nodiscard]] std::int64_t end_of(const Value& pointer) const {
    auto end = static_cast<std::int64_t>(pointer.array->bytes());
    for (const auto& [name, other] : registers_) {
      if (pointer.start && other.array == pointer.array && other.start > pointer.start)
        end = std::min(end, *other.start);
    }
    return end;
  }

 private:
  void resolve(const Operand& operand, const ptx::Scope& scope) {
    declared_[&operand] = operand.name.empty() ? nullptr : scope.find(operand.name);
    for (const Operand& part : operand.parts) resolve(part, scope);
  }

  /// Returns whether anything was learnt.
  bool assign(const Operand& target, const Value& value) {
    bool has_changed = false;
    for (const Operand& part : target.parts) has_changed = assign(part, scrambled(value)) || has_changed;
    const Variable* variable = declared_.at(&target);
    if (target.kind != Operand::Kind::Name || variable == nullptr || variable->space != ptx::StateSpace::Register)
      return has_changed;
    // A predicate only chooses between values.
    const Value given = variable->type.kind == ptx::Type::Kind::Predicate ? kNumber : value;
    Value& held = registers_[{variable, target.name}];
    return std::exchange(held, either(held, given)) != held;
  }

  [[nodiscard]] Value result_of(const Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    const auto at = [&](std::size_t index) { return index < operands.size() ? value_of(operands[index]) : kNumber; };
    if (const Operand* address = instruction.address()) {
      const Variable* parameter = declared_.at(address);
      const bool is_pointer = pointer_parameters_.contains(parameter) && instruction.type() == parameter->type;
      return is_pointer ? Value{Value::Kind::Pointer, parameter} : kNumber;
    }
    if (instruction.is_one_of({Mnemonic::Mov, Mnemonic::Cvta, Mnemonic::Cvt, Mnemonic::Mapa})) return at(1);
    if (instruction.is(Mnemonic::Selp)) return either(at(1), at(2));
    if (instruction.is(Mnemonic::Sub)) return sum(at(1), scrambled(at(2)));
    if (instruction.is(Mnemonic::Mad)) return sum(at(3), scrambled(sum(at(1), at(2))));
    if (instruction.is(Mnemonic::Add) && operands.size() == 3) {
      Value result = sum(at(1), at(2));
      // This is how the compiler takes the address of each local array.
      const std::optional<std::int64_t> start = operands[2].number();
      if (result.array != nullptr && (operands[1].name == "%SP" || operands[1].name == "%SPL") && start)
        result.start = start;
      return result;
    }
    Value result = kNumber;
    for (std::size_t i = 1; i < operands.size(); ++i) result = sum(result, scrambled(at(i)));
    return result;
  }

  std::set<const Variable*> pointer_parameters_;
  std::vector<const Instruction*> instructions_;
  std::map<const Operand*, const Variable*> declared_;
  std::map<std::pair<const Variable*, std::string_view>, Value> registers_;
};

void list_local_array(KernelPlan& plan, const OriginPlan& origin, ptx::SourcePosition near, const SourceNames& names) {
  if (std::ranges::count(plan.local_arrays, origin.offset, &Array::base) > 0) return;
  Array array{.name = "a local array", .space = Space::Local, .base = origin.offset, .bytes = origin.bytes};
  if (const auto only = names.local_array(near.file, near.line, origin.bytes)) {
    array.name = only->first;
    only->second.describe(array);
  }
  plan.local_arrays.push_back(std::move(array));
}

}  // namespace

void find_origins(KernelPlan& plan, const ptx::KernelCode& code, std::span<const ptx::Module> units,
                  const SourceNames& names) {
  plan.origins.resize(code.sites.size());
  for (const ptx::Instance& instance : code.instances) {
    const ptx::Function& function = *instance.function;
    std::set<const Variable*> pointer_parameters;
    for (std::size_t i = 0; function.is_kernel && i < plan.parameters.size(); ++i) {
      if (plan.parameters[i].is_scalar && plan.parameters[i].value_type == ValueType::Bits)
        pointer_parameters.insert(&function.parameters[i]);
    }
    const Pointers pointers(units[instance.unit], function, pointer_parameters);
    for (const auto& [index, address] : ptx::access_addresses(instance, code.sites)) {
      const Value pointer = pointers.value_of(*address);
      if (pointer.kind != Value::Kind::Pointer) continue;
      OriginPlan& origin = plan.origins[index];
      const Variable& array = *pointer.array;
      const Space space = ptx::event_space(array.space);
      if (pointer_parameters.contains(&array)) {
        origin.parameter = static_cast<std::int32_t>(&array - function.parameters.data());
        origin.space = Space::Global;
      } else if (array.bytes() > 0 || space == Space::Shared) {
        origin.symbol = array.name;
        origin.space = space;
        origin.offset = pointer.start.value_or(0);
        origin.bytes = pointers.end_of(pointer) - origin.offset;
        if (pointer.start && function.is_kernel) list_local_array(plan, origin, instance.position, names);
      }
    }
  }
}

}  // namespace wg::instrument
