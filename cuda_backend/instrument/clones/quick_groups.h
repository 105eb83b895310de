// Chooses the sites that have quick probes, and the accesses that can share one.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "cuda_backend/plan/plan.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// Accesses of one straight run of code, at fixed distances from each other. They cost the same, or nothing.
struct QuickGroup {
  /// The first of them, which calls the probe.
  std::uint32_t leader = 0;
  /// The bytes that they cover, from the leader's address.
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// By site. An access that is missing has general probes only.
using QuickGroups = std::map<std::uint32_t, QuickGroup>;

[[nodiscard]] QuickGroups find_quick_groups(const ptx::KernelCode& code, std::span<const OriginPlan> origins);

/// Whether the origin is one of the parameters that the probes are told about.
[[nodiscard]] bool is_from_parameter(const OriginPlan& origin);

/// Whether a site that is no access has a quick probe.
[[nodiscard]] bool is_quick_event(const ptx::Instruction& instruction, const Site& site);

}  // namespace wg::instrument
