#include "cuda_backend/ptx/kernel_code.h"

#include <set>
#include <utility>

#include "cuda_backend/ptx/classify.h"
#include "cuda_backend/ptx/scope.h"

namespace wg::ptx {
namespace {

/// That of the variables which Warpglass adds, such as the one for a twin's marks.
constexpr std::string_view kOwnPrefix = "__wg_";

/// The names that a unit uses other than by calling them, so that a pointer may lead there.
std::set<std::string_view> names_used_as_values(const Module& module) {
  std::set<std::string_view> names;
  for (const Declaration& declaration : module.declarations) {
    for (const Variable& variable : declaration.variables) {
      names.insert(variable.initializer_names.begin(), variable.initializer_names.end());
    }
  }
  for (const Function& function : module.functions) {
    for (const Instruction* instruction : function.instructions()) {
      if (instruction->effect<Call>() != nullptr) continue;
      for (const Operand& operand : instruction->operands) names.insert(operand.name);
    }
  }
  return names;
}

bool fits(const Operand* passed, const std::vector<Variable>& declared, const Scope& scope) {
  if (passed == nullptr) return declared.empty();
  return std::ranges::equal(passed->parts, declared, [&](const Operand& operand, const Variable& formal) {
    const Variable* actual = scope.find(operand.name);
    return actual != nullptr && actual->bytes() == formal.bytes() && actual->is_array == formal.is_array &&
           actual->alignment == formal.alignment;
  });
}

class Collector {
 public:
  Collector(std::span<const Module> units, const FileIndex& file_index) : units_(units) {
    for (const Module& module : units) {
      auto& files = files_.emplace_back();
      for (const auto& [number, path] : module.files) files[number] = file_index(path);
    }
  }

  KernelCode collect(std::size_t unit, const Function& kernel) && {
    instance_of(unit, kernel, {});
    return std::move(code_);
  }

 private:
  /// The innermost place in the chain of inlined calls that is in the user's files.
  [[nodiscard]] std::optional<SourcePosition> user_position(std::size_t unit, std::optional<std::size_t> index) const {
    while (index) {
      const Location& location = units_[unit].locations[*index];
      const auto file = files_[unit].find(location.file);
      if (file != files_[unit].end() && file->second >= 0)
        return SourcePosition{file->second, location.line, location.column};
      index = location.inlined_at;
    }
    return std::nullopt;
  }

  std::size_t instance_of(std::size_t unit, const Function& function, SourcePosition caller) {
    const SourcePosition position = user_position(unit, function.location).value_or(caller);
    const auto [entry, is_new] = known_.try_emplace({&function, position}, code_.instances.size());
    const std::size_t index = entry->second;
    if (!is_new) {
      code_.recurses = code_.recurses || open_.contains(index);
      return index;
    }
    code_.instances.push_back({.unit = unit, .function = &function, .position = position});
    open_.insert(index);
    std::map<const Instruction*, Step> steps = walk(unit, function, position);
    code_.instances[index].steps = std::move(steps);
    open_.erase(index);
    return index;
  }

  std::map<const Instruction*, Step> walk(std::size_t unit, const Function& function, SourcePosition start) {
    std::map<const Instruction*, Step> steps;
    Scope scope(units_[unit], function);
    SourcePosition position = start;
    for (const Statement& statement : function.body) {
      scope.enter(statement);
      const auto* instruction = std::get_if<Instruction>(&statement);
      if (instruction == nullptr) continue;
      // Line 0 marks code merged from several lines; it stays with the line before it.
      if (const auto here = user_position(unit, instruction->location); here && here->line != 0) position = *here;
      Step step{.instruction = instruction, .position = position};
      for (Site& site : sites_of(*instruction, function)) {
        site.file = position.file;
        site.line = position.line;
        site.column = position.column;
        if (step.site_count++ == 0) step.site = static_cast<std::uint32_t>(code_.sites.size());
        code_.sites.push_back(std::move(site));
      }
      if (const auto* call = instruction->effect<Call>(); call != nullptr && !step.site) {
        step.callees = call->is_indirect ? pointer_targets(unit, *instruction, scope, position)
                                         : named_target(unit, call->target, position);
      }
      steps.emplace(instruction, std::move(step));
    }
    return steps;
  }

