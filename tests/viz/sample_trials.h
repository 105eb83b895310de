// A made-up launch on a GPU with the H200's limits, and made-up trials of it, for tests that need to know their times.
#pragma once

#include "core/analysis/costs/shapes.h"
#include "tests/viz/sample_transpose.h"

namespace wg::sample {

inline Device hopper() {
  return {.name = "Test GPU",
          .compute_major = 9,
          .sm_count = 132,
          .warps_per_sm = 64,
          .blocks_per_sm = 32,
          .registers_per_sm = 65536,
          .shared_bytes_per_sm = 233472,
          .reserved_shared_bytes = 1024};
}

/// A run that has stopped at its first launch.
inline std::vector<Event> stopped_run(Dim3 grid, Dim3 block, std::uint32_t registers = 16) {
  std::vector<Event> events = preamble();
  events[2] = hopper();
  const Transpose launch{.grid = grid, .block = block};
  LaunchBegin begin = launch.begin();
  begin.registers = registers;
  begin.static_shared_bytes = 0;
  begin.suggested_threads = 1024;
  begin.occupancy->shared_bytes_per_sm = hopper().shared_bytes_per_sm;
  for (Event& event : std::vector<Event>{
           begin, launch.arrays(), launch.counts(grid.volume()), launch.schedule(), Inputs{.launch = 1, .checksum = 7},
           Timing{.launch = 1, .median_us = 100, .min_us = 99, .max_us = 101, .samples = 9}, Stopped{.launch = 1}})
    events.push_back(std::move(event));
  return events;
}

/// What an engine answers to `shape`. The samples of its time lie within 1%.
inline std::vector<Event> answer(const TryShape& shape, double time_us, Result result = Result::Same,
                                 Trial trial = {.of_launch = 1}) {
  const Transpose launch{.launch = shape.trial, .grid = shape.grid, .block = shape.block};
  LaunchBegin begin = launch.begin();
  begin.static_shared_bytes = 0;
  begin.dynamic_shared_bytes = shape.dynamic_shared_bytes;
  begin.trial = std::make_unique<Trial>(std::move(trial));
  std::vector<Event> events{begin, Transpose{.launch = shape.trial}.arrays(), launch.counts(shape.grid.volume())};
  if (shape.detailed) events.emplace_back(launch.schedule());
  events.emplace_back(Timing{
      .launch = shape.trial, .median_us = time_us, .min_us = time_us * 0.99, .max_us = time_us * 1.01, .samples = 9});
  events.emplace_back(Verdict{.launch = shape.trial, .result = result, .message = "A made-up verdict."});
  events.emplace_back(LaunchEnd{.launch = shape.trial});
  events.emplace_back(Stopped{.launch = 1});
  return events;
}

}  // namespace wg::sample
