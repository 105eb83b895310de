// The occupancy calculator: one SM filling with blocks, and occupancy against threads, registers and shared memory.
#pragma once

#include <vector>

#include "viz/views/frame.h"

namespace wg {

class OccupancyPage {
 public:
  /// The GPUs on offer besides the run's own.
  void set_profiles(std::vector<Device> profiles) { profiles_ = std::move(profiles); }
  /// `top` is a row for the choice of GPU.
  void draw(const Frame& frame, Rect top, Rect area);

 private:
  std::vector<Device> profiles_;
  std::size_t gpu_ = 0;  ///< 0 for the run's own; the profiles follow.
};

}  // namespace wg
