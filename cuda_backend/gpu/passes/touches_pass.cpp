#include "cuda_backend/gpu/passes/touches_pass.h"

#include <algorithm>

#include "core/analysis/divide_up.h"
#include "cuda_backend/gpu/passes/count_pass.h"
#include "cuda_backend/probes/edges.h"

namespace wg::engine::gpu {
namespace {

constexpr std::uint64_t kMaxEdges = 2 * ByteRanges::kMost;

/// In order. If there are more than kMaxEdges, then so many of them and one more.
std::vector<std::uint64_t> find_edges(KernelRunner& runner, probes::EdgeSearch job) {
  constexpr std::uint32_t kThreads = 256;
  const Stream& stream = runner.stream();
  const DeviceBuffer edges(runner.driver(), (kMaxEdges + 2) * sizeof(std::uint64_t));
  stream.zero(edges.address(), sizeof(std::uint64_t));
  job.edges = edges.at<std::uint64_t>();
  job.room = kMaxEdges + 1;
  const auto blocks = static_cast<std::uint32_t>(divide_up(job.end - job.first + 1, kThreads));
  launch_helper(runner.driver(), runner.request().function, probes::kEdgesSymbol, {{blocks, 1, 1}, {kThreads, 1, 1}},
                &job, stream.get());
  std::vector<std::uint64_t> found =
      stream.download(job.edges + 1, std::min(stream.download(job.edges, 1).front(), job.room));
  std::ranges::sort(found);
  return found;
}

ByteRanges marked_ranges(KernelRunner& runner, const unsigned char* marks, const Allocation& array) {
  using probes::kBytesPerMark;
  const std::uint64_t start = array.base / kBytesPerMark * kBytesPerMark;
  probes::EdgeSearch job{.marks = marks, .end = divide_up(array.base + array.bytes - start, kBytesPerMark)};
  std::vector<std::uint64_t> edges = find_edges(runner, job);
  const bool is_whole = edges.size() <= kMaxEdges;
  if (!is_whole) {
    // A part that is too short to have too many.
    job.first = edges.front() / kBytesPerMark;
    job.end = std::min(job.end, job.first + kMaxEdges / kBytesPerMark - 1);
    edges = find_edges(runner, job);
  }
  ByteRanges ranges{.is_whole = is_whole};
  for (std::size_t i = 0; i + 1 < edges.size(); i += 2) ranges.add({start + edges[i], start + edges[i + 1]});
  return ranges;
}

}  // namespace

std::map<std::uint64_t, ByteRanges> run_touches_pass(KernelRunner& runner, AccessGuard& guard, const MemoryMap& memory,
                                                     std::span<const Allocation> arrays, probes::MarkUse use,
                                                     std::uint32_t sm_count) try {
  if (arrays.empty()) return {};
  const MarkLayout layout(memory);
  const DeviceBuffer marks(runner.driver(), layout.bytes, kScratchBytes);
  runner.stream().zero(marks.address(), marks.bytes());
  if (!CountPass(runner, guard, sm_count).run({}, marks.at<unsigned char>(), use)) return {};
  std::map<std::uint64_t, ByteRanges> touched;
  for (const Allocation& array : arrays)
    touched[array.base] = marked_ranges(runner, marks.at<unsigned char>(layout.first.at(array.base)), array);
  return touched;
} catch (const ReplayTimeout& timeout) {
  if (!timeout.has_stopped) throw;
  return {};
} catch (const DriverError&) {
  if (runner.driver().context_synchronize() != CUDA_SUCCESS) throw;
  return {};
}

}  // namespace wg::engine::gpu
