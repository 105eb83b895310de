// Which instruction of a function can follow which, and the loops that come of that.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

/// The index of the instruction that a plain jump leads to.
[[nodiscard]] std::optional<std::size_t> jump_target(const Instruction& instruction);

/// Whether it may start another turn of a loop. Every loop has such an instruction.
[[nodiscard]] bool may_jump_back(const Instruction& instruction);

/// The instructions from the target of a backward jump to that jump. This is a loop as the compiler laid it out, and
/// costs nothing to find; FlowGraph finds just those instructions that lie on a cycle.
struct LoopRange {
  std::size_t first = 0;
  std::size_t last = 0;

  bool operator==(const LoopRange&) const = default;
};

[[nodiscard]] std::vector<LoopRange> loop_ranges(const Function& function);

class FlowGraph {
 public:
  /// By an instruction's index.
  using Members = std::vector<bool>;

  /// `function` must outlive this.
  explicit FlowGraph(const Function& function);

  [[nodiscard]] const std::vector<const Instruction*>& instructions() const { return instructions_; }
  /// Those of `within` that lie on a way from an instruction back to it. None if there is no such way.
  [[nodiscard]] Members cycles_through(std::size_t instruction, const Members& within) const {
    return reached(previous_, instruction, reached(next_, instruction, within));
  }
  /// The loops that an instruction is in, from the outermost inwards.
  [[nodiscard]] std::vector<Members> loops_around(std::size_t instruction) const;
  /// Whether a thread can leave the loop, or end, at this instruction.
  [[nodiscard]] bool leaves(const Members& loop, std::size_t instruction) const;

 private:
  using Edges = std::vector<std::vector<std::size_t>>;

  [[nodiscard]] static Members reached(const Edges& edges, std::size_t start, const Members& within);

  std::vector<const Instruction*> instructions_;
  /// The index past the last instruction stands for the thread's or the function's end.
  Edges next_;
  Edges previous_;
};

}  // namespace wg::ptx
