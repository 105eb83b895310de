#include "cuda_backend/gpu/passes/unwritten_pass.h"

#include <algorithm>

#include "cuda_backend/gpu/passes/count_pass.h"
#include "cuda_backend/probes/differences.h"

namespace wg::engine::gpu {
namespace {

/// From the allocation's first. A word that is partly written counts as written, unless the rest of it lies past the
/// allocation.
std::vector<ByteRange> unwritten_words(const Allocation& allocation, const UnwrittenMemory& unwritten) {
  using probes::kBytesPerMark;
  const std::uint64_t start = allocation.base / kBytesPerMark;
  std::vector<ByteRange> words;
  for (const ByteRange& range : unwritten.within(allocation.base, allocation.bytes)) {
    const std::uint64_t first = (range.begin + kBytesPerMark - 1) / kBytesPerMark;
    const std::uint64_t end =
        (range.end + (range.end == allocation.base + allocation.bytes ? kBytesPerMark - 1 : 0)) / kBytesPerMark;
    if (first < end) words.push_back({first - start, end - start});
  }
  return words;
}

void clear_marks(const Stream& stream, std::uint64_t marks, std::span<const ByteRange> words) {
  // A fill takes as long as uploading this many marks.
  constexpr std::uint64_t kMarksPerFill = 32768;
  if (words.empty()) return;
  const ByteRange hull{words.front().begin, words.back().end};
  if (hull.bytes() >= (words.size() - 1) * kMarksPerFill) {
    for (const ByteRange some : words) stream.zero(marks + some.begin, some.bytes());
    return;
  }
  std::vector<unsigned char> staged(hull.bytes(), probes::kWholeMark);
  for (const ByteRange some : words)
    std::ranges::fill(std::span(staged).subspan(some.begin - hull.begin, some.bytes()), 0);
  stream.upload<unsigned char>(device_pointer<unsigned char>(marks + hull.begin), staged);
}

}  // namespace

bool reads_unwritten(std::span<const Allocation> inputs, const UnwrittenMemory& unwritten) {
  return std::ranges::any_of(inputs,
                             [&](const Allocation& input) { return unwritten.has_some_of(input.base, input.bytes); });
}

std::optional<std::vector<SiteFault>> run_unwritten_pass(KernelRunner& runner, AccessGuard& guard,
                                                         const MemoryMap& memory, const UnwrittenMemory& unwritten,
                                                         std::uint32_t sm_count) try {
  const MarkLayout layout(memory);
  const DeviceBuffer marks(runner.driver(), layout.bytes);
  runner.stream().fill(marks.address(), marks.bytes(), probes::kWholeMark);
  for (const auto& [base, allocation] : memory.by_base()) {
    clear_marks(runner.stream(), marks.address() + layout.first.at(base), unwritten_words(allocation, unwritten));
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
