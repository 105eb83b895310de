// What all probes use: their settings, the thread's place, and the counters and marks.
#pragma once

#include "cuda_backend/probes/control.h"
#include "cuda_backend/probes/costs.cuh"
#include "cuda_backend/probes/differences.h"

using std::uint32_t;
using std::uint64_t;

extern "C" {
__constant__ wg::probes::Control warpglass_control;
}

#define WG_INLINE __device__ __forceinline__
#define WG_PROBE extern "C" __device__ __noinline__
#define WG_SETTING(field) setting(warpglass_control.field)
#define WG_REDUCE(operation, place, amount) \
  asm volatile("red.global." operation " [%0], %1;" ::"l"(__cvta_generic_to_global(place)), amount : "memory")
/// Predicated, which is cheaper than a branch.
#define WG_REDUCE_IF(condition, operation, place, amount)                       \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p red.global." operation \
               " [%1], %2; }" ::"r"(static_cast<uint32_t>(condition)),          \
               "l"(__cvta_generic_to_global(place)), amount)

namespace wg::probes {

template <class T>
WG_INLINE T setting(const T& field) {
  return field;
}

template <class T>
WG_INLINE T* setting(T* const& field) {
  return static_cast<T*>(__cvta_global_to_generic(reinterpret_cast<uint64_t>(field)));
}

WG_INLINE void add(uint64_t* counter, uint64_t amount) { WG_REDUCE("add.u64", counter, "l"(amount)); }

WG_INLINE void add_if(bool condition, uint64_t* counter, uint64_t amount) {
  WG_REDUCE_IF(condition, "add.u64", counter, "l"(amount));
}

/// A grid's y and z have 16 bits each.
WG_INLINE uint64_t block_index() { return uint64_t{blockIdx.z * gridDim.y + blockIdx.y} * gridDim.x + blockIdx.x; }
WG_INLINE bool is_first_thread() { return (threadIdx.x | threadIdx.y | threadIdx.z) == 0; }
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

/// A weak load that this SM's cache does not serve.
WG_INLINE uint32_t fresh_byte(const void* place) {
  uint32_t byte;
  asm volatile("ld.global.L1::no_allocate.u8 %0, [%1];" : "=r"(byte) : "l"(__cvta_generic_to_global(place)) : "memory");
  return byte;
}

WG_INLINE bool counting() { return WG_SETTING(pass) == Pass::Count; }
WG_INLINE bool noting_cells() { return WG_SETTING(pass) == Pass::Cells; }
WG_INLINE uint32_t block_slot() { return static_cast<uint32_t>(block_index()) & WG_SETTING(block_mask); }
WG_INLINE uint32_t own_shard() { return sm_id() & WG_SETTING(shard_mask); }
WG_INLINE uint64_t* shard_at(uint32_t index) { return WG_SETTING(shards) + index * WG_SETTING(shard_words); }

struct Site {
  uint32_t index;
  uint32_t bits;

