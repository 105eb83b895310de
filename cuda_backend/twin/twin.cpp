#include "cuda_backend/twin/twin.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "cuda_backend/debug/sections.h"
#include "cuda_backend/ptx/parser.h"
#include "cuda_backend/twin/extract.h"
#include "cuda_backend/twin/marker.h"

namespace wg::twin {
namespace {

struct KernelIn {
  std::size_t unit = 0;
  const ptx::Function* function = nullptr;
};

KernelIn find_kernel(std::span<const ptx::Module> ordinary, std::span<const ptx::Module> units,
                     std::string_view symbol) {
  const std::string stable = debug::stable_symbol(symbol);
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (ordinary[unit].function(symbol) == nullptr) continue;
    for (const ptx::Function& function : units[unit].functions) {
      if (function.is_kernel && debug::stable_symbol(function.name) == stable) return {unit, &function};
    }
  }
  throw std::runtime_error("the compile with -G has no such kernel");
}

void require_variables(const instrument::CompiledUnit& unit, const ptx::Function& kernel) {
  const debug::Scope* scope = unit.debug ? unit.debug->function(kernel.name) : nullptr;
  if (scope == nullptr) throw std::runtime_error("the compiler gave no debug information on it");
  for (const debug::Variable& parameter : scope->variables) {
    const bool is_unmoved = !parameter.places.empty() && parameter.places.front().storage == debug::Storage::Parameter;
    if (is_unmoved && unit.debug->plain(parameter.type).kind == debug::TypeKind::Pointer)
      throw std::runtime_error("this version of nvcc does not keep every variable");
  }
}

/// By unit and symbol.
using FunctionMarks = std::map<std::pair<std::size_t, std::string_view>, std::vector<Mark>>;

void number_marks(TwinCode& code, const FunctionMarks& marks, std::size_t kernel_unit, std::string_view kernel,
                  const ptx::FileIndex& file_index) {
  std::vector<ptx::Module> units;
  units.reserve(code.ptx.size());
  for (const std::string& text : code.ptx) units.push_back(ptx::parse(text));
  const ptx::KernelCode sites =
      ptx::collect_kernel(units, kernel_unit, *units[kernel_unit].function(kernel), file_index);
  for (const ptx::Instance& instance : sites.instances) {
    std::size_t next = 0;
    for (const auto& [instruction, step] : instance.steps) {
      if (instruction->address() == nullptr || instruction->address()->name != instrument::kMarkSymbol) continue;
      const Mark& mark = marks.at({instance.unit, instance.function->name}).at(next++);
      code.twin.marks.emplace_back(*step.site, mark.subject(), mark.kind());
    }
  }
  std::ranges::sort(code.twin.marks, {}, &Mark::site);
}

}  // namespace

TwinCode write_twin(const instrument::ModuleInput& input, std::string_view kernel) {
  std::vector<ptx::Module> ordinary;
  std::vector<std::string_view> texts;
  std::vector<ptx::Module> units;
  for (const instrument::CompiledUnit& unit : input.units) {
    ordinary.push_back(ptx::parse(debug::without_sections(unit.ptx)));
    // A unit with no device code has nothing to describe.
    units.push_back(ptx::parse(texts.emplace_back(debug::without_sections(unit.debug ? unit.debug_ptx : unit.ptx))));
  }
  const KernelIn found = find_kernel(ordinary, units, kernel);
  require_variables(input.units[found.unit], *found.function);
  const Symbols needed = needed_functions(units, *found.function);

  TwinCode code;
  FunctionMarks marks;
  const debug::DebugInfo none;
  for (std::size_t index = 0; index < units.size(); ++index) {
    const instrument::CompiledUnit& compiled = input.units[index];
    const UnitToMark unit{units[index], compiled.debug ? *compiled.debug : none,
                          UnitSources(units[index], input.files, input.file_index),
                          !instrument::is_debug_build(compiled.ptx)};
    const std::string text = with_only(needed, texts[index], units[index], [&](const ptx::Function& function) {
      if (function.is_kernel && &function != found.function) return std::string();
      MarkedFunction marked = mark_function(function, unit, code.twin);
      marks[{index, function.is_kernel ? kernel : function.name}] = std::move(marked.marks);
      return std::move(marked.text);
    });
    instrument::Renames renames = matched_variables(units[index], ordinary[index]);
    renames[found.function->name] = kernel;
    code.ptx.push_back(instrument::renamed(text, renames));
  }
  number_marks(code, marks, found.unit, kernel, input.file_index);
  return code;
}

void add_twin(ModulePlan& plan, Twin twin) {
  KernelPlan& kernel = plan.kernels.at(0);
  for (const Mark& mark : twin.marks) kernel.origins.at(mark.site()) = {};
  kernel.twin = std::make_unique<Twin>(std::move(twin));
}

}  // namespace wg::twin
