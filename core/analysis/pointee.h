// What a pointer of the program's points into.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/trace/events.h"

namespace wg {

struct Pointee {
  std::size_t array = 0;
  /// In the terms of Array.base. It may lie a little outside the array, as that of a thread past the end does.
  std::uint64_t address = 0;
};

/// `bits` are a generic address. Empty for a null pointer, and for one that is near no array.
[[nodiscard]] std::optional<Pointee> pointee_of(std::span<const Array> arrays, std::uint64_t bits);

}  // namespace wg
