// Lets the HostWatch see what the program's host code does between its calls to CUDA.
#pragma once

#include "cuda_backend/engine/host/host_watch.h"

namespace wg::engine {

/// Call it once, before main(). `watch` must last as long as the process.
void watch_host_code(HostWatch& watch);

/// Null before that, and in a child process. Signal handlers and the C library's functions have no other way to it.
[[nodiscard]] HostWatch* watch_of_process();

/// Host code hands these bytes to the system.
void note_host_buffer(const void* buffer, std::size_t bytes, bool writes);

/// Has NVTX call this library, unless it is to call another tool.
void offer_to_nvtx();

}  // namespace wg::engine
