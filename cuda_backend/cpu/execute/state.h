// What the parts of the executor share: of a launch, of a processor core and of a block.
#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/cluster_address.h"
#include "core/trace/clusters.h"
#include "cuda_backend/cpu/decode/program.h"
#include "cuda_backend/cpu/execute/access/address_pattern.h"
#include "cuda_backend/cpu/execute/access/copy_costs.h"
#include "cuda_backend/cpu/execute/access/global_view.h"
#include "cuda_backend/cpu/execute/async/cluster_barrier.h"
#include "cuda_backend/cpu/execute/async/memory_barrier.h"
#include "cuda_backend/cpu/execute/barriers.h"
#include "cuda_backend/cpu/execute/observer.h"
#include "cuda_backend/cpu/memory/device_heap.h"
#include "cuda_backend/cpu/memory/kernel_output.h"
#include "cuda_backend/cpu/memory/textures.h"
#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/engine/findings/fault_findings.h"
#include "cuda_backend/engine/link/detail_limits.h"
#include "cuda_backend/plan/shared_window.h"

namespace wg::engine::cpu {

/// The array that a site's address is worked out from. A local one counts from its routine's first local variable.
struct Reach {
  /// None if it is not known.
  Space space = Space::None;
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
  /// Whether an access anywhere else in that space is wrong.
  bool confines = false;
};

/// Does not change while the launch runs.
struct LaunchState {
  const Program* program = nullptr;
  std::span<const Site> sites;
  /// By site.
  std::vector<Reach> reach;
  const Device* device = nullptr;
  const DeviceMemory* memory = nullptr;
  const Textures* textures = nullptr;
  /// The module's constant memory. Empty if it has none.
  Region constants;
  std::uint32_t number = 0;
  LaunchShape shape;
  std::uint32_t blocks_per_sm = 0;
  std::uint64_t stack_bytes = 0;
  std::vector<std::byte> arguments;
  /// Where a cooperative launch keeps its barrier across the grid. 0 for any other launch.
  std::uint64_t workspace = 0;
  /// Set if the kernel calls it.
  const DeviceRuntime* runtime = nullptr;
  /// The most events that are kept of a traced warp.
  std::uint32_t trace_cap = kTraceCap;
  /// By site, for a twin: whether it is a mark, whose addresses are left out of traces.
  std::vector<bool> is_mark;

  [[nodiscard]] Clusters clusters() const { return {shape.grid, shape.cluster}; }
  [[nodiscard]] SharedWindow shared() const {
    return shared_window(*device,
                         program->dynamic_shared_start - first_shared_address(*device) + shape.dynamic_shared_bytes);
  }
  /// Past the highest address that the kernel may use.
  [[nodiscard]] std::uint64_t shared_end() const {
    return program->uses_reserved_shared ? shared().end : shared().own_end;
  }
  /// Where bytes of global or constant memory really are. Null unless they are all in one region.
  [[nodiscard]] const std::byte* data_at(Space space, std::uint64_t address, std::uint64_t bytes) const {
    const Region bank{0, constants.bytes, constants.data};
    const Region* region = space == Space::Constant ? &bank : memory->find(address);
    return region != nullptr && region->holds(address, bytes) ? region->at(address) : nullptr;
  }
  [[nodiscard]] std::uint32_t pc_of(const Op& op) const {
    return static_cast<std::uint32_t>(&op - program->ops.data());
  }
};

/// What only one block at a time may use, while no other runs.
struct Exclusive {
  UndoJournal journal;
  /// Set if the kernel uses the heap.
  DeviceHeap* heap = nullptr;
  KernelOutput* output = nullptr;
  /// Whether a block has needed it, so that it may depend on the blocks before it.
  bool was_needed = false;
};

/// What one processor core keeps, whichever blocks it runs.
struct Worker {
  struct Access {
    AddressPattern pattern;
    std::uint32_t region_hint = 0;
  };

  static constexpr std::size_t kSpaces = static_cast<std::size_t>(Space::MAX) + 1;

  explicit Worker(const LaunchState& launch)
      : accesses(launch.program->accesses), tallies(launch.sites.size()), store_ends(launch.sites.size()) {}

  [[nodiscard]] Tally& tally(std::uint32_t site, Space space) { return tallies[site][static_cast<std::size_t>(space)]; }

