// The memory through which the host drives the probes and reads their results. Both sides compile this file.
#pragma once

#include <cstdint>

namespace wg::probes {

/// Symbols that every instrumented module has.
inline constexpr const char* kControlSymbol = "warpglass_control";
inline constexpr const char* kHoldSymbol = "warpglass_hold";

/// Later parameters have no quick probes, and confine no access.
inline constexpr std::uint32_t kMaxParameters = 32;
/// What every warp reads or adds to exists this many times, so that SMs do not queue for one address.
inline constexpr std::uint32_t kMaxShards = 128;
inline constexpr std::uint32_t kNoSlot = 0xffffffff;

/// These have the values of wg::Space and wg::SiteKind, whose header nvcc does not compile.
enum class Space : std::uint32_t { None, Global, Shared, Local, Constant, Generic, Cluster };
enum class Kind : std::uint32_t {
  Load,
  Store,
  Atomic,
  Branch,
  Barrier,
  WarpSync,
  Shuffle,
  Fence,
  Exit,
  Trap,
  Arrive,
  Wait,
  Upkeep,
  BulkCopy,
  Matrix,
  Texel
};

/// What a probe knows of its site, packed into one constant of the call.
namespace shape {
inline constexpr std::uint32_t kFieldMask = 0x3f;
inline constexpr std::uint32_t kKindShift = 0;
inline constexpr std::uint32_t kBytesShift = 6;
inline constexpr std::uint32_t kMachineBytesShift = 12;
inline constexpr std::uint32_t kGeneric = 1U << 18;
inline constexpr std::uint32_t kFusedAcrossTurns = 1U << 19;
inline constexpr std::uint32_t kMergesLanes = 1U << 20;
/// A branch through a table: the operand is an index, not a condition.
inline constexpr std::uint32_t kIndexed = 1U << 21;
inline constexpr std::uint32_t kCompareAndSwap = 1U << 22;
/// An atomic whose new value does not depend on the old.
inline constexpr std::uint32_t kExchange = 1U << 23;
/// The call's `start` and `size` are those of the variable that the access must stay in.
inline constexpr std::uint32_t kInVariable = 1U << 24;
/// The call's `size` is the index of the parameter that the address is worked out from.
inline constexpr std::uint32_t kFromParameter = 1U << 25;
/// The shared memory that the system reserves is out of bounds.
inline constexpr std::uint32_t kAvoidsReserved = 1U << 26;
/// No general probe follows the quick one, which ends the thread and sets Status::gave_up where it cannot serve.
inline constexpr std::uint32_t kGivesUp = 1U << 27;
/// The space of that variable or parameter.
inline constexpr std::uint32_t kSpaceShift = 28;
inline constexpr std::uint32_t kSpaceMask = 7;
/// As Site::by_rows.
inline constexpr std::uint32_t kByRows = 1U << 31;
}  // namespace shape

/// Stands for the shape in a quick probe's PTX. The instrumenter makes a copy of the probe for each shape.
inline constexpr const char* kShapeWord = "WARPGLASS_SHAPE";

/// What a thread works out once for all its quick probes, packed into one register.
namespace place {
inline constexpr std::uint32_t kShardMask = kMaxShards - 1;
/// The block is traced, or the pass has checks that quick probes do not make.
inline constexpr std::uint32_t kClosely = kMaxShards;
/// Its block's entry in a footprint.
inline constexpr std::uint32_t kEntryShift = 8;
}  // namespace place

/// What a quick probe returns for accesses: 0 if it has not served them.
namespace outcome {
inline constexpr std::uint32_t kServed = 1;
/// What the request added to those parts of its Counter. The second is signed.
inline constexpr std::uint32_t kExcessShift = 8;
inline constexpr std::uint32_t kMoreIdealShift = 16;
}  // namespace outcome

/// A general probe returns where the lane's traced value goes (0 for nowhere), plus this bit if the access may go
/// ahead.
inline constexpr std::uint64_t kProceed = 1;

/// Where a bulk copy leads. All but the last have global memory on one side.
enum class BulkWay : std::uint32_t { Load, Store, Update, BetweenBlocks };
/// The probe of a bulk copy returns kProceed, or else the copy's bytes shifted by this.
inline constexpr std::uint32_t kLostBytesShift = 1;

/// Set in a lane's trace length once the lane has exited.
inline constexpr std::uint32_t kLaneExited = 1U << 31;

/// Stored so that the commonest request, full and perfect, needs the fewest atomics.
struct Counter {
  std::uint64_t requests;
  std::uint64_t idle_lanes;
  /// Beyond usual_ideal() for each request. It wraps around where that is less.
  std::uint64_t more_ideal;
  std::uint64_t excess;
};

/// The ideal cost of a request whose 32 lanes each move `bytes` of their own.
[[nodiscard]] constexpr std::uint32_t usual_ideal(Space space, std::uint32_t bytes) {
  if (space == Space::None) return 0;
  if (space == Space::Global) return bytes;
  if (space == Space::Constant) return 1;
  return (bytes + 3) / 4 * (space == Space::Local ? 4 : 1);
}

/// The first counters are those of a warp's tally, one for each lane.
inline constexpr std::uint32_t kTallyRows = 32;
/// The others lie in planes, each with one for every site: that of the quick probes, then that of the general ones, or
/// for a kernel with generic sites one for each space.
inline constexpr std::uint32_t kFirstGeneralPlane = 1;

/// Among the planes of a generic site.
[[nodiscard]] constexpr std::uint32_t plane_of(Space space) {
  return static_cast<std::uint32_t>(space) - (space == Space::Cluster ? 2 : 1);
}

/// One allocation in global memory.
struct Region {
  std::uint64_t base;
  std::uint64_t bytes;
  std::uint64_t bin_bytes;
  float bins_per_byte;
  std::uint32_t slot;        ///< Where its traffic and footprint are kept, or kNoSlot.
  std::uint64_t first_mark;  ///< In Control::marks.
};

/// What a pointer parameter points into.
struct ParameterRegion {
  std::uint64_t base;
  /// How far an access through the parameter may go from `base`; 0 if it may go anywhere.
  std::uint64_t confining_bytes;
  std::uint64_t first_mark;
  /// The region's bytes, or 0 if quick probes cannot serve it.
  std::uint32_t quick_bytes;
  std::uint32_t bin_bytes;
  /// (2^32 - 1) / bin_bytes, rounded down.
  std::uint32_t bins_per_span;
  std::uint32_t slot;
  std::uint32_t region;
};

struct RegionUse {
  std::uint8_t read;
  std::uint8_t written;
};

enum class Problem : std::uint32_t { None, OutOfBounds, Misaligned, Trap, Unwritten, OutsideMask };

/// One of the problems at a site. Threads race to store it, so it is no wider than one store.
struct alignas(16) Fault {
  std::uint64_t address;
  Problem problem : 3;
  Space space : 3;
  std::uint64_t thread : 11;
  std::uint64_t block : 47;
};

/// Why a thread of a twin has left, where going on would have spoilt the context.
enum class TwinTrouble : std::uint32_t { None, StackTooDeep, UnknownFunction };

struct Status {
  std::uint64_t stopped_in_loop;  ///< (file + 1) << 32 | line of a loop that a StopFlag ended.
  std::uint32_t any_fault;
  std::uint32_t gave_up;
  TwinTrouble twin_trouble;
  /// For a twin: the local address past the kernel's own variables.
  std::uint32_t stack_top;
};

/// The host sets it to make all threads leave. No other access may bring its cache line into an SM.
struct alignas(128) StopFlag {
  std::uint32_t is_set;
};

/// The start is stored as one, and so is the end, which keeps only the low bits: every warp stores it, and a wider
/// store slows a short kernel by some percent. The times are the GPU's timer, and the cycles the SM's own clock.
struct alignas(16) BlockTimes {
  static constexpr int kEndBits = 48;

