// Writes what a clone's probes would write for accesses of global memory, branches, barriers and exits. It follows
// cuda_backend/probes/general.cuh, and finds every buffer through the control block that the host has uploaded.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cuda_backend/probes/cells.h"
#include "cuda_backend/probes/control.h"
#include "tests/driver/fake/memory.h"

namespace wg::test::fake {

/// One lane's execution of a site.
struct LaneStep {
  std::uint32_t site = 0;
  probes::Kind kind = probes::Kind::Exit;
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
  /// The parameter that the address is worked out from, or -1.
  int parameter = -1;
  std::uint64_t value = 0;
  /// Whether a branch jumps, or an access was suppressed.
  bool detail = false;

  [[nodiscard]] bool is_access() const { return bytes != 0; }
  [[nodiscard]] bool writes() const { return kind == probes::Kind::Store; }
};

[[nodiscard]] std::uint32_t sm_of(std::uint64_t block);

class ProbeModel {
 public:
  /// With `tally_rows`, by site, it is a tallied clone whose sites all have inline probes.
  ProbeModel(const Memory& memory, const probes::Control& control, std::span<const std::uint32_t> tally_rows)
      : memory_(&memory), control_(control), tally_rows_(tally_rows) {}

  /// Returns whether the block goes on.
  [[nodiscard]] bool start_block(std::uint64_t block, std::uint32_t threads);
  /// Notes an access before it is made, and returns whether it may be.
  [[nodiscard]] bool admits(const LaneStep& access, std::uint32_t thread);
  /// Counts or traces a warp whose lanes have taken these steps. Those at the earliest site go together.
  void end_warp(std::uint32_t warp, std::span<const std::vector<LaneStep>> lanes);

  /// In place of end_warp(), for a twin. Its sites are not those of a script, so its threads leave no event.
  void end_thread_unseen(std::uint32_t thread) const;

  [[nodiscard]] probes::Pass pass() const { return control_.pass; }
  /// As warpglass_linked.
  [[nodiscard]] std::uint64_t linked(std::uint64_t own) const;
  /// For a kernel that would loop for ever. If it is told to leave, it notes that line of the first file.
  [[nodiscard]] bool leaves_loop(std::uint32_t line) const;

 private:
  /// The lanes of one request, with their steps.
  struct Request {
    std::uint32_t lanes = 0;
    std::uint32_t detail = 0;
    std::vector<LaneStep> steps;
  };

  [[nodiscard]] std::uint32_t region_at(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t& shard_word(std::uint64_t word) const;
  void report(const LaneStep& access, std::uint32_t thread, probes::Problem problem, std::uint64_t origin) const;
  void use_marks(const LaneStep& access, std::uint32_t thread, const probes::Region& region) const;
  [[nodiscard]] bool is_counting() const { return control_.pass == probes::Pass::Count; }
  [[nodiscard]] std::uint64_t traced_place() const;
  void use_cells(const LaneStep& access, std::uint32_t thread, std::uint32_t region) const;
  void count(const Request& request) const;
  void trace(std::uint32_t warp, const Request& request);

  const Memory* memory_;
  probes::Control control_;
  std::span<const std::uint32_t> tally_rows_;
  std::uint64_t block_ = 0;
  std::uint32_t block_threads_ = 0;
  std::uint64_t clock_ = 5000;
};

/// The same job with the host's addresses.
[[nodiscard]] probes::CellJob on_host(const Memory& memory, probes::CellJob job);

}  // namespace wg::test::fake
