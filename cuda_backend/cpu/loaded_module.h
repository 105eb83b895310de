// A module's variables in memory, and its kernels decoded.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "cuda_backend/cpu/decode/decoder.h"
#include "cuda_backend/cpu/engine.h"

namespace wg::engine::cpu {

class LoadedModule {
 public:
  /// Both must outlive this. Throws std::runtime_error.
  LoadedModule(const ModulePlan& plan, DeviceMemory& memory);

  /// Gives the variables their first values again, but for managed ones.
  void reset_variables() const;

  [[nodiscard]] std::optional<VariablePlace> find_variable(std::string_view symbol) const;
  [[nodiscard]] const Region& constants() const { return constants_; }

  /// Decoded when it is first asked for.
  [[nodiscard]] const Decoded& kernel(const KernelPlan& kernel);

 private:
  struct PlacedVariable {
    const ptx::Variable* variable = nullptr;
    std::size_t unit = 0;
    std::byte* data = nullptr;
  };

  void place_variables(DeviceMemory& memory);
  /// The variable is all zeros.
  void initialise(const PlacedVariable& placed) const;

  const ModulePlan* plan_;
  std::vector<ptx::Module> units_;
  Symbols symbols_;
  std::vector<PlacedVariable> variables_;
  Region constants_;
  std::map<const KernelPlan*, Decoded> kernels_;
};

}  // namespace wg::engine::cpu
