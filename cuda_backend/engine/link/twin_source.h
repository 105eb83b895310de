// Where an engine gets the twins of its kernels.
#pragma once

#include <functional>
#include <memory>

#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// Answers as ModuleRequest says: with no `waits`, null while the twin is being built. Throws std::runtime_error.
using TwinSource = std::function<std::unique_ptr<ModulePlan>(const KernelPlan& kernel, bool waits)>;

}  // namespace wg::engine
