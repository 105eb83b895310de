// What each site of a kernel means for the order of memory accesses, read from its opcode.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/analysis/matrix/matrix_forms.h"
#include "core/trace/events.h"

namespace wg {

enum class Strength : std::uint8_t {
  Plain,
  Volatile,
  /// An atomic, or a load or store that is relaxed, acquires or releases.
  Atomic,
};

/// For whom a site makes the thread's earlier accesses visible.
enum class FenceScope : std::uint8_t { None, Block, Cluster, Grid };

/// What a thread keeps groups of, until it waits for them.
enum class WorkKind : std::uint8_t { Copies, BulkCopies, Products };

/// What a site does that has operands, in the sense of core/trace/operands.h.
enum class SyncRole : std::uint8_t {
  None,
  CloseGroup,
  AwaitGroups,
  ArriveInCluster,
  AwaitCluster,
  // At a barrier in memory.
  Initialise,
  Arrive,
  ArriveAndExpectBytes,
  ExpectBytes,
  /// As st.async does after its store.
  BringBytes,
  /// The phase is to last until the thread's copies have arrived. The first of these also counts as an arrival.
  ArriveAfterCopies,
  HoldForCopies,
  AwaitParity,
  AwaitToken,
  // Bulk copies: from global memory, to it, and from one block to another.
  CopyIn,
  CopyOut,
  CopyAcross,
  WarpgroupProduct,
};

struct SyncRule {
  SiteKind kind = SiteKind::Load;
  std::uint8_t bytes = 0;
  /// One bit for each of those bytes that counts as accessed.
  std::uint32_t used_bytes = 0;
  std::uint32_t line = 0;
  Strength strength = Strength::Plain;
  /// Of a fence, or of an access that releases.
  FenceScope fence = FenceScope::None;
  /// The threads against which an access is atomic.
  FenceScope reach = FenceScope::Grid;
  SyncRole role = SyncRole::None;
  WorkKind work = WorkKind::Copies;
  /// An arrival that later phases do without.
  bool drops = false;
  /// A write that goes on after its instruction. It is that of a cp.async if it `copies`.
  bool is_async = false;
  /// A matrix instruction, for which all lanes of the warp meet.
  bool joins_lanes = false;
  /// A store of what a load has fetched.
  bool copies = false;
  /// A load, or an atomic whose new value depends on the old. An exchange may be a first write.
  bool needs_value = false;
  /// As Site::only_decides.
  bool only_decides = false;
  bool is_compare_and_swap = false;
  /// An atomic that changes nothing when it is done again, so that code may first look whether it is needed.
  bool is_idempotent = false;
  /// A barrier at which threads wait, unlike bar.arrive.
  bool waits = false;
  /// A barrier that all threads must reach through the same instruction, as __syncthreads() is.
  bool is_aligned = false;
};

/// As SyncRule::used_bytes.
[[nodiscard]] inline std::uint32_t used_bytes_of(const Site& site) {
  return (site.bytes < 32 ? (1U << site.bytes) - 1 : ~0U) & ~site.unused_bytes;
}

class SyncRules {
 public:
  explicit SyncRules(std::span<const Site> sites);

  [[nodiscard]] const SyncRule& operator[](std::uint32_t site) const { return rules_[site]; }
  /// Without any, no flag or lock orders anything.
  [[nodiscard]] bool has_fences() const { return has_fences_; }
  [[nodiscard]] bool has_deciding_loads() const { return has_deciding_loads_; }
  [[nodiscard]] bool has_cluster_barrier() const { return has_cluster_barrier_; }
  /// Whether it has asynchronous copies or products, or barriers in memory.
  [[nodiscard]] bool has_async_work() const { return has_async_work_; }
  /// Whether a site could reach the shared memory of another block.
  [[nodiscard]] bool may_reach_other_blocks() const { return may_reach_other_blocks_; }
  /// For a site whose role is WarpgroupProduct.
  [[nodiscard]] const ProductForm& product_at(std::uint32_t site) const { return products_.at(site); }

 private:
  std::vector<SyncRule> rules_;
  bool has_fences_ = false;
  bool has_deciding_loads_ = false;
  bool has_cluster_barrier_ = false;
  bool has_async_work_ = false;
  bool may_reach_other_blocks_ = false;
  std::map<std::uint32_t, ProductForm> products_;
};

}  // namespace wg
