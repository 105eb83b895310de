// Reads what the toolkit's disassemblers say about a cubin.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/events.h"

namespace wg::instrument {

struct MachineInstruction {
  std::string opcode;          ///< Such as "LDS.128".
  std::uint32_t ptx_line = 0;  ///< 0 where the cubin does not say, as under -G.
  /// Reads a kernel's arguments at an index that is held in a register.
  bool indexes_arguments = false;
  std::string text;   ///< With its guard and operands.
  std::string label;  ///< The one that stands before it, if any.

  /// Load, Store or Atomic for a plain access to global, shared, local or generic memory.
  [[nodiscard]] std::optional<SiteKind> access_kind() const;
  [[nodiscard]] std::uint32_t bytes() const;
  [[nodiscard]] bool is_guarded() const { return text.starts_with('@'); }
  /// For an access.
  [[nodiscard]] Space space() const;
};

/// By symbol. A function that ptxas built into a kernel's own section is there as `$kernel$function`.
using MachineCode = std::map<std::string, std::vector<MachineInstruction>, std::less<>>;

/// From `nvdisasm -gp -c`.
[[nodiscard]] MachineCode parse_disassembly(std::string_view text);

struct ResourceUsage {
  std::uint32_t registers = 0;
  /// On sm_90 and later this includes what the system reserves, unless it is 0.
  std::uint32_t shared_bytes = 0;
  std::uint32_t stack_bytes = 0;
};

/// By symbol.
using ResourceUsages = std::map<std::string, ResourceUsage, std::less<>>;

/// From `cuobjdump --dump-resource-usage`.
[[nodiscard]] ResourceUsages parse_resource_usage(std::string_view text);

}  // namespace wg::instrument