  std::uint64_t start_ns;
  std::uint32_t start_cycles;
  std::uint32_t sm;
  std::uint64_t end_ns : kEndBits;
  std::uint64_t end_cycles : 64 - kEndBits;
};

/// The kernel that fills this in.
inline constexpr const char* kPaceSymbol = "warpglass_pace";

/// How many cycles of an SM go by between two ticks of the GPU's timer that are `ns` apart, and how long one tick is.
struct ClockPace {
  std::uint64_t ns;
  std::uint64_t cycles;
  std::uint64_t tick_ns;
};

/// The nth entry of a thread holds its nth event, so the parts of a diverged warp never compete for a place. It is
/// followed by the thread's value.
struct TraceEntry {
  std::uint64_t address;
  // Only the first lane of an event fills these in.
  std::uint64_t clock;
  std::uint32_t site;
  std::uint32_t mask;
  std::uint32_t detail;
  Space space;
};

/// What a count pass does with Control::marks.
enum class MarkUse : std::uint32_t {
  /// It marks the bytes that are written.
  Writes,
  /// That too, and it is a fault to read bytes that have no mark.
  CheckedWrites,
  /// It marks the bytes that are loaded.
  Reads,
};

enum class Pass : std::uint32_t { Count, Trace, Cells };

/// Tells a quick probe which accesses to an array cannot touch a cell of its windows. Offsets are from its base.
struct CellSieve {
  struct Axis {
    std::uint32_t step;
    std::uint32_t inverse;  ///< (2^32 - 1) / step, rounded down.
    std::uint32_t span;     ///< The part of each step that has cells.
  };

