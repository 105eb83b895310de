// What the launch policy asks of an engine. The policy decides what is done, and in which order; an executor does it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/engine/findings/fault_findings.h"
#include "cuda_backend/engine/launch/interruptions.h"
#include "cuda_backend/engine/link/launch_reporter.h"
#include "cuda_backend/engine/memory/byte_ranges.h"
#include "cuda_backend/engine/verdicts/memory_dump.h"

namespace wg::engine {

struct CountRequest {
  bool wants_footprints = false;
  /// Whether touches() is likely to be asked for all.
  bool wants_touches = false;
  /// For an executor that can trace while it counts. They are asked for again later.
  std::vector<std::uint64_t> blocks_to_trace;
};

struct CountResult {
  /// Not complete if the run was cut short.
  Counts counts;
  /// What has ended the run, if that is no fault at a site.
  std::optional<Finding> failure;
  /// The first at each site.
  std::vector<SiteFault> faults;
  std::optional<Footprints> footprints;
  /// As StoreEnds. Empty if the kernel may have written more than that tells.
  std::vector<std::uint64_t> store_ends;
  /// Worth tracing for their barriers or races, the most promising first.
  std::vector<std::uint64_t> unusual_blocks;
  /// A sentence on what the run left undone.
  std::optional<std::string> left_out;
  /// Sentences on any other limits of the results.
  std::vector<std::string> limits;
};

/// Findings on races, synchronisation and unwritten memory.
struct NewHazards {
  std::vector<Finding> findings;
  /// As HazardFindings::take_limit_notice().
  std::optional<std::string> limit;
};

/// A window of one of the launch's global or constant arrays, within its bounds.
struct CellRequest {
  std::uint32_t array = 0;
  CellWindow window;
};

/// The layers of Cells, with an entry for each cell. The last two may be empty where they would be all 0.
struct CellResult {
  std::vector<std::uint8_t> before;
  std::vector<std::uint8_t> after;
  std::vector<std::uint8_t> states;
  std::vector<std::uint64_t> writers;
  std::vector<std::uint32_t> reads;
};

/// Blocks to run as a kernel's twin. What it refers to lasts as long as the engine.
struct TwinRequest {
  /// Its one kernel is the twin.
  const ModulePlan* module = nullptr;
  /// Sorted.
  std::span<const std::uint64_t> blocks;
  /// The most events that are kept of one warp.
  std::uint32_t cap = 0;
};

struct TwinResult {
  /// They have the launch's own global arrays, at the same addresses. Always set.
  std::optional<LaunchArrays> arrays;
  /// Their marks need have no addresses.
  std::vector<BlockTrace> traces;
  /// A clause on why the traces end before their threads and the cap do. Else empty.
  std::string cut_short;
};

/// What comes before the count of an executor that runs once, and spares it a second run for the cells.
class Lookahead {
 public:
  virtual ~Lookahead() = default;

  /// Traces blocks as far as that changes nothing, and adds what they reach to `arrays`.
  [[nodiscard]] virtual std::vector<BlockTrace> scout(std::span<const std::uint64_t> blocks, LaunchArrays& arrays) = 0;
  /// Says what read_cells() is likely to be asked, for the count to follow.
  virtual void expect_cells(std::span<const Array> arrays, std::span<const CellRequest> requests) = 0;
};

/// The passes over one launch, which may be a trial. They return their results. Through the launch's reporter they send
/// only what cannot wait or is theirs alone: progress, live readings, traces, and notices about the executor's own
/// limits. All throw PassTimeout and EndProgram.
class PassExecutor {
 public:
  virtual ~PassExecutor() = default;

  /// Whether the count is the launch's one run: it changes memory for good, and follows every thread for the checks and
  /// the schedule. If not, each pass is a replay that takes its own time.
  [[nodiscard]] virtual bool runs_once() const = 0;
  /// Passes add to them.
  [[nodiscard]] virtual LaunchArrays& arrays() = 0;

  /// As ReadArray, of memory before or after the launch.
  [[nodiscard]] virtual bool read_array(const Array& array, std::uint64_t offset, std::span<std::byte> into) = 0;
  /// Null if the executor has no use for one.
  [[nodiscard]] virtual Lookahead* lookahead() = 0;

  /// Comes before the count if runs_once(), and else after it.
  [[nodiscard]] virtual std::uint64_t input_checksum() = 0;
  [[nodiscard]] virtual CountResult count(const CountRequest& request) = 0;
  /// Looks for reads of unwritten memory, which become hazards. Returns the other faults that it has met.
  [[nodiscard]] virtual std::vector<SiteFault> check_reads() = 0;
  /// After a count with no fault: the bytes that it writes of allocations that have unwritten parts; with `all`, all
  /// that it reads and writes. It may leave out what would take too long.
  [[nodiscard]] virtual Touches touches(bool all) = 0;
  /// Looks for races and faults of barriers. If it cannot do so in all blocks, it prefers `unusual`.
  virtual void check_order(std::span<const std::uint64_t> unusual) = 0;
  /// These two are empty if the executor cannot tell, as after a fault.
  [[nodiscard]] virtual std::optional<Schedule> schedule() = 0;
  [[nodiscard]] virtual std::optional<Timing> time() = 0;
  /// The policy's choice, which is sorted and may be empty.
  virtual void trace(std::span<const std::uint64_t> blocks) = 0;
  /// A block that the viewer has asked for. For a trial, no other pass comes before it.
  virtual void trace_on_request(std::uint64_t block) = 0;

