// Puts races and faults of synchronisation into words.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/analysis/races/causes.h"
#include "core/analysis/races/sync_rules.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

class HazardFindings {
 public:
  /// Of each kind, in one launch.
  static constexpr std::size_t kMaxFindings = 12;

  /// `plan` must outlive this.
  HazardFindings(const KernelPlan& plan, Dim3 grid, Dim3 block) : plan_(&plan), grid_(grid), block_(block) {}

  /// One for each cause that has had none yet, or now needs a wider cure. Code that is not the user's gets none.
  [[nodiscard]] std::vector<Finding> add(const Hazards& hazards, std::span<const Array> arrays);

  /// A sentence that says that add() has left findings out, if it has. It is returned only once.
  [[nodiscard]] std::optional<std::string> take_limit_notice();

 private:
  [[nodiscard]] const Site& site_of(const Moment& moment) const { return plan_->kernel->sites[moment.site()]; }
  [[nodiscard]] SourceLine line_of(const Moment& moment) const { return {site_of(moment).file, site_of(moment).line}; }
  [[nodiscard]] std::string thread_text(const Moment& moment, bool with_block) const;
  [[nodiscard]] std::string line_text(const Moment& moment, std::int32_t file) const;
  [[nodiscard]] std::string place_text(const Hazard& hazard, std::span<const Array> arrays) const;
  [[nodiscard]] std::string race_text(const Cause& race, std::int32_t file, std::span<const Array> arrays) const;
  [[nodiscard]] std::string remedy_text(const Cause& race) const;
  [[nodiscard]] std::string order_text(const Hazard& race, const SyncRules& rules) const;
  [[nodiscard]] Finding finding_of(Cause cause, std::span<const Array> arrays) const;

  const KernelPlan* plan_;
  Dim3 grid_;
  Dim3 block_;
  std::vector<Cause> told_;
  bool has_dropped_ = false;
  bool has_told_limit_ = false;
};

}  // namespace wg::engine
