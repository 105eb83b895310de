#include "cuda_backend/cpu/decode/draft.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace wg::engine::cpu {
namespace {

/// Visits what an op reads, then what it writes.
template <class Visit>
void for_each_value(const DraftOp& op, Visit visit) {
  if (op.guard && !op.guard->is_preset) visit(*op.guard, false);
  for (const bool results : {false, true}) {
    for (const DraftOperand& operand : op.operands) {
      if (operand.is_result == results && !operand.value.is_preset) visit(operand.value, results);
    }
  }
}

/// Drops the jumps between blocks that always run one after the other, by joining the blocks.
void join_chains(Draft& draft) {
  std::vector<std::uint32_t> sources(draft.blocks.size());
  sources[0] = 1;
  for (const std::vector<std::uint32_t>& successors : draft.successors) {
    for (const std::uint32_t successor : successors) ++sources[successor];
  }
  for (std::uint32_t block = 0; block < draft.blocks.size(); ++block) {
    std::vector<DraftOp>& ops = draft.blocks[block];
    while (!ops.empty() && ops.back().op.code == Code::Jump) {
      const std::uint32_t next = draft.successors[block].front();
      if (next == block || sources[next] != 1) break;
      draft.blocks[next].front().op.steps += ops.back().op.steps;
      ops.pop_back();
      std::ranges::move(std::exchange(draft.blocks[next], {}), std::back_inserter(ops));
      draft.successors[block] = std::exchange(draft.successors[next], {});
    }
  }
}

/// Finds the ordered loads and atomics on whose results a branch may depend. What is stored, other than to global
/// memory, may come back as anything.
void mark_polls(Draft& draft) {
  std::vector<bool> steers(draft.values);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::vector<DraftOp>& block : std::views::reverse(draft.blocks)) {
      for (DraftOp& each : std::views::reverse(block)) {
        Op& op = each.op;
        bool result_steers = false;
        for_each_value(each, [&](Value value, bool is_result) {
          result_steers = result_steers || (is_result && steers[value.id]);
        });
        op.is_poll = result_steers && op.is_ordered;
        const bool escapes = op.code == Code::Store && op.space != Space::Global;
        if (!result_steers && !escapes && !op.ends_block()) continue;
        for_each_value(each, [&](Value value, bool is_result) {
          if (!is_result && !steers[value.id]) has_changed = steers[value.id] = true;
        });
      }
    }
  }
}

}  // namespace

/// PTX uses a new register for nearly every result. Those that live within one stretch of a block, with no call in it,
/// share a few places, so that a warp's registers stay in the processor's cache.
class Assembler::Allocator {
 public:
  Allocator(Assembler& assembler, Routine& routine, const Draft& draft, const std::vector<std::uint32_t>& order)
      : assembler_(assembler), routine_(routine), lives_(draft.values) {
    std::uint32_t stretch = 0;
    for (const std::uint32_t block : order) {
      for (const DraftOp& op : draft.blocks[block]) {
        for_each_value(op, [&](Value value, bool is_result) {
          Life& life = lives_[value.id];
          life.is_brief = life.last_use == nullptr ? is_result && !op.guard : life.is_brief && life.stretch == stretch;
          life.stretch = stretch;
          life.last_use = &op;
        });
        if (op.op.code == Code::Call || op.op.ends_block()) ++stretch;
      }
    }
  }

  /// Call this for the ops in their order.
  Op place(const DraftOp& draft) {
    Op op = draft.op;
    op.guard = offset_of(draft.guard.value_or(assembler_.preset(Width::Predicate, {.value = 1})));
    if (op.code == Code::Matrix) {
      std::vector<std::uint32_t>& offsets = assembler_.program().long_operands;
      op.other = static_cast<std::uint32_t>(offsets.size());
      for (const DraftOperand& operand : draft.operands) offsets.push_back(offset_of(operand.value));
    } else {
      for (std::size_t i = 0; i < draft.operands.size(); ++i)
        op.operands.offsets.at(i) = offset_of(draft.operands[i].value);
    }
    for_each_value(draft, [&](Value value, bool) {
      Life& life = lives_[value.id];
      if (!life.is_brief || life.last_use != &draft) return;
      free_[value.width].push_back(*life.offset);
      life.last_use = nullptr;
    });
    return op;
  }

 private:
  struct Life {
    const DraftOp* last_use = nullptr;
    std::uint32_t stretch = 0;
    bool is_brief = false;
    std::optional<std::uint32_t> offset;
  };

  std::uint32_t take(Pools& pools, std::map<Width, std::size_t>& taken, Width width) {
    std::vector<std::uint32_t>& pool = pools[width];
    if (taken[width] == pool.size()) pool.push_back(assembler_.add_register(width));
    return pool[taken[width]++];
  }

  std::uint32_t offset_of(Value value) {
    if (value.is_preset) return value.id;
    Life& life = lives_[value.id];
    if (life.offset) return *life.offset;
    if (!life.is_brief) {
      life.offset = take(assembler_.lasting_, lasting_taken_, value.width);
      routine_.own_registers.push_back({*life.offset, value.width});
    } else if (std::vector<std::uint32_t>& free = free_[value.width]; !free.empty()) {
      life.offset = free.back();
      free.pop_back();
    } else {
      life.offset = take(assembler_.brief_, brief_taken_, value.width);
    }
    return *life.offset;
  }

  Assembler& assembler_;
  Routine& routine_;
  std::vector<Life> lives_;
  std::map<Width, std::size_t> lasting_taken_;
  std::map<Width, std::size_t> brief_taken_;
  Pools free_;
};

std::uint32_t Assembler::add_register(Width width) {
  const std::uint32_t bytes = std::max<std::uint32_t>(register_bytes(width), kRegisterAlignment);
  return std::exchange(program_->register_bytes, program_->register_bytes + bytes);
}

Value Assembler::preset(Width width, PresetValue holds) {
  const auto [entry, is_new] = presets_.try_emplace({width, holds});
  if (is_new) {
    entry->second = add_register(width);
    program_->presets.push_back({{entry->second, width}, holds});
  }
  return {entry->second, width, true};
}

void Assembler::add_routine(Draft draft, Routine& routine) {
  join_chains(draft);
  mark_polls(draft);
  const std::vector<std::uint32_t> order = order_blocks(draft.successors);
  for (std::size_t latch = draft.blocks.size(); latch < draft.successors.size(); ++latch) {
    const ptx::SourcePosition position = draft.blocks[draft.successors[latch].front()].back().position;
    draft.blocks.push_back({{.op = {.code = Code::Jump}, .position = position}});
  }

  routine.entry = static_cast<std::uint32_t>(program_->ops.size());
  std::vector<std::uint32_t> starts(draft.blocks.size());
  std::uint32_t next = routine.entry;
  for (const std::uint32_t block : order) starts[block] = std::exchange(next, next + draft.blocks[block].size());

  Allocator allocator(*this, routine, draft, order);
  for (const std::uint32_t block : order) {
    for (const DraftOp& op : draft.blocks[block]) {
      program_->ops.push_back(allocator.place(op));
      program_->positions.push_back(op.position);
    }
    std::vector<std::uint32_t> targets = draft.successors[block];
    for (std::uint32_t& target : targets) target = starts[target];
    Op& last = program_->ops.back();
    if (last.code == Code::Switch) {
      last.target = static_cast<std::uint32_t>(program_->jump_tables.size());
      program_->jump_tables.push_back(std::move(targets));
    } else if (!targets.empty()) {
      last.target = targets.front();
      last.other = targets.back();
    }
  }
}

}  // namespace wg::engine::cpu
