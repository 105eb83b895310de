// What an instruction does. Code that must answer for every instruction visits these with a case for each, so that a
// new effect does not compile until it has been answered for.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "core/analysis/opcodes/opcode.h"
#include "cuda_backend/ptx/types.h"

namespace wg::ptx {

/// In Instruction::operands, where there is always such an operand.
using OperandIndex = std::uint32_t;

/// An operand in brackets, and the space that it leads into.
struct Place {
  StateSpace space = StateSpace::Generic;
  OperandIndex address = 0;

  bool operator==(const Place&) const = default;
};

/// Each lane works out registers from registers. The mnemonic and the type say how.
struct Compute {};

/// Each lane works out an address, or asks about one.
struct AddressChange {
  enum class Kind : std::uint8_t {
    ToGeneric,
    FromGeneric,
    IsInSpace,
    ToOtherBlock,  ///< The same place in the shared memory of another block of the cluster.
    ToRank,        ///< The block of the cluster that a shared address leads into.
    GrowStack,
  };

  Kind kind = Kind::ToGeneric;
  StateSpace space = StateSpace::Generic;
};

/// Each lane reads, writes or atomically updates memory at an address of its own.
struct LaneAccess {
  enum class Kind : std::uint8_t { Read, Write, Update };
  /// When the thread may rely on it.
  enum class Done : std::uint8_t {
    AtOnce,
    WithCopies,  ///< Once it has waited for its group of copies, as with cp.async.
    Later,       ///< Once a barrier in memory has counted its bytes, or something else has ordered it.
  };

  Kind kind = Kind::Read;
  Place place;
  /// Of one lane. 0 if the size is not a plain number.
  std::uint32_t bytes = 0;
  Done done = Done::AtOnce;
  MemoryOrder order = MemoryOrder::Weak;
  MemoryScope scope = MemoryScope::Gpu;
  Caching caching = Caching::AnyCache;
  /// An Update has one.
  std::optional<AtomicOperation> operation;
  /// What is written or joined, and where what was read goes. A copy has neither.
  std::optional<OperandIndex> value;
  std::optional<OperandIndex> result;
  /// What a compare-and-swap expects to find.
  std::optional<OperandIndex> expected;
  /// For the read of a copy: how many of its bytes are read, or a predicate that is set if none is. The rest are 0.
  std::optional<OperandIndex> extent;
};

/// One thread starts to move many bytes. With no source it fills them in; with no destination it fetches them into L2.
struct BulkCopy {
  std::optional<Place> from;
  std::optional<Place> to;
  /// Empty for a box of a tensor. Then the address in global memory is that of a tensor map, with coordinates.
  std::optional<OperandIndex> bytes;
  std::uint32_t tensor_axes = 0;
  /// Where the bytes are joined with those that are there.
  std::optional<AtomicOperation> operation;
  /// The blocks of the cluster that get them, if there may be several.
  std::optional<OperandIndex> multicast;
  /// False for the forms that gather their box from several places, as im2col does.
  bool is_plain_box = true;
};

/// What threads arrive at and wait for.
struct Barrier {
  using Kind = BarrierKind;

  Kind kind = Kind::Block;
  /// The number of a block's barrier, or the address of one in memory.
  std::optional<OperandIndex> operand;
  StateSpace space = StateSpace::Generic;
};

struct Arrive {
  enum class When : std::uint8_t {
    Now,
    AfterCopies,  ///< When the thread's earlier copies are done.
    WithBytes,    ///< What arrives is the bytes that this instruction moves, once they are there.
  };

  Barrier at;
  When when = When::Now;
  /// At a block's barrier, the threads that it waits for, if not all. At one in memory, how many arrivals this is.
  std::optional<OperandIndex> count;
};

struct Wait {
  /// Of the predicates that the block's threads bring.
  enum class Reduction : std::uint8_t { None, Count, All, Any };

  Barrier at;
  /// Whether it may end with the barrier still closed, and says so in its result.
  bool only_tries = false;
  /// The phase of a barrier in memory, or how many of the latest groups may stay unfinished.
  std::optional<OperandIndex> until;
  Reduction reduction = Reduction::None;
};

/// Anything else that is done with a barrier in memory.
struct BarrierUpkeep {
  enum class Kind : std::uint8_t { Initialise, Invalidate, ExpectBytes, CompleteBytes, LeaveForGood, CountPending };