  std::uint32_t first;
  std::uint32_t bytes;
  Axis axes[2];
};

struct CellJob;

/// A twin's own copy of a __device__ variable, and the program's, which it uses instead.
struct VariableLink {
  std::uint64_t own;
  std::uint64_t used;
};

/// Pointers are device addresses.
struct Control {
  Pass pass;
  Status* status;
  const StopFlag* stop_flags;  ///< kMaxShards of them.

  const Region* regions;  ///< Sorted by base.
  RegionUse* region_uses;
  std::uint32_t region_count;
  /// Clears the bits by which an address in shared memory names its block within a cluster.
  std::uint32_t shared_offset_mask;
  std::uint32_t cluster_blocks;
  /// Of the kernel's own part, and then the end of all that the block has.
  std::uint32_t shared_begin;
  std::uint32_t shared_end;
  std::uint32_t shared_window_end;
  std::uint32_t site_count;
  Fault* faults;             ///< By site.
  std::uint64_t* origins;    ///< By site with a fault: the start of the array that confines it, plus 1; else 0.
  std::uint64_t* variables;  ///< The addresses of KernelPlan::variables, each plus 1; by variable, then lane.

  // The count pass. SMs share few counters, so each of the shards holds all counters, and then what follows.
  std::uint64_t* shards;
  std::uint32_t shard_mask;
  std::uint32_t shard_words;
  std::uint32_t traffic_word;  ///< The loaded and stored sectors of each slot, as far as general probes saw them.
  std::uint32_t ends_word;     ///< By site: the address past the highest global byte that it wrote.
  std::uint32_t started_word;  ///< The number of blocks that have started.
  std::uint32_t footprint_shift;
  std::uint64_t* footprints;  ///< By slot, then load or store, then block >> footprint_shift.
  std::uint32_t footprint_entries;
  /// By block & block_mask: a sum, over every thread's arrivals, of a hash of the barrier's row.
  std::uint64_t* barrier_signatures;
  std::uint32_t* finished_threads;  ///< By block & block_mask.
  std::uint32_t block_mask;
  /// May be null. MarkedValues reads them.
  unsigned char* marks;
  MarkUse mark_use;

  // The trace pass. Its threads are numbered by their block's place in the list, then by their index.
  const std::uint64_t* traced_blocks;  ///< Sorted.
  std::uint32_t traced_count;
  /// Whether the other blocks leave at once.
  std::uint32_t runs_traced_only;
  /// How many events of a thread are counted, and for how many there is room.
  std::uint32_t trace_cap;
  std::uint32_t trace_room;
  std::uint32_t entry_bytes;  ///< With the value.
  /// If not null, only what the checks of races and barriers need is traced, and this says which regions are written.
  const RegionUse* known_uses;
  std::uint32_t* trace_lengths;  ///< By thread. More than trace_cap where it had more events.
  unsigned char* trace;          ///< Entries by their number, then by thread.

  // The trace pass of a twin.
  const VariableLink* links;
  std::uint32_t link_count;
  /// A function must start within so many bytes of the stack's top, unless this is 0.
  std::uint32_t stack_bytes;

  // The cells pass.
  const CellJob* cell_jobs;
  /// Where the jobs of each region start, then those of constant memory, then their end.
  const std::uint32_t* first_jobs;
  std::uint32_t has_constant_jobs;

  // The schedule pass.
  BlockTimes* times;
  std::uint32_t timed_blocks;
  std::uint32_t timed_rows;  ///< The rows of the grid that hold those.

  ParameterRegion parameters[kMaxParameters];
  CellSieve sieves[kMaxParameters];
};

}  // namespace wg::probes
