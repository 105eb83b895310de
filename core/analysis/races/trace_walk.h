// Tells the checks what the traces of one cluster hold, in an order that their barriers and flags allow.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/races/block_checks.h"

namespace wg {

/// A warp goes on until it needs another, so whatever it waits for has been seen by then. Clocks are compared only
/// within a block.
class TraceWalk {
 public:
  /// `traces` are by rank, and null for a block that has none. All that is passed by reference must outlive this.
  TraceWalk(const SyncRules& rules, GridOrder& grid, Dim3 block, std::uint64_t first_block,
            std::span<const BlockTrace* const> traces);

  /// Adds what it finds in shared and local memory. False if a trace ends before its threads do.
  bool run(Hazards& found);

  /// That of rank 0.
  [[nodiscard]] BlockChecks& first_checks() { return blocks_.front().checks; }

 private:
  struct Warp {
    const WarpTrace* trace = nullptr;
    BlockChecks* checks = nullptr;
    std::uint32_t number = 0;
    std::size_t next = 0;
    LaneMask live = 0;
    /// At the barrier for all threads.
    LaneMask waiting = 0;
    /// At a numbered barrier, or after reading what may be flags.
    LaneMask paused = 0;
    /// That barrier, until its phase is over.
    std::optional<std::uint32_t> barrier;
    std::vector<const TraceEvent*> flag_reads;
    /// The lanes whose latest event is a collective.
    LaneMask meeting = 0;

    [[nodiscard]] const TraceEvent& event() const { return trace->events[next]; }
    [[nodiscard]] bool is_spent() const { return next == trace->events.size(); }
    [[nodiscard]] bool is_cut() const { return is_spent() && (live & ~waiting) != 0; }
    [[nodiscard]] bool is_paused() const { return !is_spent() && (event().mask() & paused) != 0; }
    /// Whether nothing but its next event itself can hold it up.
    [[nodiscard]] bool is_free() const { return !is_spent() && (event().mask() & (waiting | paused)) == 0; }
  };

  struct Block {
    Block(const SyncRules& rules, GridOrder& grid) : checks(rules, grid) {}

    BlockChecks checks;
    std::vector<Warp> warps;

    /// Of those that pass the test, the warp whose next event came first. Null if there is none.
    [[nodiscard]] Warp* earliest(bool (Warp::*test)() const);
  };

  /// Each of these returns whether anything has moved on.
  bool run_warps();
  bool pass_with_all(Block& block);
  bool resume(Block& block);
  bool force(Block& block);
  /// Unless it `must`, it leaves out an event that has to wait.
  bool step(Warp& warp, bool must);

  bool follow(const Warp& warp, const TraceEvent& event, bool must);
  void arrive(Warp& warp, LanesAt at, std::uint32_t barrier);
  void access(Warp& warp, const TraceEvent& event, const SyncRule& rule);
  void meet(const Warp& warp, const TraceEvent& event, LanesAt at);

  const SyncRules& rules_;
  std::deque<Block> blocks_;
  std::vector<std::uint32_t> words_;
};

}  // namespace wg
