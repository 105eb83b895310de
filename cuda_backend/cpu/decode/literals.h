// Reads the constant expressions of operands and initialisers.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string_view>

#include "cuda_backend/ptx/module.h"

namespace wg::engine::cpu {

/// The message names what the CPU engine lacks, such as "the register %pm0".
struct NotSupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The address of a variable or function: in its own space, or else a generic one. Throws NotSupported.
using AddressOf = std::function<std::uint64_t(std::string_view name, bool generic)>;

/// The bits of a value of `type`. Understands floats, and sums of integers and addresses. Throws NotSupported.
[[nodiscard]] std::uint64_t evaluate(std::string_view text, ptx::Type type, const AddressOf& address_of);

}  // namespace wg::engine::cpu
