// One launch on the CPU, and the events that come of it.
#pragma once

#include <chrono>
#include <functional>
#include <set>
#include <span>

#include "cuda_backend/cpu/engine.h"
#include "cuda_backend/cpu/execute/checks/launch_checks.h"
#include "cuda_backend/cpu/execute/checks/read_marks.h"
#include "cuda_backend/cpu/execute/grid_run.h"
#include "cuda_backend/cpu/launch_totals.h"
#include "cuda_backend/engine/findings/hazard_findings.h"

namespace wg::engine::cpu {

/// While this exists, memory is as it was before the launch, and what is written to it will be undone.
class Rewind {
 public:
  Rewind(UndoJournal& journal, DeviceHeap heap) : journal_(journal), heap_(std::move(heap)) { journal_.exchange(); }
  Rewind(const Rewind&) = delete;
  Rewind& operator=(const Rewind&) = delete;
  ~Rewind() {
    exclusive.journal.exchange();
    journal_.exchange();
  }

  Exclusive exclusive{.heap = &heap_, .output = &unheard_};

 private:
  UndoJournal& journal_;
  DeviceHeap heap_;
  KernelOutput unheard_{.is_heard = false};
};

/// Methods throw EndProgram after Cancel, what LaunchFeed::give_up() does after a timeout, and Unsupported.
class LaunchRun {
 public:
  /// All the arguments must outlive this. Unless `is_watched`, only the launch's faults are sent.
  LaunchRun(const LaunchState& launch, const KernelPlan& plan, LaunchArrays& arrays, LaunchFeed& feed,
            Exclusive& exclusive, const DeviceHeap& heap_before, bool is_watched);

  /// Runs the kernel, once. `earlier_launches` is how often it was launched before.
  [[nodiscard]] LaunchResult run(std::uint32_t earlier_launches);

  /// Called after each round of run(), while no block runs.
  std::function<void(const GridRun&)> after_round;

  /// As StoreEnds. Empty unless run() has come to the kernel's end with no fault.
  [[nodiscard]] std::span<const std::uint64_t> store_ends() const { return store_ends_; }

  /// Those on races, synchronisation and unwritten memory that run() has sent.
  [[nodiscard]] std::span<const Finding> hazard_findings() const { return sent_hazards_; }

  /// As LooseEnds::count(), if run() has checked the launch.
  [[nodiscard]] std::optional<std::size_t> loose_ends() const { return loose_ends_; }

  /// In place of run(), and sends no result.
  void mark_reads(ReadMarks& reads);

  /// Traces one more block, by running it again from the memory that the launch started with.
  void trace_on_request(std::uint64_t block);
  /// In place of run(): runs the grid until the block is traced, or else that block `alone`.
  void trace_only(std::uint64_t block, bool alone);

  /// A block that shares nothing through atomics and the like can be run alone, unless it races with another.
  [[nodiscard]] bool traces_blocks_alone() const;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] LaunchResult run_grid(GridRun& grid);
  /// Ends the program after Cancel or at the timeout.
  void end_if_due(const GridRun& grid);
  /// That too. Returns whether it is time to tell the viewer how far the run has come.
  [[nodiscard]] bool is_tick(const GridRun& grid);
  [[nodiscard]] std::chrono::duration<double> elapsed() const { return Clock::now() - started_; }
  [[nodiscard]] LaunchResult report(const BlockFailure& failure);

  /// Sends the findings on races and synchronisation that are new, and notes their blocks.
  void send_hazards();
  /// After the run. It takes another if the first has shown that more can race than the code had told.
  void finish_checks();
  /// Runs the whole grid for one observer alone.
  void run_for(LaunchObserver& observer, Exclusive& exclusive);

  void send_counts(const GridRun& grid, bool complete);
  void send_progress(const GridRun& grid);
  void send_trace(Block& block, bool at_once);
  [[nodiscard]] Schedule schedule_below(std::uint64_t end) const;
  void replay(std::span<const std::uint64_t> blocks, bool alone);

  const LaunchState& launch_;
  const KernelPlan& plan_;
  LaunchArrays& arrays_;
  LaunchFeed& feed_;
  Exclusive& exclusive_;
  bool is_watched_;
  const DeviceHeap& heap_before_;
  LaunchTotals totals_;
  /// Empty for a launch that is not watched, and a kernel with none of the user's code.
  std::optional<LaunchChecks> checks_;
  HazardFindings hazard_findings_;
  std::vector<Finding> sent_hazards_;
  std::optional<std::size_t> loose_ends_;
  /// Where errors are to be seen.
  std::vector<std::uint64_t> faulty_blocks_;
  std::vector<std::uint64_t> store_ends_;
  Clock::time_point started_;
  Clock::time_point next_tick_;
  Clock::time_point latest_finish_;
  /// That of the oldest block, when one was last seen running.
  std::optional<LoopPosition> latest_loop_;
  std::uint64_t blocks_in_schedule_ = 0;
  std::set<std::uint64_t> traced_;
  bool has_finished_ = false;
};

}  // namespace wg::engine::cpu
