// Looks for races and faults of synchronisation in the traces of a launch, for an engine that sees no more than those.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/sync_rules.h"
#include "cuda_backend/engine/hazard_findings.h"

namespace wg {

class TraceChecks {
 public:
  /// `plan` must outlive this.
  TraceChecks(const KernelPlan& plan, Dim3 grid, Dim3 block);

  /// The blocks ran in one pass. They are not compared with those of an earlier call, since atomics may have shared out
  /// the work differently then. Returns only what has not been returned before.
  [[nodiscard]] std::vector<Finding> check(std::span<const BlockTrace> traces, std::span<const Array> arrays);

  /// What has been checked so far, as a sentence. Empty if that is all of the launch.
  [[nodiscard]] std::optional<std::string> coverage() const;

  /// As HazardFindings::take_limit_notice().
  [[nodiscard]] std::optional<std::string> take_limit_notice() { return findings_.take_limit_notice(); }

 private:
  Dim3 grid_;
  Dim3 block_;
  SyncRules rules_;
  HazardFindings findings_;
  /// Whether the kernel synchronises, or writes shared memory, with instructions that leave no trace.
  bool has_unseen_order_;
  bool has_unseen_writes_;
  std::set<std::uint64_t> checked_;
  std::set<std::uint64_t> cut_;
  std::size_t most_in_one_pass_ = 0;
};

}  // namespace wg
