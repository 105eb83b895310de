#include "cuda_backend/gpu/passes/unwritten_pass.h"

#include <algorithm>

#include "cuda_backend/gpu/passes/count_pass.h"
#include "cuda_backend/probes/differences.h"

namespace wg::engine::gpu {

bool reads_unwritten(std::span<const Allocation> inputs, const UnwrittenMemory& unwritten) {
  return std::ranges::any_of(
      inputs, [&](const Allocation& input) { return !unwritten.within(input.base, input.bytes).empty(); });
}

std::optional<std::vector<SiteFault>> run_unwritten_pass(KernelRunner& runner, AccessGuard& guard,
                                                         const MemoryMap& memory, const UnwrittenMemory& unwritten,
                                                         std::uint32_t sm_count) try {
  using probes::kBytesPerMark;
  const MarkLayout layout(memory);
  const DeviceBuffer marks(runner.driver(), layout.bytes);
  runner.stream().fill(marks.address(), marks.bytes(), probes::kWholeMark);
  for (const auto& [base, allocation] : memory.by_base()) {
    for (const ByteRange& range : unwritten.within(base, allocation.bytes)) {
      // A word that is partly written counts as written, unless the rest of it lies past the allocation.
      const std::uint64_t first = (range.begin + kBytesPerMark - 1) / kBytesPerMark;
      const std::uint64_t end =
          (range.end + (range.end == base + allocation.bytes ? kBytesPerMark - 1 : 0)) / kBytesPerMark;
      if (first < end)
        runner.stream().zero(marks.address() + layout.first.at(base) + first - base / kBytesPerMark, end - first);
    }
  }
  const bool has_ended =
      CountPass(runner, guard, sm_count).run({}, marks.at<unsigned char>(), probes::MarkUse::CheckedWrites).has_value();
  std::vector<SiteFault> faults = guard.faults();
  return has_ended || !faults.empty() ? std::optional(std::move(faults)) : std::nullopt;
} catch (const ReplayTimeout& timeout) {
  if (!timeout.has_stopped) throw;
  return std::nullopt;
} catch (const DriverError&) {
  if (runner.driver().context_synchronize() != CUDA_SUCCESS) throw;
  return std::nullopt;
}

}  // namespace wg::engine::gpu
