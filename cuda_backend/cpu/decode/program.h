// A kernel and all that it calls, decoded once into a form that warps execute without looking anything up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "cuda_backend/cpu/arithmetic/operation.h"
#include "cuda_backend/cpu/decode/runtime_functions.h"
#include "cuda_backend/cpu/rounding.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::engine::cpu {

/// Each space but global and constant memory has a window this large among the generic addresses.
inline constexpr std::uint64_t kWindowBytes = std::uint64_t{1} << 32;
inline constexpr std::uint64_t kSharedWindow = std::uint64_t{1} << 44;
inline constexpr std::uint64_t kLocalWindow = kSharedWindow + kWindowBytes;
inline constexpr std::uint64_t kArgumentWindow = kLocalWindow + kWindowBytes;
/// Function pointers lie here.
inline constexpr std::uint64_t kCodeWindow = kArgumentWindow + kWindowBytes;

/// A kernel's arguments are in no space that events know.
inline constexpr Space kArgumentSpace = Space::None;

inline constexpr std::uint32_t kNoSite = UINT32_MAX;

/// The three layouts of a register; see kRegisterAlignment.
enum class Width : std::uint8_t { Predicate, Narrow, Wide };

[[nodiscard]] constexpr std::uint32_t register_bytes(Width width) {
  return width == Width::Predicate ? sizeof(LaneMask) : width == Width::Narrow ? 4 * kWarpSize : 8 * kWarpSize;
}

struct Register {
  std::uint32_t offset = 0;
  Width width = Width::Narrow;
};

/// The comments give Op::operands, in order.
enum class Code : std::uint8_t {
  Arithmetic,
  Load,    ///< Address, then each component.
  Store,   ///< Address, then each component.
  Atomic,  ///< Address, old value, b, c.
  /// These three: the object, layer, x, y and z, then each component. The mode is a TexelMode.
  Fetch,
  SurfaceLoad,
  SurfaceStore,
  FrameAddress,  ///< Result. Adds `offset` to where the routine's frame starts in local memory.
  ActiveMask,    ///< Result.
  Clock,         ///< Result, of 64 bits.
  Timer,         ///< Result, of 64 bits.
  Sleep,
  Fence,
  Collective,  ///< Member mask, result, second result (a predicate), a, b, c. The mode is a Collective.
  Barrier,     ///< Number, thread count or 0, result, predicate. The mode is a BarrierMode.
  /// These two: a barrier's generic address or 0, a number, and the result. The mode is a SignalMode or an Awaited.
  Signal,
  Await,
  /// The generic addresses of the place in shared memory, of the other place or the tensor map, and of the barrier or
  /// 0; the blocks that get it or 0; then the size, or each coordinate. The mode is a BulkMode.
  BulkCopy,
  /// The whole warp meets for it. The mode is a MatrixStep, and `target` the index of a MatrixWork. Its operands are in
  /// Program::long_operands, from `other` on.
  Matrix,
  Call,     ///< The pointer, if there is one. `target` is the index of a CallSite.
  Library,  ///< The mode is a LibraryFunction, and `target` the index of a CallSite.
  // Every basic block ends with one of the rest.
  Jump,    ///< To `target`.
  Branch,  ///< To `target` where the guard holds, else to `other`.
  Switch,  ///< Index. `target` is the index of a jump table.
  Return,
  Exit,
  Trap,
};

enum class Collective : std::uint32_t {
  Sync,
  ShuffleUp,
  ShuffleDown,
  ShuffleButterfly,
  ShuffleIndex,
  VoteAll,
  VoteAny,
  VoteUniform,
  Ballot,
  MatchAny,
  MatchAll,
  Elect,
  Add,
  MinSigned,
  MinUnsigned,
  MaxSigned,
  MaxUnsigned,
  And,
  Or,
  Xor,
};

/// Those from Count on have a result.
enum class BarrierMode : std::uint32_t { Sync, Arrive, Count, All, Any };

