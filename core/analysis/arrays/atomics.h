// What an atomic leaves in memory. A trace has only what the lane passed in and got back.
#pragma once

#include <cstdint>
#include <optional>

#include "core/trace/events.h"

namespace wg {

/// For a scalar of 4 or 8 bytes that held `old`. Empty for an operation that the trace says too little about.
[[nodiscard]] std::optional<std::uint64_t> atomic_result(const Site& site, std::uint64_t old, std::uint64_t operand);

/// A reduction is an atomic whose result is never fetched.
[[nodiscard]] bool returns_old_value(const Site& site);

}  // namespace wg
