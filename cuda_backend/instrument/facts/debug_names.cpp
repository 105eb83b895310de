#include "cuda_backend/instrument/facts/debug_names.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "cuda_backend/debug/sections.h"
#include "cuda_backend/instrument/facts/debug_types.h"
#include "cuda_backend/instrument/facts/written_indices.h"
#include "cuda_backend/plan/symbols.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::instrument {
namespace {

using debug::DebugInfo;

/// The compiler aligns each local array to at most this.
constexpr std::uint64_t kMostLocalPadding = 16;

/// A variable that lives in a function's frame.
struct FrameVariable {
  std::string_view function;
  const debug::Variable* variable = nullptr;
  std::uint64_t offset = 0;
};

void add_frame_variables(std::vector<FrameVariable>& found, std::string_view function, const debug::Scope& scope) {
  for (const debug::Variable& variable : scope.variables) {
    if (!variable.places.empty() && variable.places[0].storage == debug::Storage::Local)
      found.push_back({function, &variable, variable.places[0].offset});
  }
  for (const debug::Scope& inner : scope.scopes) add_frame_variables(found, function, inner);
}

std::uint64_t frame_bytes_of(const ptx::Function& function) {
  for (const ptx::Statement& statement : function.body) {
    const auto* declaration = std::get_if<ptx::Declaration>(&statement);
    if (declaration != nullptr && declaration->variables.front().name.starts_with("__local_depot"))
      return declaration->variables.front().bytes();
  }
  return 0;
}

void name_local_array(Array& array, const DebugInfo& info, const debug::Variable& variable) {
  array.name = variable.name;
  describe_as_variable(array, info, variable.type);
  // Its bytes may include padding.
  if (array.rank == 1 && array.element_bytes != 0)
    array.extents = {info.plain(variable.type).bytes / array.element_bytes};
}

/// The optimiser lays out those that it keeps in the order of their declarations, and only their sizes tell which.
void name_by_size(std::vector<Array*> arrays, const DebugInfo& info, std::span<const FrameVariable> declared) {
  std::ranges::sort(arrays, {}, &Array::base);
  const auto bytes_of = [&](const FrameVariable& each) { return info.plain(each.variable->type).bytes; };
  for (Array* array : arrays) {
    std::uint64_t size = 0;
    for (const FrameVariable& each : declared) {
      if (bytes_of(each) <= array->bytes) size = std::max(size, bytes_of(each));
    }
    const auto fits = [&](const Array* other) { return other->bytes - size < std::min(size, kMostLocalPadding); };
    std::vector<const debug::Variable*> alike;
    for (const FrameVariable& each : declared) {
      if (bytes_of(each) == size) alike.push_back(each.variable);
    }
    if (!fits(array) || std::ranges::count_if(arrays, fits) != std::ssize(alike)) continue;
    name_local_array(*array, info, *alike[std::count_if(arrays.begin(), std::ranges::find(arrays, array), fits)]);
  }
}

void name_local_arrays(KernelPlan& plan, const DebugInfo& info, const ptx::Function& kernel,
                       std::vector<FrameVariable> declared) {
  std::erase_if(declared, [&](const FrameVariable& each) {
    return info.plain(each.variable->type).kind != debug::TypeKind::Array;
  });
  const auto frame = std::ranges::find_if(
      plan.variables, [](const VariablePlan& variable) { return variable.symbol.starts_with("__local_depot"); });
  if (frame == plan.variables.end()) return;
  if (plan.kernel->debug && frame->array->bytes == frame_bytes_of(kernel)) {
    plan.local_arrays.clear();
    for (const FrameVariable& each : declared) {
      if (each.function != kernel.name) continue;
      Array array{.space = Space::Local, .base = each.offset, .bytes = info.plain(each.variable->type).bytes};
      name_local_array(array, info, *each.variable);
      plan.local_arrays.push_back(std::move(array));
    }
    for (VariablePlan& other : plan.variables) {
      if (other.array->space == Space::Local && &other != &*frame) other.array->bytes = 0;  // A twin's marks.
    }
    plan.has_exact_local_arrays = true;
    return;
  }
  std::vector<Array*> parts;
  parts.reserve(plan.local_arrays.size());
  for (Array& array : plan.local_arrays) parts.push_back(&array);
  name_by_size(std::move(parts), info, declared);
  if (plan.local_arrays.size() <= 1) name_by_size({frame->array.get()}, info, declared);
}

/// Its name as the plan has it; empty for all that is dynamic, which is one memory under many names.
std::optional<std::string> shared_name(const KernelPlan& plan, std::string_view symbol) {
  for (const VariablePlan& variable : plan.variables) {
    if (variable.array->space == Space::Shared && debug::stable_symbol(variable.symbol) == debug::stable_symbol(symbol))
      return variable.array->bytes == 0 ? "" : variable.array->name;
  }
  return std::nullopt;
}

void list_carved_by_pointers(KernelPlan& plan, const DebugInfo& info, Expressions& expressions,
                             std::span<const FrameVariable> declared) {
  for (const FrameVariable& each : declared) {
    const debug::Variable& variable = *each.variable;
    if (variable.is_parameter || info.plain(variable.type).kind != debug::TypeKind::Pointer) continue;
    const std::optional<ExpressionId> value = expressions.variable(each.function, each.offset);
    const std::optional<UniformAddress> address = value ? uniform_address(expressions, *value) : std::nullopt;
    const std::optional<std::string> whole = address ? shared_name(plan, address->symbol) : std::nullopt;
    if (!whole) continue;
    CarvePlan carved{};
    carved.variable = *whole;
    carved.start = expressions.formula_of(address->offset);
    carved.array = std::make_unique<Array>(Array{.name = variable.name, .space = Space::Shared});
    describe_as_pointee(*carved.array, info, variable.type);
    carved.array->rank = std::max(carved.array->rank, 1U);
    if (carved.array->element_bytes != 0) plan.carved.push_back(std::move(carved));
  }
}

/// The members of a shared struct that holds arrays.
void list_carved_members(KernelPlan& plan, const DebugInfo& info, const VariablePlan& variable) {
  const debug::Variable* declared = info.variable(variable.symbol);
  if (declared == nullptr || variable.array->space != Space::Shared) return;
  const debug::Type& type = info.plain(declared->type);
  const auto is_array = [&](const debug::Member& member) {
    return info.plain(member.type).kind == debug::TypeKind::Array;
  };
  if (type.kind != debug::TypeKind::Struct || std::ranges::none_of(type.members, is_array)) return;
  for (const debug::Member& member : type.members) {
    if (member.is_bit_field || member.name.empty()) continue;
    CarvePlan& carved = plan.carved.emplace_back();
    carved.variable = variable.array->name;
    carved.start.emplace_back(static_cast<std::int64_t>(member.offset), 0, 0, TermKind::Number);
    carved.array = std::make_unique<Array>(Array{.name = variable.array->name + "." + member.name,
                                                 .space = Space::Shared,
                                                 .bytes = info.plain(member.type).bytes});
    describe_as_variable(*carved.array, info, member.type);
  }
}

void list_indices(KernelPlan& plan, Expressions& expressions) {
  for (IndexPlan& index : find_written_indices(expressions)) {
    index.is_variable = !index.variable.empty();
    if (index.is_variable)
      index.variable = shared_name(plan, index.variable).value_or(variable_name_of(index.variable));
    plan.indices.push_back(std::move(index));
  }
}

}  // namespace

