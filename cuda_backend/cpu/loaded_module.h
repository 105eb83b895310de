// A module's variables in memory, and its kernels decoded.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "cuda_backend/cpu/decode/decoder.h"
#include "cuda_backend/cpu/engine.h"

namespace wg::engine::cpu {

class LoadedModule {
 public:
  /// Both must outlive this. Throws std::runtime_error.
  LoadedModule(const ModulePlan& plan, DeviceMemory& memory) : LoadedModule(plan, memory, nullptr) {}

  /// Loaded when it is first asked for. It shares the variables that this has, and has this module's constants as they
  /// are now. Throws std::runtime_error.
  [[nodiscard]] LoadedModule& twin(const ModulePlan& plan);

  /// Gives the variables their first values again, but for managed ones.
  void reset_variables() const;

  [[nodiscard]] std::optional<VariablePlace> find_variable(std::string_view symbol) const;
  [[nodiscard]] std::uint64_t address_of_kernel(std::string_view symbol) const;
  [[nodiscard]] const ModulePlan& plan() const { return *plan_; }
  [[nodiscard]] const Region& constants() const { return constants_; }

  /// Decoded when it is first asked for.
  [[nodiscard]] const Decoded& kernel(const KernelPlan& kernel);

 private:
  struct PlacedVariable {
    const ptx::Variable* variable = nullptr;
    std::size_t unit = 0;
    std::byte* data = nullptr;
  };

  LoadedModule(const ModulePlan& plan, DeviceMemory& memory, const LoadedModule* original);

  void place_variables();
  /// For a twin: the address that the variable has in the original, as Symbols::place() takes it.
  [[nodiscard]] std::optional<std::uint64_t> original_address(std::size_t unit, const ptx::Variable& variable) const;
  /// The variable is all zeros.
  void initialise(const PlacedVariable& placed) const;

  const ModulePlan* plan_;
  DeviceMemory* memory_;
  /// Null unless this is a twin.
  const LoadedModule* original_;
  std::vector<ptx::Module> units_;
  Symbols symbols_;
  std::vector<PlacedVariable> variables_;
  std::map<const ModulePlan*, std::unique_ptr<LoadedModule>> twins_;
  Region constants_;
  std::map<const KernelPlan*, Decoded> kernels_;
};

}  // namespace wg::engine::cpu
