// A kernel's listing as stretches of instructions that always run together.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "core/speed/instruction_work.h"

namespace wg {

struct CodeInstruction : InstructionWork {
  SourceLine line;
  std::optional<std::uint32_t> site;
  /// Only some lanes that reach it may run it.
  bool is_guarded = false;
  /// A load that no store can affect, and that the assembler may therefore move ahead of one.
  bool is_read_only = false;
  /// Numbers of registers.
  std::vector<std::uint32_t> results;
  std::vector<std::uint32_t> inputs;
};

struct Stretch {
  std::vector<CodeInstruction> instructions;
  /// Where its last instruction may jump to, and the stretch after it if lanes can go on there.
  std::optional<std::size_t> target;
  std::optional<std::size_t> next;
  /// For a loop that is this one stretch: how many turns the assembler has joined into one.
  std::uint32_t unrolled = 1;
};

struct KernelCode {
  /// Without a listing it has no stretches.
  explicit KernelCode(const Kernel& kernel);

  /// The kernel starts in the first.
  std::vector<Stretch> stretches;
  std::uint32_t registers = 0;
  /// False if some or all of the listing is missing.
  bool is_whole = false;
};

}  // namespace wg