DebugNames::DebugNames(const DebugInfo* info, std::string_view debug_ptx) : info_(info) {
  if (info == nullptr) return;
  code_ = debug::without_sections(debug_ptx);
  try {
    module_ = ptx::parse(code_);
  } catch (const ptx::SyntaxError&) {
    module_.reset();  // Names and types need none of it.
  }
}

void DebugNames::name_parameters(KernelPlan& plan) const {
  const debug::Scope* body = info_ != nullptr ? info_->function(plan.symbol) : nullptr;
  if (body == nullptr) return;
  std::vector<const debug::Variable*> declared;
  for (const debug::Variable& variable : body->variables) {
    if (variable.is_parameter) declared.push_back(&variable);
  }
  if (declared.size() != plan.parameters.size()) return;
  const bool has_mangled_types = signature_of(plan.symbol).parameter_types.has_value();
  for (std::size_t i = 0; i < declared.size(); ++i) {
    Parameter& told = plan.kernel->parameters[i];
    ParameterPlan& parameter = plan.parameters[i];
    const debug::Type& type = info_->plain(declared[i]->type);
    if (!declared[i]->name.empty()) parameter.pointee->name = told.name = declared[i]->name;
    if (!has_mangled_types) told.type = info_->types[declared[i]->type].name;
    if (is_pointer_type(type)) {
      parameter.value_type = ValueType::Bits;
      describe_as_pointee(*parameter.pointee, *info_, declared[i]->type);
    } else if (Array own; parameter.is_scalar) {
      describe_as_variable(own, *info_, declared[i]->type);
      if (own.fields.size() == 1) parameter.value_type = own.fields[0].value_type;
    }
    PointerPlan root;
    root.parameter = static_cast<std::int32_t>(i);
    list_pointers(plan.pointers, root, *info_, declared[i]->type);
  }
}

void name_variables(std::span<VariablePlan> variables, const DebugInfo* info) {
  for (VariablePlan& variable : variables) {
    const bool is_local = variable.array->space == Space::Local;
    if (const debug::Variable* declared = info != nullptr && !is_local ? info->variable(variable.symbol) : nullptr) {
      variable.array->name = declared->name;
      describe_as_variable(*variable.array, *info, declared->type);
    }
  }
}

void DebugNames::name_memory(KernelPlan& plan) const {
  if (info_ == nullptr) return;
  name_variables(plan.variables, info_);
  for (const VariablePlan& variable : plan.variables) list_carved_members(plan, *info_, variable);
  for (const debug::Variable& variable : info_->variables) {
    PointerPlan root;
    root.variable = variable.name;
    list_pointers(plan.pointers, root, *info_, variable.type);
  }
  if (!module_) return;
  const std::string symbol = debug::stable_symbol(plan.symbol);
  const auto kernel = std::ranges::find_if(module_->functions, [&](const ptx::Function& function) {
    return function.is_kernel && debug::stable_symbol(function.name) == symbol;
  });
  if (kernel == module_->functions.end()) return;
  Expressions expressions(*module_, *kernel);
  std::vector<FrameVariable> declared;
  for (const std::string_view function : expressions.functions()) {
    if (const debug::Scope* body = info_->function(function)) add_frame_variables(declared, function, *body);
  }
  name_local_arrays(plan, *info_, *kernel, declared);
  list_carved_by_pointers(plan, *info_, expressions, declared);
  list_indices(plan, expressions);
}

}  // namespace wg::instrument
