// The work that a kernel asks the CUDA runtime for, which is done once the kernel has ended.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "cuda_backend/cpu/memory/device_memory.h"
#include "cuda_backend/engine/device_limits.h"

namespace wg::engine::cpu {

struct ChildWork {
  /// The address of the kernel to launch; 0 for a copy or a fill.
  std::uint64_t kernel = 0;
  LaunchShape shape;
  /// As they lie in the kernel's parameters.
  std::vector<std::byte> arguments;

  std::uint64_t to = 0;
  std::uint64_t from = 0;
  std::uint64_t bytes = 0;
  std::optional<int> fill;

  /// Whether it follows all the other work of its parent.
  bool is_tail = false;
  SourceLine line;
};

/// What one run of a kernel has told the runtime so far.
struct RuntimeCalls {
  std::vector<ChildWork> work;
  /// Launches whose arguments are still being written, by their buffers.
  std::map<std::uint64_t, ChildWork> drafts;
  /// By block and thread.
  std::map<std::pair<std::uint64_t, std::uint32_t>, int> last_errors;
  std::uint64_t used_bytes = 0;
};

/// What the host's runtime tells a kernel's.
struct DeviceRuntime {
  /// For arguments, and the names of errors.
  const Region* buffers = nullptr;
  /// Empty if no kernel has that address.
  std::function<std::optional<std::uint64_t>(std::uint64_t kernel)> argument_bytes;
  std::function<bool(const ChildWork&)> can_launch;
  const char* (*error_text)(int error, bool wants_name) = nullptr;
};

}  // namespace wg::engine::cpu
