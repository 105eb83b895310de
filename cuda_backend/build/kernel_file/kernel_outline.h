// What the stock host program's launch will be, as far as that can be told before its kernel is disassembled.
#pragma once

#include "core/analysis/launch_outline.h"
#include "cuda_backend/build/host/job.h"
#include "cuda_backend/plan/plan.h"

namespace wg::build {

/// `draft` is from ModuleService::draft(). Nothing is taken from it that the disassembly could change.
[[nodiscard]] LaunchOutline outline_of(const KernelPlan& draft, const HostJob& job);

}  // namespace wg::build