  /// These two come after the count and the traces, or on request as trace_on_request() does. The message of a
  /// std::runtime_error other than GpuLost is a clause that says why there is no result; the launch goes on.
  [[nodiscard]] virtual std::vector<CellResult> read_cells(std::span<const CellRequest> requests) = 0;
  [[nodiscard]] virtual TwinResult run_twin(const TwinRequest& request) = 0;

  /// Those that any pass has found since the last call.
  [[nodiscard]] virtual NewHazards take_hazards() = 0;
  /// What the checks have not seen.
  [[nodiscard]] virtual std::vector<Notice> coverage() const = 0;
  /// As LooseEnds::count(), if the checks know it.
  [[nodiscard]] virtual std::optional<std::size_t> loose_ends() const = 0;
};

/// A trial of a shape that the GPU can launch.
struct ShapeTrial {
  LaunchShape shape;
  std::uint32_t blocks_per_sm = 0;
  LaunchReporter reporter;
  /// They are kept so that a later trace has the same indices.
  std::optional<LaunchArrays> arrays;
};

/// The cause of a count that ends early with no error.
inline constexpr const char* kOutlastsWatchdog = "it runs longer than this GPU's display allows";

/// Runs a stopped launch again, in its own shape or another. What is done for a trial leaves the launch as it was, also
/// when it throws. The message of a std::runtime_error other than GpuLost is a clause that gives the cause.
class ReplayExecutor {
 public:
  using UseOutputs = std::function<void(const Outputs&)>;
  /// Once the trial has been counted, the outputs hold what it wrote beside what the program's own launch did.
  using UseTrial = std::function<void(PassExecutor&, const Outputs&)>;

  virtual ~ReplayExecutor() = default;

  /// Those of the program's own launch. Only if that is valid.
  [[nodiscard]] virtual PassExecutor& own_passes() = 0;
  /// Calls `use` with what the program's own launch writes or reads, if that can be known. Returns whether it has.
  virtual bool with_own_outputs(Dumped what, const UseOutputs& use) = 0;

  /// Fills in the trial's arrays, or throws if it cannot be run.
  virtual void prepare(ShapeTrial& trial) = 0;
  virtual void with_trial(ShapeTrial& trial, const UseTrial& use) = 0;
  /// Calls `use` with what the trial reads beside what the program's own launch does, unless that has an error.
  virtual void with_reads(ShapeTrial& trial, const UseOutputs& use) = 0;
};

/// What the policy has settled about a launch. It lasts until the launch is over.
struct LaunchContext {
  LaunchReporter& reporter;
  /// If not, the run has reached its limit, and the launch's events go unheard.
  bool is_recorded = true;
  /// Whether it keeps the GPU's limits, as far as fit() has been asked.
  bool is_valid = true;
  /// How many launches of the kernel have been studied.
  std::uint32_t earlier_launches = 0;
  /// For an executor that runs once. The kernel has been found to wait at the site `poll`, so the program must go on
  /// beside it. Throws EndProgram.
  std::function<void(std::uint32_t poll)> detach;
};

/// One launch of the program's, on one engine. The functions are in the order in which the policy calls them.
class LaunchExecutor {
 public:
  virtual ~LaunchExecutor() = default;

  /// Gets ready to study the launch, or returns a sentence on why it is left alone. If it throws, nothing is recorded.
  [[nodiscard]] virtual std::optional<std::string> prepare() = 0;
  /// What the arguments may point into.
  [[nodiscard]] virtual const MemoryMap& memory() const = 0;
  /// As add_resources().
  [[nodiscard]] virtual std::optional<std::string> fit(LaunchBegin& begin) = 0;

  /// For a launch that is not studied: the passes whose count runs it. Null if go_ahead() does, or nothing can.
  [[nodiscard]] virtual PassExecutor* unstudied_run(LaunchContext& context) = 0;

  /// For one that is studied: a sentence on why the program can only be stopped at it, with no passes or trials.
  [[nodiscard]] virtual std::optional<std::string> reason_not_to_replay() = 0;
  [[nodiscard]] virtual ReplayExecutor& open_replays(LaunchContext& context) = 0;
  /// As fit(), for a kernel that has opted in to all the shared memory that it can have.
  [[nodiscard]] virtual std::optional<std::string> fit_trial(LaunchBegin& begin, const LaunchShape& shape) = 0;
  /// Called in the handler of what opening or using the replays has thrown. Reports it, or throws it on.
  virtual void recover(const std::runtime_error& error, LaunchContext& context) = 0;
  /// Leaves memory as the program expects it. Also after recover().
  virtual void close_replays() = 0;

  /// The last call for every launch. Makes the program's own launch, if it has yet to run. Returns CUDA's words if that
  /// has refused it for a fault of its own.
  [[nodiscard]] virtual std::optional<std::string> go_ahead(const LaunchContext& context) = 0;
};

}  // namespace wg::engine