/// What a thread does, without waiting, with any barrier but the block's own.
struct SignalMode {
  enum class Deed : std::uint8_t {
    Initialise,
    Invalidate,
    ExpectBytes,
    CompleteBytes,
    Arrive,
    ArriveExpecting,   ///< Once, and its number counts bytes.
    AttachCopies,      ///< The phase gets the thread's copies.
    ArriveWithCopies,  ///< The same, and they count as an arrival.
    // The rest are not in memory.
    ArriveInCluster,
    CommitCopies,
    CommitOthers,  ///< Bulk copies and products are carried out at once, so their groups are not kept.
  };

  Deed deed = Deed::Arrive;
  /// Whether later phases expect that many arrivals fewer.
  bool drops = false;
  std::uint16_t unused = 0;
};

/// What an arrival at a barrier in memory gives back.
struct ArrivalState {
  /// The arrivals that its phase lacked before it.
  std::uint32_t pending = 0;
  std::uint32_t phase = 0;
};

/// The first two are of a barrier in memory. Their number is a parity, or an ArrivalState.
enum class Awaited : std::uint32_t { Parity, State, Cluster, Copies, BulkCopies, Products };

struct BulkMode {
  enum class Way : std::uint8_t { FromGlobal, ToGlobal, ToOtherBlock };

  Way way = Way::FromGlobal;
  /// 0 for a copy with no tensor map.
  std::uint8_t axes = 0;
  /// Whether the bytes are joined with those that are there. Op::update does that, unless a tensor map gives the type.
  bool reduces = false;
  AtomicOperation operation = AtomicOperation::Add;
};

/// The comments give the operands. The parts of a tile are what its requests load or store, a word or less each.
enum class MatrixStep : std::uint32_t {
  Meet,
  Unpack,     ///< The parts, then the fragment.
  Pack,       ///< The fragment, then the parts.
  Transpose,  ///< The source, then the result.
  Multiply,   ///< A, B, C and D.
  /// The descriptors of A and B, whether it accumulates, D, and A if that is in registers.
  MultiplyInGroup,
};

struct MatrixWork;

struct TexelMode {
  /// What becomes of an access outside a surface.
  enum class Beyond : std::uint8_t { Trap, Clamp, Zero };

  /// How many coordinates there are, besides the layer.
  std::uint8_t axes = 0;
  bool is_cube = false;
  bool has_whole_coordinates = false;
  Beyond beyond = Beyond::Trap;
};

enum class LibraryFunction : std::uint32_t { Print, Assert, Allocate, Free, Runtime };

struct Op {
  Code code = Code::Arithmetic;
  /// 0 for what the decoder added, so that steps count the PTX's own instructions.
  std::uint8_t steps = 0;

  // Accesses.
  Space space = Space::Generic;
  std::uint8_t component_bytes = 0;
  std::uint8_t components = 0;
  bool is_signed = false;
  /// Whether the address register, or a collective's input, has 64 bits.
  bool is_wide = false;
  /// Volatile or the like; for a fence, that it reaches other blocks.
  bool is_ordered = false;
  /// It reads what others can change, and a branch may depend on that.
  bool is_poll = false;
  bool has_result = false;  ///< For an atomic.
  /// It is half of a cp.async. The store takes effect later, and the load has one more operand: the bytes that it
  /// reads.
  bool is_copy = false;

  /// A predicate. The lanes in which it differs from `guard_flip` take part.
  std::uint32_t guard = 0;
  LaneMask guard_flip = 0;

  Compute compute = nullptr;
  Operands operands;
  AtomicUpdate update = nullptr;
  std::int64_t offset = 0;
  std::uint32_t site = kNoSite;
  /// For an access: its number among the program's accesses.
  std::uint32_t target = 0;
  std::uint32_t other = 0;

  [[nodiscard]] std::uint32_t bytes() const { return std::uint32_t{component_bytes} * components; }
  [[nodiscard]] bool ends_block() const { return code >= Code::Jump; }
};

