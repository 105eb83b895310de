// What happens at each launch of a run, whichever engine runs it.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "core/text/regex.h"
#include "cuda_backend/engine/host/host_watch.h"
#include "cuda_backend/engine/launch/executor.h"
#include "cuda_backend/engine/launch/launch_replays.h"
#include "cuda_backend/engine/waits.h"

namespace wg::engine {

/// Kernels that come without a plan are numbered from here, above all those that have one.
inline constexpr std::uint32_t kFirstUnplannedKernel = 1U << 30;

/// A launch as the program asked for it.
struct ProgramLaunch {
  std::string_view symbol;
  /// Null for a kernel that we did not build. It must outlive the policy.
  const KernelPlan* plan = nullptr;
  LaunchShape shape;
  void* const* arguments = nullptr;
  CallOrigin origin;
  bool is_graph_node = false;
  /// The name of the kernel that has made the launch, if one has.
  std::string_view parent;
};

/// Where engines differ in what the user sees.
struct EngineTraits {
  /// Completes "so it ran", for a kernel that the user has not asked for.
  std::string_view unstudied = "untouched and uncounted";
  /// Whether an invalid launch is a place to stop and try other shapes, whichever kernel it is of.
  bool studies_all_invalid_launches = false;
};

/// Not thread-safe, but a launch that has been detached may be paused while others come and go.
class LaunchPolicy {
 public:
  /// `client` and `host` must outlive this.
  LaunchPolicy(Client& client, HostWatch& host, Configure settings, EngineTraits traits = {});

  /// These two come before the first launch.
  void describe(const Device& device) { client_->send(device); }
  void take_twins_from(TwinSource source) { values_.steps.twins.take_from(std::move(source)); }

  /// Takes a launch from its first event to its last. Throws EndProgram, and what the executor does not recover from.
  void launch(const ProgramLaunch& call, LaunchExecutor& executor);
  /// Lists work that runs out of the engine's sight as one launch, with a sentence on why.
  void list_untouched(std::string_view name, std::uint32_t call, std::string reason);
  /// Whether it is the program's own, and one that the user wants to see.
  [[nodiscard]] bool studies(const KernelPlan* plan) const;

  /// A steady clock that stands still only while the program waits for the viewer.
  [[nodiscard]] std::chrono::nanoseconds time_without_stops() const { return stop_clock_.now(); }

  /// How long the program may wait for a launch that it has moved past; empty if there is no limit.
  [[nodiscard]] std::optional<std::chrono::duration<double>> longest_wait() const;
  /// The program has been waiting so long for the detached launches. Past the limit, their passes time out.
  void note_waited(std::chrono::duration<double> time);
  /// The program has waited too long for a launch that no pass follows. Throws EndProgram.
  [[noreturn]] void time_out(const WaitingLaunch& waiting);

 private:
  class OpenLaunch;

  struct KernelRecord {
    std::uint32_t id = 0;
    std::uint32_t studied_launches = 0;
  };

  /// Describes the kernel to the viewer, if it is new.
  KernelRecord& introduce(const ProgramLaunch& call);
  /// Fills in all that does not depend on the executor, and sends it.
  void send_begin(LaunchBegin& begin, const ProgramLaunch& call);
  /// For the next launch.
  [[nodiscard]] std::optional<std::string> reason_not_to_study(const KernelPlan* plan) const;
  [[nodiscard]] LaunchReporter reporter_of(std::uint32_t launch) { return {*client_, settings_, budget_, launch}; }

  Client* client_;
  HostWatch* host_;
  Configure settings_;
  EngineTraits traits_;
  Regex kernel_pattern_;
  DetailBudget budget_;
  RunValues values_;
  std::uint32_t launches_ = 0;
  /// By the plan, or else by the symbol.
  std::map<std::pair<const KernelPlan*, std::string>, KernelRecord> kernels_;
  std::uint32_t next_unplanned_kernel_ = kFirstUnplannedKernel;
  std::set<LaunchReporter*> detached_;
  PausableClock stop_clock_;
};

}  // namespace wg::engine