  Kind kind = Kind::Initialise;
  Barrier at;
  std::optional<OperandIndex> count;
};

/// Lanes work together on a matrix that is spread over their registers.
struct Matrix {
  enum class Kind : std::uint8_t {
    LoadTile,  ///< These two have one address and a stride for the warp.
    StoreTile,
    LoadRows,  ///< In these two, lanes give the address of a row each.
    StoreRows,
    Transpose,
    Multiply,
    Upkeep,  ///< Orders or manages the unit's registers or memory.
  };
  /// A warpgroup's products are asynchronous. They and those in tensor memory read shared memory through descriptors.
  enum class Unit : std::uint8_t { Warp, Warpgroup, TensorMemory };

  struct Shape {
    std::uint32_t m = 0, n = 0, k = 0;  ///< 0 where the opcode names none.

    bool operator==(const Shape&) const = default;
  };

  Kind kind = Kind::Multiply;
  Unit unit = Unit::Warp;
  Shape shape;
  std::optional<Place> place;
  /// How many matrices of that shape it moves.
  std::uint32_t count = 1;
  bool transposes = false;
};

/// The lanes of a warp meet, and may pass values.
struct Collective {
  enum class Kind : std::uint8_t { Sync, Shuffle, Vote, Match, Reduce, ActiveMask, Elect };
  /// Which shuffle, vote or match.
  enum class Mode : std::uint8_t { None, Up, Down, Butterfly, Index, All, Any, Uniform, Ballot };

  Kind kind = Kind::Sync;
  Mode mode = Mode::None;
  /// A Reduce has one.
  std::optional<AtomicOperation> operation;
  /// The mask of the lanes that meet. All but ActiveMask have one.
  std::optional<OperandIndex> members;
};

struct Fence {
  MemoryScope scope = MemoryScope::Gpu;
};

/// Reaches a texture or a surface.
struct Texel {
  enum class Kind : std::uint8_t { Fetch, Gather, Load, Store, Update, Query };

  Kind kind = Kind::Fetch;
  /// How many coordinates there are, besides the layer. 0 for a Query.
  std::uint8_t axes = 0;
  bool has_layers = false;
  bool is_cube = false;
};

struct Jump {
  struct Target {
    std::size_t label = 0;        ///< Its index in Function::body.
    std::size_t instruction = 0;  ///< The Instruction::index of what follows the label.
  };

  /// What chooses among the targets of a table.
  std::optional<OperandIndex> index;
  /// The label, or that of the table.
  OperandIndex label = 0;
  /// Empty if a label is missing.
  std::vector<Target> targets;
};

inline constexpr std::string_view kPrintFunction = "vprintf";
inline constexpr std::string_view kAssertFunction = "__assertfail";

struct Call {
  std::string_view target;
  bool is_indirect = false;  ///< `target` is a register.
  std::optional<OperandIndex> results;
  std::optional<OperandIndex> arguments;

  [[nodiscard]] bool prints() const { return target == kPrintFunction; }
  [[nodiscard]] bool fails_assert() const { return target == kAssertFunction; }
};

/// The function or the thread ends.
struct End {
  enum class Kind : std::uint8_t { Return, Exit, Trap };

  Kind kind = Kind::Return;
};

/// Changes when things happen, and no result.
struct Hint {
  enum class Kind : std::uint8_t { Prefetch, Sleep, OrderLaunches, ShareRegisters, CachePolicy };

  Kind kind = Kind::Prefetch;
  /// What is prefetched.
  std::optional<Place> place;
};

/// Of a mnemonic or a form that the decoder does not know. It may do anything with its first address.
struct Unknown {
  std::optional<Place> place;
};

using Effect = std::variant<Compute, AddressChange, LaneAccess, BulkCopy, Arrive, Wait, BarrierUpkeep, Matrix,
                            Collective, Fence, Texel, Jump, Call, End, Hint, Unknown>;

/// Makes one visitor of a lambda for each effect.
template <class... Lambdas>
struct Cases : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
Cases(Lambdas...) -> Cases<Lambdas...>;

/// For a case that several effects share. They are listed, so that it takes no new one.
template <class Kind, class... Kinds>
concept OneOf = (std::same_as<Kind, Kinds> || ...);

}  // namespace wg::ptx
