// What each site of a kernel means for the order of memory accesses, read from its opcode.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/events.h"

namespace wg {

enum class Strength : std::uint8_t {
  Plain,
  Volatile,
  /// An atomic, or a load or store that is relaxed, acquires or releases.
  Atomic,
};

/// For whom a site makes the thread's earlier accesses visible.
enum class FenceScope : std::uint8_t { None, Block, Grid };

struct SyncRule {
  SiteKind kind = SiteKind::Load;
  std::uint8_t bytes = 0;
  /// One bit for each of those bytes that counts as accessed.
  std::uint32_t used_bytes = 0;
  std::uint32_t line = 0;
  Strength strength = Strength::Plain;
  /// Of a fence, or of an access that releases.
  FenceScope fence = FenceScope::None;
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

 private:
  std::vector<SyncRule> rules_;
  bool has_fences_ = false;
  bool has_deciding_loads_ = false;
};

}  // namespace wg
