#include "cuda_backend/ptx/flow_graph.h"

#include <algorithm>

namespace wg::ptx {

std::optional<std::size_t> jump_target(const Instruction& instruction) {
  const auto* jump = instruction.effect<Jump>();
  if (jump == nullptr || jump->index || jump->targets.empty()) return std::nullopt;
  return jump->targets.front().instruction;
}

bool may_jump_back(const Instruction& instruction) {
  const auto* jump = instruction.effect<Jump>();
  return jump != nullptr && (jump->index || jump_target(instruction).value_or(0) <= instruction.index);
}

std::vector<LoopRange> loop_ranges(const Function& function) {
  std::vector<LoopRange> loops;
  for (const Instruction* instruction : function.instructions()) {
    const std::optional<std::size_t> target = jump_target(*instruction);
    if (target && *target <= instruction->index) loops.push_back({*target, instruction->index});
  }
  return loops;
}

FlowGraph::FlowGraph(const Function& function) : instructions_(function.instructions()) {
  const std::size_t end = instructions_.size();
  next_.resize(end + 1);
  previous_.resize(end + 1);
  for (std::size_t i = 0; i < end; ++i) {
    const Instruction& instruction = *instructions_[i];
    const auto* jump = instruction.effect<Jump>();
    if (jump != nullptr && !jump->targets.empty()) {
      for (const Jump::Target& target : jump->targets) next_[i].push_back(target.instruction);
    } else if (jump != nullptr || instruction.effect<End>() != nullptr) {
      next_[i].push_back(end);
    }
    if (next_[i].empty() || instruction.guard) next_[i].push_back(i + 1);
    for (const std::size_t follower : next_[i]) previous_[follower].push_back(i);
  }
}

FlowGraph::Members FlowGraph::reached(const Edges& edges, std::size_t start, const Members& within) {
  Members found(within.size());
  for (std::vector<std::size_t> open = {start}; !open.empty();) {
    const std::size_t from = open.back();
    open.pop_back();
    for (const std::size_t to : edges[from]) {
      if (!within[to] || found[to]) continue;
      found[to] = true;
      open.push_back(to);
    }
  }
  return found;
}

std::vector<FlowGraph::Members> FlowGraph::loops_around(std::size_t instruction) const {
  std::vector<Members> loops;
  for (Members within(next_.size(), true); within[instruction];) {
    within = cycles_through(instruction, within);
    if (!within[instruction]) break;
    const Members& loop = loops.emplace_back(within);
    // What is still a loop without the places where this one is entered lies inside it.
    for (std::size_t i = 0; i < instructions_.size(); ++i) {
      if (i == 0 || std::ranges::any_of(previous_[i], [&](std::size_t from) { return !loop[from]; })) within[i] = false;
    }
    if (within == loop) break;
  }
  return loops;
}

bool FlowGraph::leaves(const Members& loop, std::size_t instruction) const {
  return std::ranges::any_of(next_[instruction], [&](std::size_t to) { return !loop[to]; });
}

}  // namespace wg::ptx