/// What a register that is only read holds. Those of three dimensions take the axis as Preset::value.
enum class Source : std::uint8_t {
  Constant,
  Argument,  ///< At Preset::value bytes into the kernel's arguments.
  ThreadIndex,
  BlockSize,
  BlockIndex,
  GridSize,
  ClusterIndex,
  ClusterCount,
  IndexInCluster,
  ClusterSize,
  Rank,
  ClusterBlocks,
  /// Preset::value with the block's rank in it, as a ClusterAddress has it.
  OwnShared,
  Lane,
  /// The sum of a weight for each bit of the lane's number. Preset::value has them, kLaneWeightBits each.
  LaneWeights,
  Warp,
  WarpsPerSm,
  Sm,
  SmCount,
  Launch,
  LanesEqual,
  LanesBelow,
  LanesUpTo,
  LanesAbove,
  LanesFrom,
  /// Where cooperative groups keep their scratch space, in the shared memory that the system reserves.
  GroupScratch,
  DynamicSharedBytes,
  SharedBytes,
  /// The halves of the address of a cooperative launch's workspace.
  WorkspaceHigh,
  WorkspaceLow,
  /// A predicate: whether the kernel or its launch gives the size of a cluster.
  HasClusterSize,
};

inline constexpr std::uint32_t kLaneWeightBits = 12;

struct PresetValue {
  Source source = Source::Constant;
  std::uint64_t value = 0;
  /// Of an argument.
  std::uint8_t bytes = 0;
  bool is_signed = false;

  auto operator<=>(const PresetValue&) const = default;
};

struct Preset {
  Register place;
  PresetValue holds;
};

/// Bytes of a frame, or of the kernel's arguments.
struct Extent {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

/// A ptx::Instance. Its frame in local memory holds all its `.param` variables, then its `.local` ones.
struct Routine {
  std::uint32_t entry = 0;
  std::uint64_t address = 0;
  std::uint32_t alignment = 1;  ///< Of its frame.
  std::uint32_t locals_start = 0;
  std::uint32_t locals_end = 0;
  std::vector<Extent> parameters;
  std::vector<Extent> results;
  /// Every routine uses the same registers, so a call saves these and the return puts them back.
  std::vector<Register> own_registers;
};

struct CallSite {
  /// Indices of routines.
  std::vector<std::size_t> callees;
  bool is_indirect = false;
  /// In the caller's frame.
  std::vector<Extent> arguments;
  std::vector<Extent> results;
  /// For LibraryFunction::Runtime.
  RuntimeFunction runtime_function = RuntimeFunction::Order;
};

struct Program {
  /// A routine's blocks are in the order in which lanes should wait for each other: see order_blocks().
  std::vector<Op> ops;
  std::vector<ptx::SourcePosition> positions;  ///< Of each op.
  std::vector<Routine> routines;               ///< The kernel comes first; its parameters are the arguments.
  std::vector<CallSite> calls;
  std::vector<std::vector<std::uint32_t>> jump_tables;
  std::vector<std::shared_ptr<const MatrixWork>> matrices;
  /// As Operands::offsets.
  std::vector<std::uint32_t> long_operands;
  std::vector<Preset> presets;
  std::uint32_t register_bytes = 0;
  std::uint32_t accesses = 0;
  /// The lowest address that the kernel may use.
  std::uint32_t shared_start = 0;
  std::uint32_t dynamic_shared_start = 0;
  /// Where each of ptx::used_variables() lies in its space.
  std::vector<std::uint64_t> variable_addresses;
  bool uses_heap = false;
  bool uses_reserved_shared = false;
  /// Whether it has work that ends later, or any barrier but the block's own.
  bool is_asynchronous = false;

  [[nodiscard]] bool reads(Source source) const {
    return std::ranges::any_of(presets, [source](const Preset& preset) { return preset.holds.source == source; });
  }
};

}  // namespace wg::engine::cpu
