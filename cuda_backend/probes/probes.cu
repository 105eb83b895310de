// The functions that instrumented kernels call. This is compiled to PTX, which the instrumenter appends to each module.
//
// A probe is called by all the lanes that reach its site (`present`), whatever their guard, and they leave it together.
// So the instruction after it runs with the same lanes as it would have without it.
//
// No probe may use an atomic that returns a value, or a volatile or otherwise strong load. ptxas takes those for
// possible spin loops and adds a YIELD, after which the branches of the user's kernel no longer rejoin.
#include "cuda_backend/probes/compare.cuh"
#include "cuda_backend/probes/control.h"
#include "cuda_backend/probes/costs.cuh"

using std::uint32_t;
using std::uint64_t;

extern "C" {
__device__ wg::probes::Control warpglass_control;
}

namespace wg::probes {
namespace {

#define WG_INLINE __device__ __forceinline__

/// The host changes the control block only between launches, so the read-only cache may serve it.
template <class T>
WG_INLINE T setting(const T& field) {
  return __ldg(&field);
}

template <class T>
WG_INLINE T* setting(T* const& field) {
  return static_cast<T*>(__cvta_global_to_generic(__ldg(reinterpret_cast<const uint64_t*>(&field))));
}

#define WG_SETTING(field) setting(warpglass_control.field)

#define WG_REDUCE(operation, place, amount) \
  asm volatile("red.global." operation " [%0], %1;" ::"l"(__cvta_generic_to_global(place)), amount : "memory")

WG_INLINE void add(uint64_t* counter, uint64_t amount) { WG_REDUCE("add.u64", counter, "l"(amount)); }

WG_INLINE uint64_t block_index() { return (uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
WG_INLINE uint32_t thread_index() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
WG_INLINE uint32_t block_threads() { return blockDim.x * blockDim.y * blockDim.z; }

WG_INLINE uint32_t sm_id() {
  uint32_t sm;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  return sm;
}

WG_INLINE uint64_t now_ns() {
  uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// Predicated, so that it adds no branch that could change where the kernel's own branches rejoin.
WG_INLINE void exit_if(bool condition) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p exit; }" ::"r"(static_cast<uint32_t>(condition)));
}

WG_INLINE bool told_to_stop() {
  uint32_t stop;
  asm volatile("ld.global.nc.L1::no_allocate.u32 %0, [%1];"
               : "=r"(stop)
               : "l"(__cvta_generic_to_global(&WG_SETTING(status)->stop)));
  return stop != 0;
}

WG_INLINE bool tracing() { return WG_SETTING(traced_count) != 0; }
WG_INLINE uint64_t block_slot() { return block_index() & WG_SETTING(block_mask); }

WG_INLINE uint64_t* shard() {
  return WG_SETTING(shards) + uint64_t{sm_id() & WG_SETTING(shard_mask)} * WG_SETTING(shard_words);
}

struct Site {
  uint32_t index;
  uint32_t bits;

  WG_INLINE Kind kind() const { return static_cast<Kind>((bits >> shape::kKindShift) & shape::kFieldMask); }
  WG_INLINE uint32_t bytes() const { return (bits >> shape::kBytesShift) & shape::kFieldMask; }
  WG_INLINE uint32_t machine_bytes() const { return (bits >> shape::kMachineBytesShift) & shape::kFieldMask; }
  WG_INLINE bool exits() const { return kind() == Kind::Exit || kind() == Kind::Trap; }
  WG_INLINE bool is(uint32_t flag) const { return (bits & flag) != 0; }
};

WG_INLINE void count(Site site, Space space, uint32_t lanes, Cost cost) {
  if (!leads(lanes)) return;
  const uint32_t plane = site.is(shape::kGeneric) ? static_cast<uint32_t>(space) - 1 : 0;
  Counter& counter = reinterpret_cast<Counter*>(shard())[plane * WG_SETTING(site_count) + site.index];
  add(&counter.requests, 1);
  if (lanes != 0xffffffff) add(&counter.idle_lanes, 32 - __popc(lanes));
  if (cost.ideal != 0) add(&counter.ideal, cost.ideal);
  if (cost.actual != cost.ideal) add(&counter.excess, cost.actual - cost.ideal);
}

WG_INLINE void report(uint32_t site, Problem problem, Space space, uint64_t address) {
  Fault* place = WG_SETTING(faults) + site;
  if (place->problem != Problem::None) return;
  const Fault fault{address, problem, space, thread_index(), block_index()};
  uint64_t words[2];
  memcpy(words, &fault, sizeof fault);
  asm volatile("st.global.v2.u64 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(place)), "l"(words[0]), "l"(words[1]));
  WG_SETTING(status)->any_fault = 1;
}

/// Appends a record if this block is traced. Returns where this lane's value goes, or 0.
WG_INLINE uint64_t trace(Site site, Space space, uint32_t lanes, uint32_t detail, uint64_t address) {
  const uint32_t traced = WG_SETTING(traced_count);
  const uint64_t block = block_index();
  uint32_t place = 0;
#pragma unroll 1
  while (place < traced && WG_SETTING(traced_blocks[place]) != block) ++place;
  if (place == traced) return 0;

  const uint32_t block_warps = (block_threads() + 31) / 32;
  const uint32_t warp = place * block_warps + thread_index() / 32;
  const uint32_t cap = WG_SETTING(trace_cap);
  uint32_t& length = WG_SETTING(trace_lengths)[warp * 32 + lane_id()];
  const uint32_t number = length;
  if (number <= cap) length = (number + 1) | (site.exits() ? kLaneExited : 0);
  if (number >= cap) return 0;

  const uint64_t index = uint64_t{number} * traced * block_warps + warp;
  auto* record = reinterpret_cast<TraceRecord*>(WG_SETTING(trace) + index * WG_SETTING(record_bytes));
  if (leads(lanes)) record->headers[lane_id()] = {static_cast<uint64_t>(clock64()), site.index, lanes, detail, space};
  record->addresses[lane_id()] = address;
  return reinterpret_cast<uint64_t>(record + 1) + lane_id() * WG_SETTING(value_bytes);
}

/// A cooperative launch comes with a little memory of the driver's, for the barrier across the grid.
WG_INLINE bool is_grid_workspace(uint64_t address) {
  uint32_t high;
  uint32_t low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  const uint64_t base = uint64_t{high} << 32 | low;
  return base != 0 && address - base < 64;
}

/// The index of the last region that starts at or below the address.
WG_INLINE uint32_t region_at(uint64_t address) {
  const Region* regions = WG_SETTING(regions);
  uint32_t low = 0;
#pragma unroll 1
  for (uint32_t span = WG_SETTING(region_count); span > 1;) {
    const uint32_t half = span / 2;
    if (setting(regions[low + half].base) <= address) low += half;
    span -= half;
  }
  return low;
}

/// Notes that this lane touches `offset` of a region.
WG_INLINE void mark(uint32_t index, uint64_t offset, bool writes) {
  RegionUse& use = WG_SETTING(region_uses)[index];
  std::uint8_t& flag = writes ? use.written : use.read;
  if (flag == 0) flag = 1;

  const Region& region = WG_SETTING(regions)[index];
  const uint32_t slot = setting(region.slot);
  if (slot == kNoSlot || tracing()) return;
  // A 64-bit division is slow, and the float estimate is off by one at most.
  const uint64_t bin_bytes = setting(region.bin_bytes);
  uint32_t bin = static_cast<uint32_t>(static_cast<float>(offset) * setting(region.bins_per_byte));
  if (bin * bin_bytes > offset) --bin;
  if ((bin + 1) * bin_bytes <= offset) ++bin;
  uint64_t* footprint = WG_SETTING(footprints) + (slot * 2 + (writes ? 1 : 0)) * WG_SETTING(footprint_entries) +
                        (block_index() >> WG_SETTING(footprint_shift));
  const uint64_t bit = uint64_t{1} << bin;
  if ((*footprint & bit) == 0) WG_REDUCE("or.b64", footprint, "l"(bit));
}

WG_INLINE void mark_bytes(const Region& region, uint64_t address, uint32_t bytes) {
  const uint64_t marks = __ldg(reinterpret_cast<const uint64_t*>(&warpglass_control.marks));
  if (marks == 0) return;
  const uint64_t place =
      marks + setting(region.first_mark) + address / kBytesPerMark - setting(region.base) / kBytesPerMark;
  if (bytes < kBytesPerMark) {
    const uint32_t bits = ((1U << bytes) - 1) << (address % kBytesPerMark + 8 * (place % 4));
    WG_REDUCE("or.b32", __cvta_global_to_generic(place & ~uint64_t{3}), "r"(bits));
  }
#pragma unroll 1
  for (uint32_t word = 0; word < bytes / kBytesPerMark; ++word)
    static_cast<unsigned char*>(__cvta_global_to_generic(place))[word] = 0xf;
}

WG_INLINE void count_traffic(uint32_t lanes, uint32_t sector_leaders, uint32_t slot, bool writes) {
  const bool one_array = __all_sync(lanes, slot == __shfl_sync(lanes, slot, first_lane(lanes)));
  const uint32_t peers = one_array ? lanes : __match_any_sync(lanes, slot);
  if (slot == kNoSlot || !leads(peers)) return;
  add(shard() + WG_SETTING(traffic_word) + slot * 2 + (writes ? 1 : 0), __popc(peers & sector_leaders));
}

/// Counts the request that the machine makes for this access. `slot` is that of a global access's region.
template <Space kSpace>
WG_INLINE void count_access(Site site, uint32_t lanes, uint64_t address, uint32_t slot) {
  const uint32_t bytes = site.machine_bytes();
  if (bytes == 0) return;
  const uint64_t excess = address & (bytes - 1);
  if (site.is(shape::kFusedAcrossTurns)) {
    lanes = __ballot_sync(lanes, excess == 0);
    if (excess != 0) return;
  }
  address -= excess;
  Cost cost;
  if constexpr (kSpace == Space::Global) {
    uint32_t sector_leaders;
    cost = global_cost(lanes, address, bytes, sector_leaders);
    count_traffic(lanes, sector_leaders, slot, site.kind() != Kind::Load);
  } else if constexpr (kSpace == Space::Shared) {
    cost = shared_cost(lanes, address, bytes, site.kind() == Kind::Load,
                       site.kind() != Kind::Atomic || site.is(shape::kMergesLanes));
    if (site.is(shape::kCompareAndSwap)) cost = {2 * cost.actual, 2 * cost.ideal};
  } else if constexpr (kSpace == Space::Local) {
    cost = local_cost(lanes, address, bytes);
  } else {
    cost = constant_cost(lanes, address);
  }
  count(site, kSpace, lanes, cost);
}

/// `frame` is the local memory that the access must stay in: its size << 32 | its start, or 0 if that is not known.
template <Space kSpace>
WG_INLINE uint64_t access(Site site, uint32_t present, bool guard, uint64_t address, uint64_t frame) {
  const uint32_t lanes = __ballot_sync(present, guard);
  uint64_t result = 0;
  if (guard) {
    const uint32_t bytes = site.bytes();
    bool inside = true;
    uint32_t slot = kNoSlot;
    if constexpr (kSpace == Space::Global) {
      const uint32_t index = region_at(address);
      const Region& region = WG_SETTING(regions)[index];
      const uint64_t offset = address - setting(region.base);
      const uint64_t size = setting(region.bytes);
      inside = offset < size && size - offset >= bytes;
      if (inside) {
        slot = setting(region.slot);
        mark(index, offset, site.kind() != Kind::Load);
        if (site.kind() != Kind::Load) mark_bytes(region, address, bytes);
      } else {
        inside = is_grid_workspace(address);
      }
    } else if constexpr (kSpace == Space::Shared) {
      address &= WG_SETTING(shared_offset_mask);
      inside = address + bytes <= WG_SETTING(shared_end);
    } else if constexpr (kSpace == Space::Local) {
      address = static_cast<uint32_t>(address);
      inside = frame == 0 || uint64_t{static_cast<uint32_t>(address - frame)} + bytes <= frame >> 32;
    }
    const bool proceed = inside && (address & (bytes - 1)) == 0;
    const uint32_t suppressed = __ballot_sync(lanes, !proceed);
    if (!proceed && leads(suppressed))
      report(site.index, inside ? Problem::Misaligned : Problem::OutOfBounds, kSpace, address);
    if (tracing()) {
      result = trace(site, kSpace, lanes, suppressed, address);
    } else {
      count_access<kSpace>(site, lanes, address, slot);
    }
    if (proceed) result |= kProceed;
  }
  __syncwarp(present);
  return result;
}

WG_INLINE uint64_t hash_of(uint32_t site) {
  const uint64_t mixed = (site + uint64_t{1}) * 0x9e3779b97f4a7c15;
  return (mixed ^ (mixed >> 31)) * 0xbf58476d1ce4e5b9;
}

}  // namespace

#define WG_PROBE extern "C" __device__ __noinline__

WG_PROBE uint64_t warpglass_global(uint32_t site, uint32_t bits, uint32_t present, uint32_t guard, uint64_t address,
                                   uint64_t frame) {
  return access<Space::Global>({site, bits}, present, guard != 0, address, frame);
}

WG_PROBE uint64_t warpglass_shared(uint32_t site, uint32_t bits, uint32_t present, uint32_t guard, uint64_t address,
                                   uint64_t frame) {
  return access<Space::Shared>({site, bits}, present, guard != 0, address, frame);
}

WG_PROBE uint64_t warpglass_local(uint32_t site, uint32_t bits, uint32_t present, uint32_t guard, uint64_t address,
                                  uint64_t frame) {
  return access<Space::Local>({site, bits}, present, guard != 0, address, frame);
}

WG_PROBE uint64_t warpglass_constant(uint32_t site, uint32_t bits, uint32_t present, uint32_t guard, uint64_t address,
                                     uint64_t frame) {
  return access<Space::Constant>({site, bits}, present, guard != 0, address, frame);
}

/// Makes one request for each space that the lanes reach. Kernel parameters and other blocks' shared memory are in
/// none of them, and pass unseen.
WG_PROBE uint64_t warpglass_generic(uint32_t site, uint32_t bits, uint32_t present, uint32_t guard, uint64_t address,
                                    uint64_t frame) {
  const void* pointer = reinterpret_cast<const void*>(address);
  const bool shared = guard != 0 && __isShared(pointer);
  const bool local = guard != 0 && __isLocal(pointer);
  const bool constant = guard != 0 && __isConstant(pointer);
  const bool global = guard != 0 && !constant && __isGlobal(pointer) && !__isGridConstant(pointer);
  uint64_t result = guard != 0 && !(shared || local || constant || global) ? kProceed : 0;
  if (__any_sync(present, global)) result |= warpglass_global(site, bits, present, global, address, 0);
  if (__any_sync(present, shared))
    result |= warpglass_shared(site, bits, present, shared, __cvta_generic_to_shared(pointer), 0);
  if (__any_sync(present, local))
    result |= warpglass_local(site, bits, present, local, __cvta_generic_to_local(pointer), frame);
  if (__any_sync(present, constant)) {
    result |= warpglass_constant(site, bits, present, constant, __cvta_generic_to_constant(pointer), 0);
  }
  return result;
}

/// Every site that is no access. `operand` is a branch's condition or index, a barrier's number, or a member mask.
WG_PROBE uint64_t warpglass_event(uint32_t index, uint32_t bits, uint32_t present, uint32_t guard, uint32_t operand,
                                  uint32_t source_lane) {
  const Site site{index, bits};
  const uint32_t lanes = __ballot_sync(present, guard != 0);
  uint64_t result = 0;
  if (guard != 0) {
    uint32_t detail = operand;
    if (site.kind() == Kind::Branch) {
      const uint32_t staying = site.is(shape::kIndexed) ? __shfl_sync(lanes, operand, first_lane(lanes)) : 0;
      detail = __ballot_sync(lanes, operand != staying);
    }
    if (site.kind() == Kind::Trap && leads(lanes)) report(index, Problem::Trap, Space::None, 0);
    __syncwarp(lanes);
    if (tracing()) {
      result = trace(site, Space::None, lanes, detail, source_lane);
    } else {
      const bool diverges = site.kind() == Kind::Branch && detail != 0 && detail != lanes;
      count(site, Space::None, lanes, {diverges ? 1U : 0U, 0});
      if (leads(lanes)) {
        if (site.kind() == Kind::Barrier)
          add(WG_SETTING(barrier_signatures) + block_slot(), hash_of(index) * __popc(lanes));
        if (site.exits()) {
          WG_REDUCE("add.u32", WG_SETTING(finished_threads) + block_slot(), "r"(__popc(lanes)));
        }
      }
    }
  }
  __syncwarp(present);
  return result;
}

WG_PROBE void warpglass_enter() {
  const uint32_t present = __activemask();
  const bool stop = told_to_stop();
  if (!stop && !tracing() && thread_index() == 0) add(&WG_SETTING(status)->blocks_started, 1);
  __syncwarp(present);
  exit_if(stop);
}

/// Comes before every backward branch.
WG_PROBE void warpglass_loop(uint64_t position) {
  const uint32_t present = __activemask();
  // The flag is a trip to L2 away, so it is read only during one part in sixteen of the time.
  const bool stop = (clock() & 0xf000) == 0 && told_to_stop();
  if (stop) WG_SETTING(status)->stopped_in_loop = position;
  __syncwarp(present);
  exit_if(stop);
}

WG_PROBE void warpglass_variable(uint32_t index, uint64_t address) {
  // Each lane has a word of its own. ptxas takes a load from one address to give all lanes one value, and would not
  // rejoin them after the branch; but another warp's store can come between the halves of a 64-bit load.
  uint64_t& known = WG_SETTING(variables)[index * 32 + lane_id()];
  if (known == 0) known = address + 1;
}

/// Stands in for vprintf.
WG_PROBE int warpglass_print(uint64_t /*format*/, uint64_t /*arguments*/) { return 0; }

WG_PROBE void warpglass_block_starts() {
  const uint64_t block = block_index();
  if (thread_index() == 0 && block < WG_SETTING(timed_blocks)) {
    BlockTimes& times = WG_SETTING(times)[block];
    times.start_ns = now_ns();
    times.sm = sm_id();
  }
}

WG_PROBE void warpglass_threads_end() {
  const uint64_t block = block_index();
  if (leads(__activemask()) && block < WG_SETTING(timed_blocks)) {
    WG_REDUCE("max.u64", &WG_SETTING(times)[block].end_ns, "l"(now_ns()));
  }
}

/// Keeps the GPU busy while the host queues a kernel between two events, so that they time the kernel and not the host.
extern "C" __global__ void warpglass_hold(uint64_t duration_ns) {
  const uint64_t start = now_ns();
  while (now_ns() - start < duration_ns) {
  }
}

}  // namespace wg::probes
