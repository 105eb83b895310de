// Turns traced addresses back into the arrays and elements that the source speaks of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/trace/events.h"

namespace wg {

/// Whether other arrays are carved from this one, and so stand for it.
[[nodiscard]] bool has_parts(std::span<const Array> arrays, std::size_t index);

/// The elements from one row to the next; 0 for a vector.
[[nodiscard]] std::uint64_t row_elements_of(const Array& array);

/// The index of the array that holds `address`: a part, rather than what it is carved from.
[[nodiscard]] std::optional<std::size_t> array_at(std::span<const Array> arrays, Space space, std::uint64_t address);

/// The address of one active lane of an access or shuffle.
[[nodiscard]] std::uint64_t address_of(const WarpTrace& warp, const TraceEvent& event, std::uint32_t lane);

/// The array that the first active lane of an access reaches, skipping lanes that reach none. A suppressed lane
/// may point into a neighbour, so those count only if there are no others.
[[nodiscard]] std::optional<std::size_t> array_of(std::span<const Array> arrays, const WarpTrace& warp,
                                                  const TraceEvent& event);

}  // namespace wg
