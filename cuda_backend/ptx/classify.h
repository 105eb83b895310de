// What one instruction's effects mean for counting and tracing.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/trace/events.h"
#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

/// An access whose address is based on this register is no site. A twin reaches its own variables so.
inline constexpr std::string_view kUnwatchedBase = "%twin_frame";

/// None for a space whose accesses are no sites.
[[nodiscard]] Space event_space(StateSpace space);

/// The sites of an instruction of `function`, but for their source position and machine code. The nth is that of its
/// nth effect. Most have none or one; cp.async, st.async, red.async and cp.async.wait_all have two.
[[nodiscard]] std::vector<Site> sites_of(const Instruction& instruction, const Function& function);

/// The address of the access that the instruction's nth site is. That of a bulk copy is the one in its trace.
[[nodiscard]] const Operand& site_address(const Instruction& instruction, std::size_t nth);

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
