#include "cuda_backend/gpu/trace_pass.h"

#include <algorithm>
#include <cstring>

#include "core/trace/lanes.h"
#include "cuda_backend/plan/traced_values.h"

namespace wg::gpu {
namespace {

constexpr std::size_t kAddressesOffset = sizeof(probes::TraceRecord);
constexpr std::size_t kValuesOffset = kAddressesOffset + kWarpSize * sizeof(std::uint64_t);

template <class T>
T read(std::span<const unsigned char> bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, bytes.subspan(offset, sizeof value).data(), sizeof value);
  return value;
}

void append(WarpTrace& warp, std::span<const unsigned char> bytes, const std::vector<Site>& sites,
            std::uint32_t value_stride) {
  const auto record = read<probes::TraceRecord>(bytes, 0);
  const Site& site = sites.at(record.site);
  const std::uint32_t words = traced_value_bytes(site) / sizeof(std::uint32_t);
  warp.events.emplace_back(record.clock, record.site, record.mask, record.detail, warp.addresses.size(),
                           warp.values.size(), words, static_cast<Space>(record.space));
  for (std::uint32_t lane = 0; lane < kWarpSize && words > 0; ++lane) {
    if (!has_lane(record.mask, lane)) continue;
    warp.addresses.push_back(read<std::uint64_t>(bytes, kAddressesOffset + lane * sizeof(std::uint64_t)));
    for (std::uint32_t word = 0; word < words; ++word) {
      warp.values.push_back(
          read<std::uint32_t>(bytes, kValuesOffset + lane * value_stride + word * sizeof(std::uint32_t)));
    }
  }
}

/// Makes clocks count from the block's first event, and never fall within a warp: parts of a diverged warp may take
/// their places in one order and read the clock in the other.
void rebase_clocks(BlockTrace& trace) {
  std::uint64_t first = UINT64_MAX;
  for (const WarpTrace& warp : trace.warps) {
    for (const TraceEvent& event : warp.events) first = std::min(first, event.clock());
  }
  for (WarpTrace& warp : trace.warps) {
    std::uint64_t clock = 0;
    for (TraceEvent& event : warp.events) {
      clock = std::max(clock, event.clock() - first);
      event = TraceEvent(clock, event.site(), event.mask(), event.detail(), event.first_address(), event.first_value(),
                         event.value_words(), event.space());
    }
  }
}

}  // namespace

std::vector<BlockTrace> run_trace_pass(Replayer& replayer, AccessGuard& guard, std::span<const std::uint64_t> blocks) {
  const std::vector<Site>& sites = replayer.plan().kernel->sites;
  const std::size_t block_warps = warps_in(replayer.request().block);
  const std::size_t warps = blocks.size() * block_warps;

  probes::Control control{};
  control.traced_count = static_cast<std::uint32_t>(blocks.size());
  std::ranges::copy(blocks, control.traced_blocks);
  control.trace_cap = kTraceCap;
  for (const Site& site : sites) control.value_bytes = std::max(control.value_bytes, traced_value_bytes(site));
  control.record_bytes = kValuesOffset + kWarpSize * control.value_bytes;

  BufferLayout layout;
  const std::size_t lengths_offset = layout.add<std::uint32_t>(warps);
  const std::size_t records_offset = layout.add<unsigned char>(kTraceCap * warps * control.record_bytes);
  const DeviceBuffer buffer(replayer.driver(), layout.bytes());
  control.trace_lengths = buffer.at<std::uint32_t>(lengths_offset);
  control.trace = buffer.at<unsigned char>(records_offset);
  replayer.stream().zero(buffer.address(), buffer.bytes());
  guard.run(control);

  const std::vector<std::uint32_t> lengths = replayer.stream().download(control.trace_lengths, warps);
  const std::size_t longest = std::min(std::ranges::max(lengths), kTraceCap);
  const std::vector<unsigned char> records =
      replayer.stream().download(control.trace, longest * warps * control.record_bytes);
  std::vector<BlockTrace> traces(blocks.size());
  for (std::size_t index = 0; index < warps; ++index) {
    BlockTrace& trace = traces[index / block_warps];
    trace.block = blocks[index / block_warps];
    WarpTrace& warp = trace.warps.emplace_back();
    warp.capped = lengths[index] > kTraceCap;
    for (std::size_t number = 0; number < std::min(lengths[index], kTraceCap); ++number) {
      append(warp, std::span(records).subspan((number * warps + index) * control.record_bytes), sites,
             control.value_bytes);
    }
  }
  std::ranges::for_each(traces, rebase_clocks);
  return traces;
}

}  // namespace wg::gpu
