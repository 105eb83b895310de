// The occupancy calculator: one SM filling with blocks, and occupancy against threads, registers and shared memory.
#pragma once

#include <vector>

#include "viz/views/frame.h"

namespace wg::viz {

class OccupancyPage {
 public:
  /// The GPUs on offer besides the run's own.
  void set_profiles(std::vector<Device> profiles) { profiles_ = std::move(profiles); }
  /// The chosen one's name; empty for the run's own, which is also what an unknown name chooses.
  [[nodiscard]] std::string profile_name() const { return gpu_ == 0 ? "" : profiles_[gpu_ - 1].name; }
  void choose_profile(const std::string& name) {
    const auto found = std::ranges::find(profiles_, name, &Device::name);
    gpu_ = found == profiles_.end() ? 0 : found - profiles_.begin() + 1;
  }
  /// `top` is a row for the choice of GPU.
  void draw(const Frame& frame, Rect top, Rect area);

 private:
  std::vector<Device> profiles_;
  std::size_t gpu_ = 0;  ///< 0 for the run's own; the profiles follow.
};

}  // namespace wg::viz
