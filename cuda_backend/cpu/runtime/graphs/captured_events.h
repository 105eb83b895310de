// Events in captured streams, where they only say which nodes depend on which.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

/// As submit(). Only an event that `is_external` gets a node.
void submit_event(Runtime& runtime, cudaStream_t stream, const EventWork& work, bool is_external);

/// For a call that asks about the event, or waits for it on the host.
void require_not_captured(Runtime& runtime, cudaEvent_t event);

}  // namespace wg::engine::cpu
