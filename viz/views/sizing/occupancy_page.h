// The occupancy calculator: one SM filling with blocks, and occupancy against threads, registers and shared memory.
#pragma once

#include <vector>

#include "viz/views/view_page.h"

namespace wg::viz {

class OccupancyPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;
  void note_look(const Navigator& navigator, Place& place) const override;
  void take_look(Navigator& navigator, const Place& place) override;
  void set_profiles(const std::vector<Device>& profiles) override { profiles_ = profiles; }

 private:
  [[nodiscard]] const Device& chosen_device(const Frame& frame) const;

  std::vector<Device> profiles_;  ///< The GPUs on offer besides the run's own.
  std::size_t gpu_ = 0;           ///< 0 for the run's own; the profiles follow.
};

}  // namespace wg::viz