  WG_INLINE Kind kind() const { return static_cast<Kind>((bits >> shape::kKindShift) & shape::kFieldMask); }
  WG_INLINE uint32_t bytes() const { return (bits >> shape::kBytesShift) & shape::kFieldMask; }
  WG_INLINE uint32_t machine_bytes() const { return (bits >> shape::kMachineBytesShift) & shape::kFieldMask; }
  WG_INLINE Space space() const { return static_cast<Space>((bits >> shape::kSpaceShift) & shape::kSpaceMask); }
  WG_INLINE bool writes() const { return kind() != Kind::Load; }
  WG_INLINE bool exits() const { return kind() == Kind::Exit || kind() == Kind::Trap; }
  WG_INLINE bool is(uint32_t flag) const { return (bits & flag) != 0; }
};

WG_INLINE void count(uint64_t* shard, uint32_t row, uint32_t lanes, Cost cost, uint32_t usual) {
  Counter& counter = reinterpret_cast<Counter*>(shard)[row];
  const bool counts = leads(lanes);
  add_if(counts, &counter.requests, 1);
  add_if(counts & (lanes != 0xffffffff), &counter.idle_lanes, 32U - __popc(lanes));
  add_if(counts & (cost.ideal != usual), &counter.more_ideal, static_cast<int>(cost.ideal - usual));
  add_if(counts & (cost.actual != cost.ideal), &counter.excess, cost.actual - cost.ideal);
}

WG_INLINE void note_arrivals(bool counts, uint32_t barrier_row, uint64_t threads) {
  const uint32_t mixed = (barrier_row + 1) * 0x9e3779b1;
  add_if(counts, WG_SETTING(barrier_signatures) + block_slot(), threads * (mixed ^ mixed >> 15));
}

WG_INLINE void note_exits(bool counts, uint32_t threads) {
  WG_REDUCE_IF(counts, "add.u32", WG_SETTING(finished_threads) + block_slot(), "r"(threads));
}

/// Counts a site that is no access. For a branch, `detail` is the lanes that jump.
WG_INLINE void count_event(uint64_t* shard, uint32_t row, Site site, uint32_t lanes, uint32_t detail) {
  const bool diverges = site.kind() == Kind::Branch && detail != 0 && detail != lanes;
  count(shard, row, lanes, {diverges ? 1U : 0U, 0}, 0);
  if (site.kind() == Kind::Barrier) note_arrivals(leads(lanes), row, __popc(lanes));
  if (site.exits()) note_exits(leads(lanes), __popc(lanes));
}

/// The cost of a request to shared, local or constant memory. `address` is a multiple of the machine's bytes.
WG_INLINE Cost window_cost(Site site, Space space, uint32_t lanes, uint32_t address) {
  if (space == Space::Local) return local_cost(lanes, address, site.machine_bytes());
  if (space == Space::Constant) return constant_cost(lanes, address);
  const Cost cost =
      shared_cost(lanes, address, site.machine_bytes(), site.kind() == Kind::Load && !site.is(shape::kByRows),
                  site.kind() != Kind::Atomic || site.is(shape::kMergesLanes));
  return site.is(shape::kCompareAndSwap) ? Cost{2 * cost.actual, 2 * cost.ideal} : cost;
}

WG_INLINE void note_use(uint32_t region, bool writes) {
  RegionUse& use = WG_SETTING(region_uses)[region];
  std::uint8_t& flag = writes ? use.written : use.read;
  if (flag == 0) flag = 1;
}

WG_INLINE uint64_t* footprint_of(uint32_t slot, bool writes, uint32_t entry) {
  return WG_SETTING(footprints) + ((slot * 2 + (writes ? 1 : 0)) * WG_SETTING(footprint_entries) + entry);
}

WG_INLINE void note_store_end(bool is_highest, uint64_t* shard, Site site, uint64_t address) {
  WG_REDUCE_IF(is_highest, "max.u64", shard + WG_SETTING(ends_word) + site.index, "l"(address + site.bytes()));
}

/// The mark of the word at `address`, in the region that starts at `base`.
WG_INLINE unsigned char* mark_of(uint64_t first_mark, uint64_t base, uint64_t address) {
  return WG_SETTING(marks) + first_mark + (address / kBytesPerMark - base / kBytesPerMark);
}

WG_INLINE void add_to_mark(unsigned char* mark, uint32_t bits) {
  const uint32_t skew = reinterpret_cast<uint64_t>(mark) % 4;
  WG_REDUCE("or.b32", mark - skew, "r"(bits << 8 * skew));
}

WG_INLINE void mark_bytes(unsigned char* mark, uint64_t address, uint32_t bytes) {
  if (bytes < kBytesPerMark) add_to_mark(mark, ((1U << bytes) - 1) << address % kBytesPerMark);
#pragma unroll 1
  for (uint32_t word = 0; word < bytes / kBytesPerMark; ++word) mark[word] = kWholeMark;
}

}  // namespace wg::probes
