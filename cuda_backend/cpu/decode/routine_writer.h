// Turns the operands of one routine into values, and collects its ops in basic blocks.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "cuda_backend/cpu/decode/draft.h"
#include "cuda_backend/cpu/decode/symbols.h"
#include "cuda_backend/ptx/scope.h"

namespace wg::engine::cpu {

inline constexpr ptx::Type kPredicate{ptx::Type::Kind::Predicate, 0};
inline constexpr ptx::Type kWord{ptx::Type::Kind::Bits, 4};
inline constexpr ptx::Type kDoubleWord{ptx::Type::Kind::Bits, 8};

/// The addresses of a kernel's shared variables, by their definitions.
using SharedLayout = std::map<const ptx::Variable*, std::uint64_t>;

/// Methods that take an operand throw NotSupported.
class RoutineWriter {
 public:
  /// Lays out the routine's frame. All the arguments must outlive this.
  RoutineWriter(Assembler& assembler, const Symbols& symbols, const SharedLayout& shared, const ptx::Instance& instance,
                Routine& routine);

  [[nodiscard]] Program& program() const { return assembler_->program(); }
  [[nodiscard]] const Symbols& symbols() const { return *symbols_; }
  [[nodiscard]] const ptx::Function& function() const { return *instance_->function; }

  /// Call this for every statement, before its operands are used.
  void enter(const ptx::Statement& statement);
  /// Null for a special register, label or function.
  [[nodiscard]] const ptx::Variable* find(std::string_view name) const { return scope_.find(name); }

  [[nodiscard]] Value constant(Width width, std::uint64_t bits) { return preset(width, {.value = bits}); }
  [[nodiscard]] Value preset(Width width, PresetValue holds) { return assembler_->preset(width, holds); }
  [[nodiscard]] Value temporary(Width width) { return {draft_.values++, width}; }
  /// The same register each time, for a value that passes between the ops of one instruction.
  [[nodiscard]] Value scratch(std::size_t index);
  /// The flag of add.cc and its kin.
  [[nodiscard]] Value carry() const { return carry_; }

  /// These add the ops that bring an operand into the layout of `type`: before the next op, or after it.
  [[nodiscard]] DraftOperand input(const ptx::Operand& operand, ptx::Type type);
  [[nodiscard]] DraftOperand result(const ptx::Operand& operand, ptx::Type type);

  /// A register as it is, or the address of a variable or function: in its own space, or else a generic one.
  [[nodiscard]] Value named(std::string_view name, bool generic);
  /// Of an operand in brackets.
  [[nodiscard]] std::int64_t offset_of(const ptx::Operand& address) const;
  /// Where an operand in brackets leads, as a generic address.
  [[nodiscard]] Value generic_address(const ptx::Operand& address, ptx::StateSpace space);
  [[nodiscard]] Value in_layout(Value value, Width width);
  /// Of a `.param` or `.local` variable: in the frame, or among the kernel's arguments.
  [[nodiscard]] Extent extent_of(const ptx::Variable& variable) const { return extents_.at(&variable); }
  [[nodiscard]] bool is_argument(const ptx::Variable* variable) const;

  /// Adds the instruction's own op, with its guard and site.
  void add(Op op, std::vector<DraftOperand> operands = {});
  /// The same for an arithmetic op, such as "add.s64", whose result comes first.
  void add(std::string_view opcode, const std::vector<DraftOperand>& operands);
  /// Adds one of several ops of the instruction, with its guard and the op's own site. Only the first is a step. `only`
  /// is a predicate that narrows the guard.
  void add_part(Op op, std::vector<DraftOperand> operands = {}, std::optional<Value> only = std::nullopt);
  /// kNoSite if the instruction has no more.
  [[nodiscard]] std::uint32_t site(std::uint32_t nth) const {
    return nth < step_->site_count ? *step_->site + nth : kNoSite;
  }
  /// Adds an arithmetic op that prepares for it, and returns the result.
  Value prepare(std::string_view opcode, Width width, const std::vector<Value>& inputs);
  void prepare_in(Value result, std::string_view opcode, const std::vector<Value>& inputs);

  /// Has the lanes whose guard fails go around the instruction, and returns the block in which they come back.
  [[nodiscard]] std::uint32_t branch_around();
  [[nodiscard]] std::uint32_t new_block();
  /// Ends the current block with the instruction's own op. What follows is in `next`.
  void end_block(Op op, std::vector<DraftOperand> operands, std::vector<std::uint32_t> successors, std::uint32_t next);
  /// Runs on into another block.
  void continue_in(std::uint32_t block);

  [[nodiscard]] Draft finish() &&;

 private:
  void lay_out_frame(Routine& routine);
  [[nodiscard]] Value register_named(const ptx::Variable& variable, std::string_view name);
  [[nodiscard]] std::optional<Value> special(std::string_view name);
  [[nodiscard]] Value read_by(Op op);
  /// `value` is worked out from the address of `variable`, which may be null.
  [[nodiscard]] Value fixed(const ptx::Variable* variable, Width width, std::uint64_t value);
  [[nodiscard]] std::uint64_t fixed_address(std::string_view name, bool generic) const;
  void append(DraftOp op);

  Assembler* assembler_;
  const Symbols* symbols_;
  const SharedLayout* shared_;
  const ptx::Instance* instance_;
  ptx::Scope scope_;
  std::map<const ptx::Variable*, Extent> extents_;
  std::map<std::pair<const ptx::Variable*, std::string_view>, Value> registers_;

  Draft draft_;
  Value carry_;
  std::vector<Value> scratch_;
  std::uint32_t block_;
  const ptx::Step* step_ = nullptr;
  std::optional<ptx::Guard> guard_;
  bool has_step_ = false;
  /// Widens the results of the next op.
  std::vector<DraftOp> follow_ups_;
};

}  // namespace wg::engine::cpu
