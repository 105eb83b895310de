// The passes over one stopped launch, in their order, and the events that come of them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>

#include "cuda_backend/engine/findings/trace_checks.h"
#include "cuda_backend/engine/memory/unwritten_memory.h"
#include "cuda_backend/gpu/passes/access_guard.h"
#include "cuda_backend/gpu/passes/count_pass.h"

namespace wg::engine::gpu {

/// All that it refers to must outlive the study.
struct StudySetup {
  const Driver* driver = nullptr;
  LaunchFeed* feed = nullptr;
  const Device* device = nullptr;
  const KernelPlan* plan = nullptr;
  /// How often the kernel was launched before.
  std::uint32_t earlier_launches = 0;
  /// Whether a kernel may rightly use memory that the driver knows nothing of.
  bool has_device_heap = false;
  bool reaches_host_memory = false;
  const UnwrittenMemory* unwritten = nullptr;
  const SurfaceArrays* surface_arrays = nullptr;
  /// How long a pass may take on a GPU that drives a display; 0 on any other.
  double watchdog_ms = 0;
  /// For a trial: what the checks have found in the program's own launch.
  std::span<const Finding> own_findings;
};

/// Methods throw EndProgram after Cancel, and what LaunchFeed::give_up() does after a timeout. They leave the memory
/// changed.
class LaunchStudy {
 public:
  /// Of the launch that `replayer` has, which may be a trial. The arguments must outlive this.
  LaunchStudy(const StudySetup& setup, Replayer& replayer, MemoryMap& memory, LaunchArrays& arrays)
      : setup_(setup),
        feed_(*setup.feed),
        memory_(memory),
        replayer_(replayer),
        arrays_(arrays),
        checks_(*setup.plan, replayer.request().grid, replayer.request().block) {}

  /// The count pass fills in `marks`, as Control::marks. If it is clean, `on_output` is called while memory holds its
  /// output.
  void run_passes(unsigned char* marks = nullptr, const std::function<void()>& on_output = {});
  /// Repeats the count pass for its output and `marks` alone. Returns as AccessGuard::run().
  std::optional<double> replay_with_marks(unsigned char* marks);
  /// Repeats the count pass to mark what it loads. Returns the arrays that it read, or nothing if it did not end.
  std::optional<std::vector<Allocation>> mark_reads(unsigned char* marks);
  /// What the latest count pass wrote to.
  [[nodiscard]] const std::vector<Allocation>& written() const { return written_; }

  /// Looks for races and faults of barriers in traces that are not sent, and so can be longer. After a clean count.
  void check_order(std::span<const std::uint64_t> unusual = {});
  /// Traces one more block.
  void trace_on_request(std::uint64_t block);
  /// In place of run_passes().
  void trace_only(std::uint64_t block);

  [[nodiscard]] bool has_counts() const { return has_counts_; }
  [[nodiscard]] bool has_faults() const { return has_faults_; }
  [[nodiscard]] std::optional<std::size_t> loose_ends() const { return checks_.loose_ends(); }
  [[nodiscard]] bool can_find_races() const { return checks_.can_find_races(); }
  [[nodiscard]] bool is_clean() const { return is_clean_; }
  /// Those on races, synchronisation and unwritten memory that have been sent.
  [[nodiscard]] std::span<const Finding> hazard_findings() const { return sent_hazards_; }
  /// Of a trial that is clean: as objection_to(). It then has no schedule or time.
  [[nodiscard]] std::optional<std::string> objection() const;
  /// Tells `memory` what the kernel as it is will write, if the passes have shown that. Returns whether they have.
  bool note_writes(UnwrittenMemory& memory) const;

 private:
  void send_counts(const CountPass& pass, double elapsed_ms, bool complete);

  /// Returns the blocks that are worth tracing for their faults, barriers or races.
  std::vector<std::uint64_t> count(unsigned char* marks);
  void report(std::vector<SiteFault> faults);
  void start_guard();
  void check_output();
  void check_reads();
  void send_hazards();
  bool discover_memory(std::span<const SiteFault> faults);
  /// Throws if a fault may be a rightful access to memory that cannot be saved.
  void require_known_memory(std::span<const SiteFault> faults) const;
  /// Only what the kernel reads counts: an output that was never initialised differs from run to run.
  void send_checksum();
  void schedule();
  void trace_chosen_blocks(std::span<const std::uint64_t> unusual);
  /// Only the probed clone reports where they lie, so a tallied count with no trace after it leaves them unlisted.
  void locate_local_arrays();
  void trace(std::span<const std::uint64_t> blocks, std::uint32_t cap = kTraceCap);
  /// The loop that the latest probed pass was stopped in.
  [[nodiscard]] std::optional<LoopPosition> last_loop() const;
  [[noreturn]] void give_up(const PassTimeout& timeout);

  StudySetup setup_;
  LaunchFeed& feed_;
  MemoryMap& memory_;
  Replayer& replayer_;
  LaunchArrays& arrays_;
  TraceChecks checks_;
  std::vector<Finding> sent_hazards_;
  /// Of the count pass.
  std::vector<probes::RegionUse> uses_;
  std::optional<AccessGuard> guard_;
  bool has_counts_ = false;
  bool has_faults_ = false;
  /// Whether the count pass ran to its end without a fault, so that the kernel is safe to run without probes.
  bool is_clean_ = false;
  std::vector<Allocation> written_;
  std::vector<std::uint64_t> store_ends_;
};

}  // namespace wg::engine::gpu