  std::vector<std::size_t> named_target(std::size_t unit, std::string_view name, SourcePosition caller) {
    const Function* own = units_[unit].function(name);
    if (own != nullptr && !own->is_linkable) return {instance_of(unit, *own, caller)};
    // The linker keeps one of several weak definitions, so every caller must get the same one here too.
    for (std::size_t other = 0; other < units_.size(); ++other) {
      const Function* function = units_[other].function(name);
      if (function != nullptr && function->is_linkable) return {instance_of(other, *function, caller)};
    }
    return {};
  }

  std::vector<std::size_t> pointer_targets(std::size_t unit, const Instruction& instruction, const Scope& scope,
                                           SourcePosition caller) {
    const Call& call = *instruction.effect<Call>();
    const std::set<std::string_view> taken = names_used_as_values(units_[unit]);
    std::vector<std::size_t> targets;
    for (const Function& function : units_[unit].functions) {
      if (!function.is_kernel && taken.contains(function.name) &&
          fits(instruction.operand(call.results), function.results, scope) &&
          fits(instruction.operand(call.arguments), function.parameters, scope)) {
        targets.push_back(instance_of(unit, function, caller));
      }
    }
    return targets;
  }

  std::span<const Module> units_;
  std::vector<std::map<std::uint32_t, std::int32_t>> files_;
  KernelCode code_;
  std::map<std::pair<const Function*, SourcePosition>, std::size_t> known_;
  std::set<std::size_t> open_;
};

}  // namespace

KernelCode collect_kernel(std::span<const Module> units, std::size_t unit, const Function& kernel,
                          const FileIndex& file_index) {
  return Collector(units, file_index).collect(unit, kernel);
}

std::vector<SiteAddress> access_addresses(const Instance& instance, std::span<const Site> sites) {
  std::vector<SiteAddress> found;
  for (const auto& [instruction, step] : instance.steps) {
    for (std::uint32_t nth = 0; nth < step.site_count; ++nth) {
      if (const SiteKind kind = sites[*step.site + nth].kind; is_access(kind) || kind == SiteKind::BulkCopy)
        found.push_back({*step.site + nth, &site_address(*instruction, nth)});
    }
  }
  return found;
}

std::set<std::string_view> operand_names(const Instance& instance) {
  std::set<std::string_view> names;
  for (const auto& [instruction, step] : instance.steps) {
    for (const Operand& operand : instruction->operands) names.insert(operand.name);
  }
  return names;
}

std::vector<UsedVariable> used_variables(const KernelCode& code, std::span<const Module> units) {
  std::vector<UsedVariable> used;
  for (const Instance& instance : code.instances) {
    const std::set<std::string_view> names = operand_names(instance);
    const auto add = [&](const Declaration& declaration) {
      for (const Variable& variable : declaration.variables) {
        const bool counts = variable.space == StateSpace::Shared || variable.space == StateSpace::Constant ||
                            (variable.space == StateSpace::Local && instance.function->is_kernel &&
                             !variable.name.starts_with(kOwnPrefix));
        if (counts && names.contains(variable.name) &&
            std::ranges::count(used, &variable, &UsedVariable::variable) == 0)
          used.push_back({&variable, instance.unit, instance.position});
      }
    };
    std::ranges::for_each(units[instance.unit].declarations, add);
    for (const Statement& statement : instance.function->body) {
      if (const auto* declaration = std::get_if<Declaration>(&statement)) add(*declaration);
    }
  }
  return used;
}

}  // namespace wg::ptx
