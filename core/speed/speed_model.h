// Estimates the launches of one recording, and keeps what several of them need.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <tuple>

#include "core/speed/estimate.h"

namespace wg {

class SpeedModel {
 public:
  /// The recording must outlive this. It may grow.
  explicit SpeedModel(const Recording& recording) : recording_(&recording) {}

  [[nodiscard]] const Recording& recording() const { return *recording_; }

  /// Null unless the launch has complete counts. One with no trace is taken to use the caches as the latest launch of
  /// its kernel and shape that has one.
  [[nodiscard]] std::shared_ptr<const Speed> of(const Launch& launch);

  /// The right ones among the trials whose estimates are too close to the least to be told from it, the least first.
  [[nodiscard]] std::vector<const Launch*> likely_best(std::span<const Launch* const> trials);

 private:
  /// A kernel, and the sides of a grid and block.
  using Shape = std::array<std::uint32_t, 7>;
  /// A launch's number, and how many traces it has.
  using Source = std::pair<std::uint32_t, std::size_t>;

  /// Null if there is none.
  [[nodiscard]] const Launch* latest_traced_like(const Launch& launch);

  const Recording* recording_;
  std::map<std::uint32_t, KernelCode> code_;
  /// Indices of the launches up to `looked_at_`.
  std::map<Shape, std::size_t> traced_;
  std::size_t looked_at_ = 0;
  /// The latest of each shape.
  std::map<Shape, std::pair<Source, BlockSample>> samples_;
  /// By launch, the source of its sample, and whether it has footprints.
  std::map<std::tuple<std::uint32_t, Source, bool>, std::shared_ptr<const Speed>> speeds_;
};

}  // namespace wg
