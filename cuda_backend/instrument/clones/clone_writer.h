// Writes a copy of a kernel, and of every function that it calls, for one pass.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cuda_backend/instrument/clones/probe_library.h"
#include "cuda_backend/instrument/clones/variable_reports.h"
#include "cuda_backend/plan/plan.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

enum class CloneKind {
  Probed,         ///< For the count and trace passes: a probe at every site.
  Tallied,        ///< For a faster count pass: it has inline probes, and gives up where a quick probe cannot serve.
  Scheduled,      ///< For the schedule pass: probes at entry and exit only.
  FlatScheduled,  ///< The same with fewer instructions, for a launch that has only an x and is timed whole.
};

struct Clone {
  std::string symbol;                              ///< Empty if the kernel can have no clone of that kind.
  std::vector<std::string> text;                   ///< To append to each unit.
  std::vector<std::set<QuickProbe>> quick_probes;  ///< What that text calls, in each unit.
  std::vector<ReportedVariable> variables;
  std::vector<std::int32_t> counted_with;  ///< As in KernelPlan.
};

struct CloneRequest {
  CloneKind kind = CloneKind::Probed;
  std::uint32_t kernel_id = 0;
  std::uint32_t own_registers = 0;
  std::uint32_t max_registers = 0;
  std::span<const OriginPlan> origins;
  /// Whether all that the kernel does to memory is at its sites.
  bool is_fully_counted = false;
};

/// No clone prints: the program's own launch does that. Code that has marks is a twin's.
[[nodiscard]] Clone write_clone(const ptx::KernelCode& code, std::span<const ptx::Module> units,
                                const ProbeLibrary& library, CloneRequest request);

}  // namespace wg::instrument
