// The launches that repeat one, as the steps of a simulation do.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/trace/recording.h"

namespace wg::viz {

/// Fewer launches than this are no series.
inline constexpr std::size_t kLeastSeries = 3;

/// The next launch of the same kernel and shape, forwards or backwards, if only a few others lie between.
[[nodiscard]] std::optional<std::uint32_t> next_repeat(const Recording& recording, std::uint32_t launch, int direction);

/// In order, with the launch itself.
[[nodiscard]] std::vector<std::uint32_t> series_of(const Recording& recording, std::uint32_t launch);

}  // namespace wg::viz
