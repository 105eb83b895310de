// The passes over one stopped launch on the GPU, each of which is a replay.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/trace/clusters.h"
#include "cuda_backend/engine/findings/trace_checks.h"
#include "cuda_backend/engine/launch/executor.h"
#include "cuda_backend/engine/memory/unwritten_memory.h"
#include "cuda_backend/gpu/passes/access_guard.h"
#include "cuda_backend/gpu/passes/count_pass.h"
#include "cuda_backend/gpu/passes/unknown_memory.h"
#include "cuda_backend/gpu/replay/marked_outputs.h"
#include "cuda_backend/gpu/replay/twin_modules.h"

namespace wg::engine::gpu {

/// What a launch and its trials have in common. All that it refers to must outlive their passes.
struct PassSetup {
  const Driver* driver = nullptr;
  const Device* device = nullptr;
  const ModulePlan* module = nullptr;
  const KernelPlan* plan = nullptr;
  TwinModules* twins = nullptr;
  UnlistedMemory unlisted;
  const UnwrittenMemory* unwritten = nullptr;
  const SurfaceArrays* surface_arrays = nullptr;
  /// How long a pass may take on a GPU that drives a display; 0 on any other.
  double watchdog_ms = 0;
};

/// For a pass that the program can do without. Throws the error on, or GpuLost if it has spoilt the context.
[[noreturn]] void fail_softly(const Driver& driver, const DriverError& error);

/// The passes leave the memory changed. They also throw DriverError and GpuLost, and the count throws KernelWaits, or
/// another std::runtime_error if the kernel uses memory that cannot be saved.
class GpuPasses final : public PassExecutor {
 public:
  /// Of the launch that `runner` has. The arguments must outlive this. The count of a trial tells `outputs` what it
  /// writes.
  GpuPasses(const PassSetup& setup, LaunchReporter& reporter, KernelRunner& runner, MemoryMap& memory,
            LaunchArrays& arrays, MarkedOutputs* outputs = nullptr)
      : setup_(setup),
        reporter_(reporter),
        memory_(memory),
        runner_(runner),
        arrays_(arrays),
        outputs_(outputs),
        checks_(*setup.plan, runner.request().grid, runner.request().block, runner.request().cluster) {}

  [[nodiscard]] bool runs_once() const override { return false; }
  [[nodiscard]] LaunchArrays& arrays() override { return arrays_; }
  [[nodiscard]] bool read_array(const Array& array, std::uint64_t offset, std::span<std::byte> into) override;
  [[nodiscard]] Lookahead* lookahead() override { return nullptr; }
  /// Only what the kernel reads counts: an output that was never initialised differs from run to run.
  [[nodiscard]] std::uint64_t input_checksum() override;
  [[nodiscard]] CountResult count(const CountRequest& request) override;
  [[nodiscard]] std::vector<SiteFault> check_reads() override;
  /// A replay for the writes and one for the reads, unless the launch is routine.
  [[nodiscard]] Touches touches(bool all) override;
  /// In traces that are not sent, and so can be longer.
  void check_order(std::span<const std::uint64_t> unusual) override;
  [[nodiscard]] std::optional<Schedule> schedule() override;
  [[nodiscard]] std::optional<Timing> time() override;
  void trace(std::span<const std::uint64_t> blocks) override;
  void trace_on_request(std::uint64_t block) override;
  [[nodiscard]] std::vector<CellResult> read_cells(std::span<const CellRequest> requests) override;
  [[nodiscard]] TwinResult run_twin(const TwinRequest& request) override;
  [[nodiscard]] NewHazards take_hazards() override;
  [[nodiscard]] std::vector<Notice> coverage() const override;
  [[nodiscard]] std::optional<std::size_t> loose_ends() const override { return checks_.loose_ends(); }

  /// Repeats the count pass for its output and `marks` alone. Returns as AccessGuard::run().
  std::optional<double> mark_writes(unsigned char* marks);
  /// Repeats the count pass to mark what it loads. Returns the arrays that it read, or nothing if it did not end.
  std::optional<std::vector<Allocation>> mark_reads(unsigned char* marks);
  /// What the latest count pass wrote to.
  [[nodiscard]] const std::vector<Allocation>& written() const { return written_; }

  [[nodiscard]] bool has_counts() const { return has_counts_; }
  [[nodiscard]] bool has_faults() const { return has_faults_; }
  [[nodiscard]] bool is_clean() const { return is_clean_; }
  [[nodiscard]] bool can_find_races() const { return checks_.can_find_races(); }
  /// Tells `memory` what the kernel as it is will write, if the passes have shown that. Returns whether they have.
  bool note_writes(UnwrittenMemory& memory) const;

 private:
  static constexpr const char* kCannotBeStopped = "The kernel hung on the GPU, and could not be stopped.";
  static constexpr const char* kGoesOnAfterError = "it goes on for long after its error";

  void start_guard();
  /// Empty if it must be tried again: with more memory, or else with `tallies` cleared.
  [[nodiscard]] std::optional<CountResult> try_count(const CountRequest& request, unsigned char* marks, bool& tallies);
  [[nodiscard]] CountResult result_of(const CountPass& pass, const CountRequest& request, Counts counts,
                                      std::vector<SiteFault> faults);
  [[nodiscard]] Counts read_counts(const CountPass& pass, double elapsed_ms, bool complete);
  bool finds_more_memory(std::span<const SiteFault> faults);
  /// Also lists the arrays that only bad accesses reach.
  void describe(std::span<SiteFault> faults);

  /// Only the probed clone reports where they lie, so a tallied count with no trace after it leaves them unlisted.
  void locate_local_arrays();
  [[nodiscard]] Clusters clusters() const;
  /// With the rest of their clusters.
  void send_traces(std::span<const std::uint64_t> wanted, std::uint32_t cap);
  /// For read_cells() and run_twin(). Throws if the count has shown that they would not end.
  void prepare_extra_pass();
  /// Where a global or constant array lies in global memory.
  [[nodiscard]] std::optional<std::uint64_t> global_base_of(const Array& array) const;
  /// The loop that the latest probed pass was stopped in.
  [[nodiscard]] std::optional<LoopPosition> last_loop() const;
  /// Throws PassTimeout, or GpuLost if the program could have gone on but for a kernel that cannot be stopped.
  [[noreturn]] void time_out(const ReplayTimeout& timeout);

  PassSetup setup_;
  LaunchReporter& reporter_;
  MemoryMap& memory_;
  KernelRunner& runner_;
  LaunchArrays& arrays_;
  MarkedOutputs* outputs_;
  TraceChecks checks_;
  /// Of the count pass.
  std::vector<probes::RegionUse> uses_;
  std::optional<AccessGuard> guard_;
  bool has_counts_ = false;
  bool has_ended_ = false;
  bool has_faults_ = false;
  bool overruns_local_ = false;
  /// Whether the count pass ran to its end without a fault, so that the kernel is safe to run without probes.
  bool is_clean_ = false;
  std::vector<Allocation> written_;
  std::vector<std::uint64_t> store_ends_;
  Touches touches_;
};

}  // namespace wg::engine::gpu
