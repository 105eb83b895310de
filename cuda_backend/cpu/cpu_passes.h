// One run of a launch on the CPU, which counts, checks and traces at once, and the further runs that it may need.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cuda_backend/cpu/execute/cells/cell_watch.h"
#include "cuda_backend/cpu/execute/checks/launch_checks.h"
#include "cuda_backend/cpu/execute/checks/read_marks.h"
#include "cuda_backend/cpu/execute/grid_run.h"
#include "cuda_backend/cpu/launch_request.h"
#include "cuda_backend/cpu/launch_totals.h"
#include "cuda_backend/cpu/pass_timer.h"
#include "cuda_backend/engine/findings/hazard_findings.h"
#include "cuda_backend/engine/launch/executor.h"

namespace wg::engine::cpu {

class LoadedModule;

/// What a launch and its trials have in common. All that it refers to must outlive their passes.
struct PassSetup {
  const KernelPlan& plan;
  void* const* arguments;
  LoadedModule& module;
  const DeviceHeap& heap_before;
  /// If not, the count only runs the kernel, and finds its faults.
  bool is_studied = true;
};

/// Lists the kernel's shared, constant and local variables.
void add_variables(LaunchArrays& arrays, const KernelPlan& plan, const LaunchState& launch);
/// What the launch's arguments point into, and its variables.
[[nodiscard]] LaunchArrays arrays_of(const LaunchState& launch, const PassSetup& setup);

/// The passes also throw Unsupported.
class CpuPasses final : public PassExecutor, public Lookahead {
 public:
  /// All the arguments but `setup` must outlive this.
  CpuPasses(const PassSetup& setup, const LaunchState& launch, LaunchArrays& arrays, LaunchReporter& reporter,
            Exclusive& exclusive);

  [[nodiscard]] bool runs_once() const override { return true; }
  [[nodiscard]] LaunchArrays& arrays() override { return arrays_; }
  [[nodiscard]] bool read_array(const Array& array, std::uint64_t offset, std::span<std::byte> into) override;
  [[nodiscard]] Lookahead* lookahead() override { return this; }
  [[nodiscard]] std::vector<BlockTrace> scout(std::span<const std::uint64_t> blocks, LaunchArrays& arrays) override;
  void expect_cells(std::span<const Array> arrays, std::span<const CellRequest> requests) override;
  /// What the kernel reads is not known before it has run, so this covers all memory unless that has many allocations.
  /// New memory is zeroed, so that is safe.
  [[nodiscard]] std::uint64_t input_checksum() override;
  [[nodiscard]] CountResult count(const CountRequest& request) override;
  /// The count has seen them.
  [[nodiscard]] std::vector<SiteFault> check_reads() override { return {}; }
  [[nodiscard]] Touches touches(bool all) override;
  /// Takes another run only if the count has shown that more can race than the code had told.
  void check_order(std::span<const std::uint64_t> unusual) override;
  [[nodiscard]] std::optional<Schedule> schedule() override;
  [[nodiscard]] std::optional<Timing> time() override { return std::nullopt; }
  /// These two run the launch again from the memory that it started with, for the blocks that have no trace yet.
  void trace(std::span<const std::uint64_t> blocks) override;
  void trace_on_request(std::uint64_t block) override;
  /// Takes another run unless the count has followed these very windows.
  [[nodiscard]] std::vector<CellResult> read_cells(std::span<const CellRequest> requests) override;
  [[nodiscard]] TwinResult run_twin(const TwinRequest& request) override;
  [[nodiscard]] NewHazards take_hazards() override;
  [[nodiscard]] std::vector<Notice> coverage() const override { return coverage_; }
  [[nodiscard]] std::optional<std::size_t> loose_ends() const override { return loose_ends_; }

  /// Called after each round of the count, while no block runs.
  std::function<void(const GridRun&)> after_round;

  /// Of the count.
  [[nodiscard]] LaunchResult result() const { return result_; }
  /// As StoreEnds. Empty unless the count has come to the kernel's end with no fault.
  [[nodiscard]] std::span<const std::uint64_t> store_ends() const { return store_ends_; }

  /// What touches() has told.
  [[nodiscard]] const Touches& known_touches() const { return touches_; }

  /// In place of the count.
  void mark_reads(ReadMarks& reads);
  /// For a trial that is traced with no count: its blocks are taken to depend on each other as those of `own` do.
  void trace_as(const CpuPasses& own) { traces_blocks_alone_ = own.traces_blocks_alone_; }

 private:
  /// Returns the finding of a failure that has ended it.
  [[nodiscard]] std::optional<Finding> run_grid(GridRun& grid);
  [[nodiscard]] std::vector<std::string> limits_of_count() const;
  /// Runs the whole grid for one observer alone. After a fatal fault it ends as the count does.
  void run_for(LaunchObserver& observer, Exclusive& exclusive);
  void collect_hazards();
  /// Throws std::runtime_error unless the launch can be undone.
  void require_journal() const;

  [[nodiscard]] Counts counts_of(const GridRun& grid, bool complete) const;
  void send_progress(const GridRun& grid);
  void send_trace(Block& block, bool at_once);
  [[nodiscard]] Schedule schedule_below(std::uint64_t end) const;
  void replay(std::span<const std::uint64_t> blocks);

  PassSetup setup_;
  const LaunchState& launch_;
  LaunchArrays& arrays_;
  LaunchReporter& reporter_;
  Exclusive& exclusive_;
  PassTimer timer_;
  LaunchTotals totals_;

  /// Until check_order(). Empty for a launch that is not studied, and a kernel with none of the user's code.
  std::optional<LaunchChecks> checks_;
  /// From expect_cells() until read_cells().
  std::optional<CellWatch> expected_cells_;
  /// From the count until touches().
  std::optional<ReadMarks> reads_;
  Touches touches_;
  HazardFindings hazard_findings_;
  std::vector<Finding> new_hazards_;
  std::vector<Notice> coverage_;
  std::optional<std::size_t> loose_ends_;

  LaunchResult result_ = LaunchResult::Done;
  std::vector<std::uint64_t> store_ends_;
  /// As GridRun::next_block(). Empty until the count is over.
  std::optional<std::uint64_t> next_block_;
  bool has_finished_ = false;
  std::uint64_t blocks_in_schedule_ = 0;
  std::set<std::uint64_t> traced_;
  /// A block that shares nothing through atomics and the like can be run alone, unless it races with another.
  bool traces_blocks_alone_ = false;
};

}  // namespace wg::engine::cpu
