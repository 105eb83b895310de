#include "cuda_backend/gpu/passes/schedule_pass.h"

#include <algorithm>
#include <set>

#include "cuda_backend/engine/sm_clock.h"
#include "cuda_backend/gpu/driver/driver_queries.h"

namespace wg::engine::gpu {
namespace {

/// The clone may need fewer registers than the kernel, and so fit more often. Unused shared memory evens that out.
std::uint64_t shared_bytes_for_same_residency(const KernelRunner& runner, CUfunction clone) {
  const Driver& driver = runner.driver();
  const LaunchRequest& request = runner.request();
  const std::uint32_t wanted = resident_blocks(driver, request.function, request, request.dynamic_shared_bytes);
  std::uint64_t low = request.dynamic_shared_bytes;
  if (resident_blocks(driver, clone, request, low) <= wanted) return low;

  const CUdevice device = driver.current_device();
  const int most = driver.attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                   driver.attribute(clone, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  driver.check(driver.function_set_attribute(clone, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most));
  for (std::uint64_t high = most; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    if (resident_blocks(driver, clone, request, middle) > wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// PTX does not promise that SMs are numbered without gaps.
void close_gaps(std::vector<std::uint16_t>& sms, std::uint32_t sm_count) {
  if (std::ranges::max(sms) < sm_count) return;
  const std::set<std::uint16_t> distinct(sms.begin(), sms.end());
  const std::vector<std::uint16_t> used(distinct.begin(), distinct.end());
  for (std::uint16_t& sm : sms) sm = static_cast<std::uint16_t>(std::ranges::lower_bound(used, sm) - used.begin());
}

}  // namespace

Schedule run_schedule_pass(KernelRunner& runner, std::uint32_t sm_count, std::uint64_t max_blocks) {
  const Dim3 grid = runner.request().grid;
  const Dim3 threads = runner.request().block;
  const bool is_flat = grid.volume() == grid.x && threads.volume() == threads.x && grid.x <= max_blocks &&
                       !runner.plan().flat_scheduled_symbol.empty();
  CUfunction clone = runner.clone(is_flat ? runner.plan().flat_scheduled_symbol : runner.plan().scheduled_symbol);
  const std::uint64_t shared_bytes = shared_bytes_for_same_residency(runner, clone);
  probes::Control control{};
  control.timed_blocks = static_cast<std::uint32_t>(std::min(grid.volume(), max_blocks));
  control.timed_rows = (control.timed_blocks - 1) / grid.x + 1;
  const std::size_t pace_offset = control.timed_blocks * sizeof(probes::BlockTimes);
  const DeviceBuffer buffer(runner.driver(), pace_offset + sizeof(probes::ClockPace));
  control.times = buffer.at<probes::BlockTimes>();
  runner.set_control(control);

  // In a short launch the first run mostly shows the code being fetched.
  constexpr double kShortMs = 1;
  const auto run = [&] {
    runner.stream().zero(buffer.address(), buffer.bytes());
    return runner.run(clone, shared_bytes).value();
  };
  if (run() < kShortMs && !runner.request().is_routine) run();

  // An SM's speed changes with its load, so it is measured right after the run.
  const Stream& stream = runner.stream();
  launch_helper(runner.driver(), clone, probes::kPaceSymbol, buffer.address() + pace_offset, stream.get());
  const std::vector<probes::BlockTimes> times = stream.download(control.times, control.timed_blocks);
  Schedule schedule = refined_schedule(times, stream.download(buffer.at<probes::ClockPace>(pace_offset), 1).front());
  close_gaps(schedule.sm, sm_count);
  return schedule;
}

}  // namespace wg::engine::gpu
