// Pieces of PTX text that the clone writers share.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "cuda_backend/ptx/module.h"

namespace wg::instrument {

using Renames = std::map<std::string_view, std::string>;

/// `text` with whole names replaced.
[[nodiscard]] std::string renamed(std::string_view text, const Renames& renames);

/// "@p ", "@!p " or nothing.
[[nodiscard]] std::string guard_text(const ptx::Instruction& instruction);

/// The instruction as it is, on a line of its own.
[[nodiscard]] std::string guarded_text(const ptx::Instruction& instruction);

/// Sets %wg_guard to 1 in the lanes whose guard holds.
[[nodiscard]] std::string guard_value(const ptx::Instruction& instruction);

struct Argument {
  std::uint32_t bits = 32;
  std::string value;
};

/// A call to one of the probes. `result` is a register, or empty.
[[nodiscard]] std::string call_text(std::string_view probe, std::initializer_list<Argument> arguments,
                                    const Argument& result = {}, std::string_view guard = {});

}  // namespace wg::instrument
