#include "cuda_backend/gpu/passes/time_pass.h"

#include <algorithm>
#include <chrono>

namespace wg::engine::gpu {

Timing run_time_pass(KernelRunner& runner) {
  const std::size_t most_samples = runner.request().is_routine ? 1 : 5;
  constexpr std::chrono::milliseconds kBudget(200);

  CUfunction function = runner.request().function;
  if (runner.plan().prints) {
    function = runner.clone(runner.plan().scheduled_symbol);
    runner.set_control({});
  }
  std::vector<double> samples_us;
  const auto deadline = std::chrono::steady_clock::now() + kBudget;
  while (samples_us.empty() || (samples_us.size() < most_samples && std::chrono::steady_clock::now() < deadline)) {
    samples_us.push_back(1000 * runner.run(function, runner.request().dynamic_shared_bytes).value());
  }
  std::ranges::sort(samples_us);
  Timing timing;
  timing.median_us = samples_us[(samples_us.size() - 1) / 2];
  timing.min_us = samples_us.front();
  timing.max_us = samples_us.back();
  timing.samples = static_cast<std::uint32_t>(samples_us.size());
  return timing;
}

}  // namespace wg::engine::gpu
