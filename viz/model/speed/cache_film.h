// A traced block's global loads, one line after another, in its share of L1.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/speed/block_sample.h"

namespace wg::viz {

class CacheFilm {
 public:
  /// More would be too small to tell apart.
  static constexpr std::size_t kMostVisits = 16384;

  struct Visit {
    /// Where in the cache the line is, and which of the block's lines it is, in the order of their first use.
    std::uint32_t slot = 0;
    std::uint32_t line = 0;
    std::optional<std::size_t> array;
    bool hits = false;
    bool evicts = false;
    /// Of the visits so far.
    std::uint32_t hit_count = 0;
    std::uint32_t eviction_count = 0;
    std::uint32_t line_count = 0;
    std::uint64_t fetched_sectors = 0;
    std::uint64_t distinct_sectors = 0;
  };

  CacheFilm() = default;
  CacheFilm(const Device& device, const Kernel& kernel, const Launch& launch, const BlockTrace& trace);

  [[nodiscard]] const std::vector<Visit>& visits() const { return visits_; }
  /// The lines that its share holds.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t lines() const { return visits_.empty() ? 0 : visits_.back().line_count; }
  /// Whether the block goes on after the last visit.
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }
  /// Where `place` is Visit::slot or Visit::line: the latest of the first `count` visits to each.
  [[nodiscard]] std::vector<std::optional<std::size_t>> latest(std::uint32_t Visit::* place, std::size_t places,
                                                               std::size_t count) const;

 private:
  std::vector<Visit> visits_;
  std::size_t capacity_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace wg::viz
