// How a lane's values lie in a trace record. The instrumented code writes them so, and the engine reads them so.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/trace/events.h"
#include "core/trace/site_traits.h"

namespace wg {

/// Where the value that a site gives back starts. What it was given starts at 0.
[[nodiscard]] inline std::uint32_t traced_result_offset(const Site& site) {
  return traits_of(site).exchanges_values ? std::max(site.bytes, 4U) : 0;
}

/// A power of two, or 0 for a site without values.
[[nodiscard]] inline std::uint32_t traced_value_bytes(const Site& site) {
  if (site.operand_words != 0) return std::bit_ceil(site.operand_words * 4U);
  return site.bytes == 0 ? 0 : traced_result_offset(site) + std::max(site.bytes, 4U);
}

}  // namespace wg
