// Adds what a second run has found out about a launch to the first run, in the first run's addresses.
// `original` is the launch in `first_run`, and `repeated` the same in `second_run`. All throw MalformedData.
#pragma once

#include <cstdint>

#include "core/trace/recording.h"

namespace wg::app {

/// These two add only what the first run lacks.
void carry_traces(Recording& first_run, const Launch& original, const Recording& second_run, const Launch& repeated);
void carry_steps(Recording& first_run, const Launch& original, const Recording& second_run, const Launch& repeated);

/// `cells` are of `repeated`, and `array` is their array's index in `original`.
void carry_cells(Recording& first_run, const Launch& original, std::uint32_t array, const Launch& repeated,
                 const KeptCells& cells);

/// A whole trial of a shape, which is new to the first run.
void carry_trial(Recording& first_run, const Recording& second_run, const Launch& trial);

}  // namespace wg::app
