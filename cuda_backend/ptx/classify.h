// What one instruction's effects mean for counting and tracing.
#pragma once

#include <optional>
#include <string_view>

#include "core/trace/events.h"
#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

/// An access whose address is based on this register is no site. A twin reaches its own variables so.
inline constexpr std::string_view kUnwatchedBase = "%twin_frame";

/// None for a space whose accesses are no sites.
[[nodiscard]] Space event_space(StateSpace space);

/// The site that an instruction of `function` is, but for its source position and machine code.
[[nodiscard]] std::optional<Site> as_site(const Instruction& instruction, const Function& function);

/// Memory traffic of an instruction that is no site, from the least harm to the most.
enum class UnmodelledTraffic {
  None,
  CannotFault,    ///< It only reads, and any address will do.
  Harmless,       ///< It changes no memory that outlives the block.
  WritesGlobal,   ///< It may change global memory.
  WritesSurface,  ///< It may change a CUDA array, which has no address to save it by.
};

[[nodiscard]] UnmodelledTraffic unmodelled_traffic(const Instruction& instruction);

/// What an instruction does that checks would need to know of, and that leaves no trace.
struct Untraced {
  bool orders_warps = false;
  bool joins_lanes = false;
  bool writes_shared = false;
};

[[nodiscard]] Untraced untraced_effects(const Instruction& instruction);

}  // namespace wg::ptx
