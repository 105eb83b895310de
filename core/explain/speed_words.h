// Estimates in words.
#pragma once

#include <functional>
#include <string>

#include "core/explain/headline.h"
#include "core/speed/speed_model.h"

namespace wg {

/// Such as "L1 and shared memory". It can follow "bound by".
[[nodiscard]] std::string_view limit_noun(Limit limit);
/// The same, to begin a line.
[[nodiscard]] std::string limit_title(Limit limit);

/// "estimate (calibrated)", with whatever else makes it less sure.
[[nodiscard]] std::string estimate_label(const Speed& speed);

/// Such as "L1 is the limit: DRAM is almost idle".
[[nodiscard]] Headline speed_headline(const Speed& speed);

/// A sentence each. There may be no reason.
struct Forecast {
  std::string choice;
  std::string reason;
};

/// Which of the trials of `own` is likely best, and why.
[[nodiscard]] Forecast forecast_of(SpeedModel& speeds, const Launch& own, std::span<const Launch* const> trials,
                                   const std::function<std::string(const Launch&)>& name_of);

}  // namespace wg
