// A routine's ops while it is being decoded: registers have no places yet, and blocks no order.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "cuda_backend/cpu/decode/block_order.h"
#include "cuda_backend/cpu/decode/program.h"

namespace wg::engine::cpu {

/// A register of the routine, by its number; or a preset, by its offset.
struct Value {
  std::uint32_t id = 0;
  Width width = Width::Narrow;
  bool is_preset = false;
};

struct DraftOperand {
  Value value;
  bool is_result = false;
};

struct DraftOp {
  Op op;
  std::optional<Value> guard;
  std::vector<DraftOperand> operands;
  ptx::SourcePosition position;
};

struct Draft {
  /// The last op of each ends it, and goes on to `successors`: a Branch to the first where its guard holds.
  std::vector<std::vector<DraftOp>> blocks;
  FlowGraph successors;
  std::uint32_t values = 0;
};

/// Hands out the places in a warp's registers, and builds the program from its routines' drafts.
class Assembler {
 public:
  explicit Assembler(Program& program) : program_(&program) {}

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] Value preset(Width width, PresetValue holds);
  void add_routine(Draft draft, Routine& routine);

 private:
  /// Registers for each width. Every routine takes from the same pools.
  using Pools = std::map<Width, std::vector<std::uint32_t>>;
  class Allocator;

  std::uint32_t add_register(Width width);

  Program* program_;
  std::map<std::pair<Width, PresetValue>, std::uint32_t> presets_;
  Pools lasting_;
  Pools brief_;
};

}  // namespace wg::engine::cpu
