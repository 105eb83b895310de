#include "cuda_backend/gpu/passes/trace_pass.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/trace/lanes.h"
#include "cuda_backend/plan/traced_values.h"

namespace wg::engine::gpu {
namespace {

/// The traced blocks often end long before the grid.
constexpr std::chrono::milliseconds kTraceTick{2};

/// The downloaded records of one warp.
struct WarpRecords {
  std::span<const unsigned char> bytes;  ///< From its first record on.
  std::size_t stride = 0;
  std::size_t value_stride = 0;
  std::span<const std::uint32_t> lengths;
  std::uint32_t cap = 0;

  template <class T>
  [[nodiscard]] T read(std::size_t number, std::size_t offset) const {
    T value;
    std::memcpy(&value, bytes.subspan(number * stride + offset, sizeof value).data(), sizeof value);
    return value;
  }
};

/// By their clocks, which is their order for every lane.
std::vector<probes::TraceHeader> headers_of(const WarpRecords& records) {
  std::vector<probes::TraceHeader> headers;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    for (std::size_t number = 0; number < std::min(records.lengths[lane], records.cap); ++number) {
      const auto header = records.read<probes::TraceHeader>(number, lane * sizeof(probes::TraceHeader));
      if (header.mask != 0) headers.push_back(header);
    }
  }
  std::ranges::stable_sort(headers, {}, &probes::TraceHeader::clock);
  return headers;
}

/// No lane has more events than its warp, so the warp's first `cap` are whole.
WarpTrace assemble(const WarpRecords& records, std::span<const probes::TraceHeader> headers, std::uint64_t first_clock,
                   const std::vector<Site>& sites) {
  WarpTrace warp;
  warp.capped = headers.size() > records.cap || std::ranges::max(records.lengths) > records.cap;
  std::array<std::size_t, kWarpSize> events_of_lane{};
  for (const probes::TraceHeader& header : headers.first(std::min<std::size_t>(headers.size(), records.cap))) {
    const std::uint32_t words = traced_value_bytes(sites.at(header.site)) / sizeof(std::uint32_t);
    warp.events.emplace_back(header.clock - first_clock, header.site, header.mask, header.detail, warp.addresses.size(),
                             warp.values.size(), words, static_cast<Space>(header.space));
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (!has_lane(header.mask, lane)) continue;
      const std::size_t number = events_of_lane[lane]++;
      if (words == 0) continue;
      const std::size_t value = sizeof(probes::TraceRecord) + lane * records.value_stride;
      warp.addresses.push_back(
          records.read<std::uint64_t>(number, offsetof(probes::TraceRecord, addresses) + lane * sizeof(std::uint64_t)));
      for (std::uint32_t word = 0; word < words; ++word) {
        warp.values.push_back(records.read<std::uint32_t>(number, value + word * sizeof(std::uint32_t)));
      }
    }
  }
  return warp;
}

BlockTrace assemble(std::span<const WarpRecords> warps, const std::vector<Site>& sites) {
  std::vector<std::vector<probes::TraceHeader>> headers;
  std::uint64_t first_clock = UINT64_MAX;
  for (const WarpRecords& records : warps) {
    if (!headers.emplace_back(headers_of(records)).empty())
      first_clock = std::min(first_clock, headers.back().front().clock);
  }
  BlockTrace trace;
  for (std::size_t warp = 0; warp < warps.size(); ++warp)
    trace.warps.push_back(assemble(warps[warp], headers[warp], first_clock, sites));
  return trace;
}

}  // namespace

std::vector<BlockTrace> run_trace_pass(KernelRunner& runner, AccessGuard& guard, std::span<const std::uint64_t> blocks,
                                       std::uint32_t cap, std::span<const probes::RegionUse> known_uses) {
  const std::vector<Site>& sites = runner.plan().kernel->sites;
  const std::size_t block_warps = warps_in(runner.request().block);
  const std::size_t warps = blocks.size() * block_warps;

  probes::Control control{};
  control.traced_count = static_cast<std::uint32_t>(blocks.size());
  std::ranges::copy(blocks, control.traced_blocks);
  control.trace_cap = cap;
  for (const Site& site : sites) control.value_bytes = std::max(control.value_bytes, traced_value_bytes(site));
  control.record_bytes = sizeof(probes::TraceRecord) + kWarpSize * control.value_bytes;

  BufferLayout layout;
  const std::size_t lengths_offset = layout.add<std::uint32_t>(warps * kWarpSize);
  const std::size_t uses_offset = layout.add<probes::RegionUse>(known_uses.size());
  const std::size_t records_offset = layout.add<unsigned char>(cap * warps * control.record_bytes);
  const DeviceBuffer buffer(runner.driver(), layout.bytes());
  control.trace_lengths = buffer.at<std::uint32_t>(lengths_offset);
  control.trace = buffer.at<unsigned char>(records_offset);
  runner.stream().zero(buffer.address(), buffer.bytes());
  if (!known_uses.empty()) {
    control.known_uses = buffer.at<probes::RegionUse>(uses_offset);
    runner.stream().upload<probes::RegionUse>(control.known_uses, known_uses);
  }
  // Once every traced thread has exited or reached the cap, the rest of the grid need not run.
  const std::uint64_t threads = blocks.size() * runner.request().block.volume();
  std::vector<std::uint32_t> lengths;
  const auto is_unfinished = [&](double /*ms*/ = 0) {
    lengths = runner.side_stream().download(control.trace_lengths, warps * kWarpSize);
    return std::cmp_less(std::ranges::count_if(lengths, [cap](std::uint32_t length) { return length > cap; }), threads);
  };
  // But when some threads leave early, an unchecked access of the others might fault.
  guard.run(control, runner.plan().uncounted.empty() ? is_unfinished : OnTick(), kTraceTick);
  const bool was_cut_short = is_unfinished();
  for (std::uint32_t& length : lengths) length &= ~probes::kLaneExited;

  const std::size_t longest = std::clamp(std::ranges::max(lengths), 1U, cap);
  const std::vector<unsigned char> records =
      runner.stream().download(control.trace, longest * warps * control.record_bytes);
  std::vector<WarpRecords> by_warp;
  by_warp.reserve(warps);
  for (std::size_t warp = 0; warp < warps; ++warp) {
    by_warp.push_back({std::span(records).subspan(warp * control.record_bytes), warps * control.record_bytes,
                       control.value_bytes, std::span(lengths).subspan(warp * kWarpSize, kWarpSize), cap});
  }
  std::vector<BlockTrace> traces;
  for (std::size_t place = 0; place < blocks.size(); ++place) {
    traces.push_back(assemble(std::span(by_warp).subspan(place * block_warps, block_warps), sites));
    traces.back().block = blocks[place];
    for (WarpTrace& warp : traces.back().warps) warp.capped = warp.capped || was_cut_short;
  }
  return traces;
}

}  // namespace wg::engine::gpu
