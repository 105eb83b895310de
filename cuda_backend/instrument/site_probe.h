// The PTX that stands in for one site in a probed clone: the call to its probe, then the instruction itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/trace/events.h"
#include "cuda_backend/ptx/scope.h"

namespace wg::instrument {

/// A 64-bit register that every probed function declares: the `frame` argument of the access probes.
inline constexpr std::string_view kFrameRegister = "%wg_frame";

[[nodiscard]] std::string probed_site(const ptx::Instruction& instruction, const Site& site, std::uint32_t index,
                                      const ptx::Scope& scope);

/// The modifier that names a space, such as "const".
[[nodiscard]] std::string_view space_modifier(Space space);

}  // namespace wg::instrument
