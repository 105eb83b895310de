// Where the traced threads of a launch touch one array.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/analysis/arrays/geometry.h"
#include "core/trace/recording.h"

namespace wg {

/// Of one thread. More tell nothing new about the rule.
inline constexpr std::size_t kMostSightings = 64;

/// By thread: its cells, sorted.
using Sightings = std::map<ThreadId, std::vector<Spot>>;

struct ArraySightings {
  /// Of all plain stores together.
  Sightings stores;
  /// Of all loads together, and of each of the first few.
  Sightings all_loads;
  std::vector<Sightings> loads;
  bool is_read = false;
  bool is_written = false;
};

[[nodiscard]] ArraySightings sightings_of(const Kernel& kernel, const Launch& launch, const Array& array,
                                          const Geometry& geometry);

}  // namespace wg
