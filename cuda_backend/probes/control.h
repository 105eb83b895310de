// The memory through which the host drives the probes and reads their results. Both sides compile this file.
#pragma once

#include <cstdint>

namespace wg::probes {

/// Symbols that every instrumented module has.
inline constexpr const char* kControlSymbol = "warpglass_control";
inline constexpr const char* kHoldSymbol = "warpglass_hold";

inline constexpr std::uint32_t kMaxTracedBlocks = 5;
inline constexpr std::uint32_t kNoSlot = 0xffffffff;

/// These have the values of wg::Space and wg::SiteKind, whose header nvcc does not compile.
enum class Space : std::uint32_t { None, Global, Shared, Local, Constant, Generic };
enum class Kind : std::uint32_t { Load, Store, Atomic, Branch, Barrier, WarpSync, Shuffle, Fence, Exit, Trap };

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
}  // namespace shape

/// A probe returns where the lane's traced value goes (0 for nowhere), plus this bit if the access may go ahead.
inline constexpr std::uint64_t kProceed = 1;

/// Set in a lane's trace length once the lane has exited.
inline constexpr std::uint32_t kLaneExited = 1U << 31;

/// Stored so that the commonest request, full and perfect, needs the fewest atomics.
struct Counter {
  std::uint64_t requests;
  std::uint64_t idle_lanes;
  std::uint64_t ideal;
  std::uint64_t excess;
};

/// One allocation in global memory.
struct Region {
  std::uint64_t base;
  std::uint64_t bytes;
  std::uint64_t bin_bytes;
  float bins_per_byte;
  std::uint32_t slot;        ///< Where its traffic and footprint are kept, or kNoSlot.
  std::uint64_t first_mark;  ///< In Control::marks.
};

struct RegionUse {
  std::uint8_t read;
  std::uint8_t written;
};

enum class Problem : std::uint32_t { None, OutOfBounds, Misaligned, Trap };

/// One of the problems at a site. Threads race to store it, so it is no wider than one store.
struct alignas(16) Fault {
  std::uint64_t address;
  Problem problem : 2;
  Space space : 3;
  std::uint64_t thread : 11;
  std::uint64_t block : 48;
};

struct Status {
  std::uint64_t blocks_started;
  std::uint64_t stopped_in_loop;  ///< (file + 1) << 32 | line of a loop that `stop` ended.
  std::uint32_t any_fault;
  /// The host sets it to make all threads leave. No other access may bring its cache line into an SM.
  alignas(128) std::uint32_t stop;
};

struct BlockTimes {
  std::uint64_t start_ns;
  std::uint64_t end_ns;
  std::uint64_t sm;
};

struct TraceHeader {
  std::uint64_t clock;
  std::uint32_t site;
  std::uint32_t mask;  ///< 0 where the lane was not the first of its event.
  std::uint32_t detail;
  Space space;
};

/// Column l of a warp's nth record holds the nth event of lane l, so the parts of a diverged warp never compete for a
/// place. It is followed by 32 values of Control::value_bytes.
struct alignas(32) TraceRecord {
  TraceHeader headers[32];
  std::uint64_t addresses[32];
};

/// Pointers are device addresses.
struct Control {
  Status* status;

  const Region* regions;  ///< Sorted by base.
  RegionUse* region_uses;
  std::uint32_t region_count;
  /// Clears the bits by which an address in shared memory names its block within a cluster.
  std::uint32_t shared_offset_mask;
  std::uint32_t shared_end;
  std::uint32_t site_count;
  Fault* faults;             ///< By site.
  std::uint64_t* variables;  ///< The addresses of KernelPlan::variables, each plus 1; by variable, then lane.

  // The count pass. SMs share few counters, so each of the shards holds all counters, then all traffic.
  std::uint64_t* shards;
  std::uint32_t shard_mask;
  std::uint32_t shard_words;
  std::uint32_t traffic_word;  ///< Where in a shard the loaded and stored sectors of each slot begin.
  std::uint32_t footprint_shift;
  std::uint64_t* footprints;  ///< By slot, then load or store, then block >> footprint_shift.
  std::uint64_t footprint_entries;
  /// By block & block_mask: a sum, over every thread's arrivals, of a hash of the barrier's site.
  std::uint64_t* barrier_signatures;
  std::uint32_t* finished_threads;  ///< By block & block_mask.
  std::uint64_t block_mask;
  /// If not null, the bytes that are written are marked here, as MarkedValues reads them.
  unsigned char* marks;

  // The trace pass, which runs in place of the count pass when there are blocks to trace.
  std::uint32_t traced_count;
  std::uint32_t trace_cap;
  std::uint32_t record_bytes;
  std::uint32_t value_bytes;
  std::uint64_t traced_blocks[kMaxTracedBlocks];
  std::uint32_t* trace_lengths;  ///< By traced warp, then lane. More than trace_cap where records were dropped.
  unsigned char* trace;  ///< Records by their number, then by traced warp, so that the used part is in one piece.

  // The schedule pass.
  BlockTimes* times;
  std::uint64_t timed_blocks;
};

}  // namespace wg::probes
