// How an engine asks Warpglass for a module's plan. Each request has a connection of its own, so that any thread or
// process may ask, and none of this passes among the events.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "core/file/descriptor.h"
#include "cuda_backend/plan/plan.h"

namespace wg {

/// The engine's end. Blocks until the module is planned. Null if it has no plan. Throws std::runtime_error if Warpglass
/// does not answer.
[[nodiscard]] std::unique_ptr<ModulePlan> request_module(const std::filesystem::path& socket,
                                                         const ModuleRequest& request);

/// Gives null for a module that has no plan.
using ModuleProvider = std::function<std::unique_ptr<ModulePlan>(const ModuleRequest&)>;

/// Warpglass's end: answers the request of one connection. Throws MalformedData, and what `provider` throws.
void answer_module_request(Descriptor connection, const ModuleProvider& provider);

}  // namespace wg
