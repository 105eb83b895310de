// The scopes of one function of the -G PTX: which instructions lie in each, and the user's variables there.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/debug/debug_info.h"
#include "cuda_backend/twin/frame.h"
#include "cuda_backend/twin/sources.h"

namespace wg::twin {

/// An index into FunctionScopes::bodies().
using BodyId = std::int32_t;
/// Before the function has begun, and after it has returned.
inline constexpr BodyId kOutside = -1;
inline constexpr BodyId kOwnBody = 0;

/// Where a thread is, as a debugger would say it.
struct Position {
  BodyId body = kOutside;
  std::int32_t file = -1;
  /// The first of a statement; 0 for none.
  std::uint32_t line = 0;

  auto operator<=>(const Position&) const = default;
};

class FunctionScopes {
 public:
  using BlockId = std::size_t;

  /// The function's own, and then those of the user's functions that are inlined into it.
  struct Body {
    /// Empty if the function is not the user's.
    std::string function;
    Position call;
  };

  /// A scope. Those of a library's inlined function are part of the line that calls it.
  struct Block {
    std::optional<BlockId> parent;
    BodyId body = kOwnBody;
    /// Only for a library's code: the user's line that leads there, if this function has one.
    std::optional<Position> hidden_at;
  };

  /// One scalar of a variable.
  struct Local {
    Variable variable;
    Slot slot;
    BlockId block = 0;
    /// That of the whole variable, and the first line of its declaration.
    std::string_view whole;
    std::uint32_t statement = 0;
  };

  /// The debug information must outlive this.
  FunctionScopes(const ptx::Function& function, const debug::Scope& scope, const debug::DebugInfo& info,
                 const UnitSources& sources);

  [[nodiscard]] const std::vector<Body>& bodies() const { return bodies_; }
  [[nodiscard]] const Block& block(BlockId id) const { return blocks_[id]; }
  [[nodiscard]] const std::vector<Local>& locals() const { return locals_; }
  [[nodiscard]] const FrameContents& frame_contents() const { return contents_; }

  /// The innermost.
  [[nodiscard]] BlockId block_of(const ptx::Instruction& instruction) const { return innermost_[instruction.index]; }
  [[nodiscard]] bool holds(BlockId outer, BlockId inner) const;
  [[nodiscard]] BlockId common_block(BlockId a, BlockId b) const;
  /// From the outermost to that one.
  [[nodiscard]] std::vector<BodyId> calls_to(BodyId body) const;
  /// The indices of the locals that a statement of the block can name, in the order of their declarations.
  [[nodiscard]] std::vector<std::size_t> visible(BlockId block, std::uint32_t statement) const;

 private:
  struct Context;

  void add(const debug::Scope& scope, Block block, const Context& context);
  void add_variable(const debug::Variable& variable, BlockId block, const Context& context);

  std::vector<Body> bodies_;
  std::vector<Block> blocks_;
  std::vector<Local> locals_;
  FrameContents contents_;
  /// By Instruction::index.
  std::vector<BlockId> innermost_;
};

}  // namespace wg::twin
