#include "cuda_backend/cpu/loaded_module.h"

#include <algorithm>
#include <cstring>

#include "cuda_backend/cpu/decode/literals.h"
#include "cuda_backend/ptx/parser.h"

namespace wg::engine::cpu {
namespace {

std::vector<ptx::Module> parse_units(const ModulePlan& plan) {
  std::vector<ptx::Module> units;
  units.reserve(plan.units.size());
  for (const UnitPlan& unit : plan.units) units.push_back(ptx::parse(unit.ptx));
  return units;
}

}  // namespace

LoadedModule::LoadedModule(const ModulePlan& plan, DeviceMemory& memory, const LoadedModule* original)
    : plan_(&plan),
      memory_(&memory),
      original_(original),
      units_(parse_units(plan)),
      symbols_(units_, original != nullptr ? &original->symbols_ : nullptr) {
  place_variables();
  for (const PlacedVariable& placed : variables_) initialise(placed);
}

LoadedModule& LoadedModule::twin(const ModulePlan& plan) {
  std::unique_ptr<LoadedModule>& twin = twins_[&plan];
  // NOLINTNEXTLINE(modernize-make-unique): the constructor is private.
  if (!twin) twin.reset(new LoadedModule(plan, *memory_, this));
  std::copy_n(constants_.data, constants_.bytes, twin->constants_.data);
  return *twin;
}

std::optional<std::uint64_t> LoadedModule::original_address(std::size_t unit, const ptx::Variable& variable) const {
  if (original_ == nullptr) return std::nullopt;
  for (const PlacedVariable& placed : original_->variables_) {
    const ptx::Variable& other = *placed.variable;
    if (other.name == variable.name && (placed.unit == unit || (other.is_linkable && variable.is_linkable)) &&
        other.space == variable.space && other.bytes() == variable.bytes())
      return original_->symbols_.address_of(other, false);
  }
  return std::nullopt;
}

void LoadedModule::place_variables() {
  // A twin's constants start with a copy of the original's.
  if (original_ != nullptr) symbols_.constant_bytes = original_->symbols_.constant_bytes;
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    const std::vector<VariablePlan>& described = plan_->units[unit].variables;
    for (const ptx::Declaration& declaration : units_[unit].declarations) {
      for (const ptx::Variable& variable : declaration.variables) {
        if (variable.is_extern || variable.bytes() == 0 || &symbols_.definition_of(variable) != &variable) continue;
        if (const std::optional<std::uint64_t> shared = original_address(unit, variable)) {
          symbols_.place(variable, *shared);
        } else if (variable.space == ptx::StateSpace::Constant) {
          const std::uint64_t offset = aligned_for(variable, symbols_.constant_bytes);
          symbols_.constant_bytes = offset + variable.bytes();
          symbols_.place(variable, offset);
          variables_.push_back({&variable, unit});
        } else if (variable.space == ptx::StateSpace::Global) {
          const Region& region =
              original_ != nullptr
                  ? memory_->require_aside(variable.bytes(), MemoryKind::Variable)
                  : memory_->require(variable.bytes(), variable.is_managed ? MemoryKind::Managed : MemoryKind::Variable,
                                     std::ranges::find(described, variable.name, &VariablePlan::symbol)->array.get());
          symbols_.place(variable, region.base);
          variables_.push_back({&variable, unit, region.data});
        }
      }
    }
  }
  if (symbols_.constant_bytes == 0) return;
  constants_ = original_ != nullptr ? memory_->require_aside(symbols_.constant_bytes, MemoryKind::Constants)
                                    : memory_->require(symbols_.constant_bytes, MemoryKind::Constants, nullptr);
  symbols_.constant_base = constants_.base;
  for (PlacedVariable& placed : variables_) {
    if (placed.data == nullptr) placed.data = constants_.data + symbols_.address_of(*placed.variable, false);
  }
}

void LoadedModule::reset_variables() const {
  for (const PlacedVariable& placed : variables_) {
    if (placed.variable->is_managed) continue;
    std::memset(placed.data, 0, placed.variable->bytes());
    initialise(placed);
  }
}

void LoadedModule::initialise(const PlacedVariable& placed) const {
  const ptx::Variable& variable = *placed.variable;
  const AddressOf address_of = [&](std::string_view name, bool generic) {
    try {
      return symbols_.address_of(placed.unit, name, generic);
    } catch (const NotSupported&) {
      return kCodeWindow + kWindowBytes - 1;  // A function of the system's, as in the table of an abstract class.
    }
  };
  std::string_view rest = variable.initializer;
  for (std::uint64_t offset = 0; offset < variable.bytes(); offset += variable.type.bytes) {
    rest.remove_prefix(std::min(rest.find_first_not_of("{}, \t\r\n"), rest.size()));
    if (rest.empty()) break;
    const std::string_view element = rest.substr(0, rest.find_first_of(",}"));
    const std::uint64_t bits = evaluate(element, variable.type, address_of);
    std::memcpy(placed.data + offset, &bits, std::min<std::size_t>(variable.type.bytes, sizeof bits));
    rest.remove_prefix(element.size());
  }
}

std::optional<VariablePlace> LoadedModule::find_variable(std::string_view symbol) const {
  const auto found =
      std::ranges::find(variables_, symbol, [](const PlacedVariable& placed) { return placed.variable->name; });
  if (found == variables_.end()) return original_ != nullptr ? original_->find_variable(symbol) : std::nullopt;
  return VariablePlace{symbols_.address_of(*found->variable, true), found->variable->bytes()};
}

std::uint64_t LoadedModule::address_of_kernel(std::string_view symbol) const {
  const auto unit =
      std::ranges::find_if(units_, [&](const ptx::Module& each) { return each.function(symbol) != nullptr; });
  return unit == units_.end() ? 0 : symbols_.address_of(unit - units_.begin(), symbol, true);
}

const Decoded& LoadedModule::kernel(const KernelPlan& kernel) {
  if (const auto known = kernels_.find(&kernel); known != kernels_.end()) return known->second;
  const auto file_index = [this](std::string_view path) {
    for (const UnitPlan& unit : plan_->units) {
      if (const auto found = std::ranges::find(unit.files, path, &FilePlan::path); found != unit.files.end())
        return found->file;
    }
    return -1;
  };
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    const ptx::Function* function = units_[unit].function(kernel.symbol);
    if (function == nullptr) continue;
    return kernels_[&kernel] = decode(ptx::collect_kernel(units_, unit, *function, file_index), symbols_);
  }
  throw std::runtime_error("the plan has no code for " + kernel.symbol);
}

}  // namespace wg::engine::cpu
