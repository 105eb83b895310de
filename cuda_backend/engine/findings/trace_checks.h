// Looks for races and faults of synchronisation in the traces of a launch, for an engine that sees no more than those.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/races/sync_rules.h"
#include "cuda_backend/engine/findings/fault_findings.h"
#include "cuda_backend/engine/findings/hazard_findings.h"

namespace wg::engine {

class TraceChecks {
 public:
  /// `plan` must outlive this.
  TraceChecks(const KernelPlan& plan, Dim3 grid, Dim3 block, Dim3 cluster = {});

  /// The blocks ran in one pass. They are not compared with those of an earlier call, since atomics may have shared out
  /// the work differently then. Returns whether the traces reach to the end of all their threads.
  bool add(std::span<const BlockTrace> traces);
  /// What a pass over all threads has found, all of Problem::Unwritten.
  void add(std::span<const SiteFault> unwritten_reads);
  /// Only what has not been returned before.
  [[nodiscard]] std::vector<Finding> take_findings(std::span<const Array> arrays) {
    return findings_.add(hazards_, arrays);
  }

  /// As TraceHazards::loose_ends.
  [[nodiscard]] std::optional<std::size_t> loose_ends() const { return loose_ends_; }
  /// False if the kernel synchronises with instructions that leave no trace.
  [[nodiscard]] bool can_find_races() const { return !has_unseen_order_; }
  /// What has been checked so far, as a sentence. Empty if that is all of the launch.
  [[nodiscard]] std::optional<std::string> coverage() const;
  [[nodiscard]] std::optional<Notice> coverage_notice() const;

  /// As HazardFindings::take_limit_notice().
  [[nodiscard]] std::optional<std::string> take_limit_notice() { return findings_.take_limit_notice(); }

 private:
  Dim3 grid_;
  Dim3 block_;
  Dim3 cluster_;
  SyncRules rules_;
  Hazards hazards_;
  HazardFindings findings_;
  /// Whether the kernel orders warps, orders lanes, or writes shared memory with instructions that leave no trace.
  bool has_unseen_order_;
  bool has_unseen_meetings_;
  bool has_unseen_writes_;
  std::set<std::uint64_t> checked_;
  /// Those that were checked to their end.
  std::set<std::uint64_t> whole_;
  std::size_t most_in_one_pass_ = 0;
  std::optional<std::size_t> loose_ends_;
};

}  // namespace wg::engine
