// Where the variables and functions of a module lie.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>

#include "cuda_backend/ptx/module.h"

namespace wg::engine::cpu {

/// The next multiple of the variable's alignment.
[[nodiscard]] std::uint64_t aligned_for(const ptx::Variable& variable, std::uint64_t offset);

class Symbols {
 public:
  /// `units` are linked together, and must outlive this. Gives the functions their addresses. Those of a twin keep the
  /// ones that they have in its `original`, since memory may hold pointers to them.
  explicit Symbols(std::span<const ptx::Module> units, const Symbols* original = nullptr);

  [[nodiscard]] std::span<const ptx::Module> units() const { return units_; }

  /// The one definition that a name of a module's variable stands for in every unit.
  [[nodiscard]] const ptx::Variable& definition_of(const ptx::Variable& variable) const;

  /// For a global variable, or a constant one by its offset from `constant_base`.
  void place(const ptx::Variable& variable, std::uint64_t address) { variables_[&variable] = address; }

  /// Of a global or constant variable, or of a function. Both throw NotSupported if no unit defines it.
  [[nodiscard]] std::uint64_t address_of(const ptx::Variable& variable, bool generic) const;
  [[nodiscard]] std::uint64_t address_of(std::size_t unit, std::string_view name, bool generic) const;

  /// The generic address of constant memory.
  std::uint64_t constant_base = 0;
  std::uint64_t constant_bytes = 0;

 private:
  std::span<const ptx::Module> units_;
  std::map<std::string_view, const ptx::Variable*> linkable_;
  std::map<const ptx::Variable*, std::uint64_t> variables_;
  /// By unit and name. Linkable ones are under the number of units.
  std::map<std::pair<std::size_t, std::string_view>, std::uint64_t> functions_;
};

}  // namespace wg::engine::cpu
