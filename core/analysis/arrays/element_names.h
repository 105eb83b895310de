// Names the elements of arrays as the source would.
#pragma once

#include <cstdint>
#include <string>

#include "core/trace/events.h"

namespace wg {

/// "in[103]", "pad[4][8]" or "v[1][2][3]", also for an address that is out of bounds. `bytes` is the width of an
/// access, which may name a member, as in "dots[32].down"; 0 stands for the whole cell.
[[nodiscard]] std::string element_text(const Array& array, std::uint64_t address, std::uint32_t bytes = 0);

/// "5 × 7" or "10": its cells from element 0 on, the outermost count first.
[[nodiscard]] std::string extents_text(const Array& array);

/// With only the subscripts that its declaration has: a matrix behind a plain pointer is a vector again, unless
/// its rows are padded.
[[nodiscard]] Array as_declared(Array array);

/// element_text() of that, as findings have it. Where the lengths of several subscripts are not known, it counts
/// through all: "element 56 of pad".
[[nodiscard]] std::string declared_element_text(const Array& array, std::uint64_t address, std::uint32_t bytes = 0);

/// A variable that has no subscript, such as `__shared__ int count`.
[[nodiscard]] bool is_single(const Array& array);

}  // namespace wg
