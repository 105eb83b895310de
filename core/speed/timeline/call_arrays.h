// The arrays that a run's calls are about, on the host and on the device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/speed/timeline/run_timeline.h"

namespace wg {

struct CallArray {
  /// The host code's name for it; a kernel's, where that has none or gives several arrays the same.
  std::string name;
  bool is_on_device = false;
  HostMemory memory = HostMemory::Pageable;
  /// Of ordinary host memory, only the part that is copied is known.
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
  /// As a kernel has it, or the array that it is copied to or from. Null if none does.
  const Array* typed = nullptr;
};

/// Each is an index into CallArrays::arrays.
struct CallEnds {
  /// The array that is made, freed, written, or copied to the host.
  std::optional<std::size_t> device;
  /// On the host; for a copy on the device, its source.
  std::optional<std::size_t> other;
  /// For a launch, by its own arrays.
  std::vector<std::optional<std::size_t>> of_launch;
};

struct CallArrays {
  std::vector<CallArray> arrays;
  /// As RunTimeline::calls.
  std::vector<CallEnds> ends;
};

[[nodiscard]] CallArrays call_arrays_of(const RunTimeline& timeline);

}  // namespace wg
