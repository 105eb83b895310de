// Finds work that uses the same bytes as other work, or as host code, with nothing to order the two.
#pragma once

#include <memory>
#include <string>

#include "cuda_backend/engine/host/calls/host_source.h"
#include "cuda_backend/engine/host/checks/run_findings.h"
#include "cuda_backend/engine/host/host_arrays.h"
#include "cuda_backend/engine/host/order/page_guards.h"

namespace wg::engine {

/// Not thread-safe.
class OrderChecks {
 public:
  /// All three must outlive this.
  OrderChecks(RunFindings& findings, const HostSource& source, const HostArrays& arrays)
      : findings_(&findings), source_(&source), arrays_(&arrays) {}

  /// The program can order its work in ways that are not seen, so there is nothing more to find.
  void give_up();
  /// The same for host code alone.
  void give_up_on_host() { watches_host_ = false; }
  void leave_managed_memory_alone() { guards_managed_ = false; }
  void note_stream() { has_streams_ = true; }

  /// Whether the uses of an array matter. `array` is null for a variable.
  [[nodiscard]] bool wants(const HostArray* array) const { return is_on_ && (has_streams_ || can_guard(array)); }
  /// `is_hidden` keeps the use from host code, which may have been told when it is safe.
  void add(const std::shared_ptr<const PendingWorkFacts>& work, const HostArray& array, UseKind kind, ByteRanges bytes,
           bool is_hidden = false);
  /// For a conflict that pending() has told of.
  void report_host_code(CallPlace place, const Conflict& conflict, bool writes);

  [[nodiscard]] PendingUses& pending() { return pending_; }
  [[nodiscard]] bool watches_host() const { return is_on_ && watches_host_; }

 private:
  [[nodiscard]] bool can_guard(const HostArray* array) const;
  [[nodiscard]] std::string work_text(const PendingWorkFacts& work, std::int32_t file) const;
  void report(const PendingUse& use, const Conflict& conflict, const HostArray& array);

  RunFindings* findings_;
  const HostSource* source_;
  const HostArrays* arrays_;
  PendingUses pending_;
  bool is_on_ = true;
  bool watches_host_ = true;
  bool guards_managed_ = true;
  bool has_streams_ = false;
};

}  // namespace wg::engine