  std::vector<Access> accesses;
  std::vector<std::array<Tally, kSpaces>> tallies;
  /// By the site of a cp.async's store.
  std::map<std::uint32_t, CopyCosts> copy_costs;
  /// The first lane's address, from the load of a cp.async until its store.
  std::optional<std::uint64_t> copy_source;
  /// As StoreEnds.
  std::vector<std::uint64_t> store_ends;
};

/// What the blocks of a cluster share. Where a launch has no clusters, each block is one.
struct ClusterState {
  /// By rank.
  std::vector<BlockState*> blocks;
  /// Only for a program that is asynchronous.
  ClusterBarrier barrier;
  /// The waits that have been let fail since a thread last arrived anywhere, or looked for news in global memory.
  std::uint32_t failed_tries = 0;
};

inline constexpr std::uint64_t kAllProducts = UINT64_MAX;

struct BlockState {
  BlockState(const DeviceMemory& memory, std::span<LaunchObserver* const> watching, ClusterState& in, std::uint32_t as)
      : cluster(in), rank(as), global(memory), observers(watching, *this) {}
  BlockState(const BlockState&) = delete;
  BlockState& operator=(const BlockState&) = delete;

  [[nodiscard]] bool has_neighbours() const { return cluster.blocks.size() > 1; }

  ClusterState& cluster;
  const std::uint32_t rank;
  bool has_ended = false;
  std::uint64_t index = 0;
  /// The instructions that its warps have executed.
  std::uint64_t steps = 0;
  std::vector<std::byte> shared;
  GlobalView global;
  /// In this round. The checks keep them until its end.
  std::uint32_t global_accesses = 0;
  Barriers barriers;
  /// These three are only for a program that is asynchronous. The first is by address, and the others by warp.
  std::map<std::uint32_t, MemoryBarrier> memory_barriers;
  std::vector<CopyQueue> copies;
  /// How many of its warpgroup's products it has started; kAllProducts once it has exited.
  std::vector<std::uint64_t> products;
  /// A sum, over every thread's arrivals, of a hash of the barrier's site.
  std::uint64_t barrier_signature = 0;
  /// The first at each site.
  std::map<std::uint32_t, SiteFault> faults;
  /// The first that would make a real GPU fail the launch.
  std::optional<SiteFault> fatal_fault;
  BlockObservers observers;
};

/// A warp's time on a core.
struct Turn {
  const LaunchState& launch;
  Worker& worker;
  BlockState& block;
  /// Null while other blocks run too.
  Exclusive* exclusive = nullptr;

  /// Makes memory what the block has made it. False if the block must first wait until it runs alone.
  [[nodiscard]] bool claim_memory() const {
    if (exclusive == nullptr) return false;
    exclusive->was_needed = true;
    block.global.commit(exclusive->journal);
    return true;
  }
  /// The same, if the other blocks of its cluster would otherwise miss any of its stores.
  [[nodiscard]] bool show_stores_to_cluster() const {
    return !block.has_neighbours() || block.global.pending().is_empty() || claim_memory();
  }
};

/// A block cannot go on.
struct BlockFailure : std::exception {
  enum class Cause {
    StackOverflow,
    BadJump,
    ForeignCall,
    BadFree,
    BadParameter,
    BadTexture,
    OutsideSurface,
    MisalignedSurface,
    MisplacedBarrier,
    NoBarrier,
    NoRemoteBarrier,
    BadTensorMap,
    InterleavedTensor,
    NoSuchBlock,
    EndedBlock,
    Deadlock,
    EndlessWait,
  };

  BlockFailure(Cause why, std::uint32_t at, std::uint64_t in_block, std::uint32_t in_thread)
      : cause(why), pc(at), block(in_block), thread(in_thread) {}

  [[nodiscard]] bool is_stuck() const { return cause == Cause::Deadlock || cause == Cause::EndlessWait; }

  Cause cause;
  std::uint32_t pc;
  std::uint64_t block;
  std::uint32_t thread;
  /// For an endless wait: what it is for and what that lacks, as a clause.
  std::string detail;
  /// For a deadlock: that thread, and one that waits elsewhere.
  std::vector<Moment> moments;
};

}  // namespace wg::engine::cpu
