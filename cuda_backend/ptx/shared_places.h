// Which shared variable each access of a kernel reaches, and where within 16 bytes, as far as its code tells.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

struct SharedPlace {
  /// The size of the largest vector, so that a component has the same place in every element.
  static constexpr std::uint32_t kPeriod = 16;

  /// Empty for the module's variables, which may all be one.
  std::string_view variable;
  /// The address modulo kPeriod, if it is always the same.
  std::optional<std::uint32_t> residue;
};

/// A load or store with nothing but its address and its value.
[[nodiscard]] inline bool is_plain_transfer(const Instruction& instruction) {
  const LaneAccess* access = instruction.access();
  return access != nullptr && access->kind != LaneAccess::Kind::Update && instruction.operands.size() == 2;
}

/// Of each load and store. Empty if the function could reach shared memory in any other way.
[[nodiscard]] std::map<const Instruction*, SharedPlace> find_shared_places(const Module& module,
                                                                           const Function& function);

}  // namespace wg::ptx
