// The trials of one launch as points to plot: over block shapes, or over the values of one constant.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/explain/speed_words.h"
#include "viz/model/sizing/sizing.h"

namespace wg::viz {

struct SweepPoint {
  Dim3 block;
  std::int64_t value = 0;         ///< The constant's, else the block's x.
  const Launch* trial = nullptr;  ///< Null until it has finished.
  bool can_run = false;
  Occupancy occupancy;  ///< Calculated, so it is there before the trial.
  double warp_share = 0;
  /// Absent unless the trial was counted in full.
  std::optional<std::uint64_t> sectors;
  std::optional<std::uint64_t> wavefronts;
  std::shared_ptr<const Speed> speed;
  bool is_likely_best = false;  ///< By its estimate.
  bool is_fastest = false;      ///< Correct, and not to be told from the fastest correct one.
  bool is_suggested = false;    ///< Of the size that cudaOccupancyMaxPotentialBlockSize gives.
};

struct SweepPoints {
  std::string constant;            ///< Empty for shapes.
  std::vector<SweepPoint> points;  ///< By value.
  Forecast forecast;

  /// `own` is the launch that they are trials of.
  void add_estimates(SpeedModel& speeds, const Launch& own);

  [[nodiscard]] bool is_two_dimensional() const;
  [[nodiscard]] std::vector<const Launch*> trials() const;
  /// How many shapes can run and have not.
  [[nodiscard]] std::size_t untried() const;
  /// Such as "32 same. Fastest: 128 threads, 4.1 µs." Empty before the first trial.
  [[nodiscard]] std::string summary() const;
};

/// The shapes that `sizing` sweeps. With `all_held`, also each other block that was tried in the same way.
[[nodiscard]] SweepPoints shape_points(const Recording& recording, const Sizing& sizing, bool all_held);

/// One sweep for each constant that has been tried.
[[nodiscard]] std::vector<SweepPoints> constant_points(const Recording& recording, const Launch& own);

}  // namespace wg::viz
