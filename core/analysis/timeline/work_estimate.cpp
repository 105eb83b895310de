#include "core/analysis/timeline/work_estimate.h"

#include <algorithm>

#include "core/analysis/costs/request_cost.h"

namespace wg {
namespace {

constexpr double kCallNs = 3000;
/// Before any work gets going.
constexpr double kStartNs = 2000;
constexpr double kPageableBytesPerNs = 10;
/// For a device whose own are not known.
constexpr double kUsualDramBytesPerNs = 500;
constexpr double kUsualCyclesPerNs = 1.5;
/// What a counted instruction takes of an SM with its arithmetic, and of a warp that has nothing to hide behind.
constexpr double kSmCyclesPerRequest = 2;
constexpr double kWarpCyclesPerRequest = 40;

/// What PCIe 3, 4 and 5 with 16 lanes reach, for the GPUs that come with them.
double link_bytes_per_ns(const Device& device) {
  return device.compute_major >= 9 ? 50 : device.compute_major == 8 ? 25 : 12;
}

double dram_bytes_per_ns(const Device& device) {
  return device.dram_bytes_per_us != 0 ? device.dram_bytes_per_us / 1000.0 : kUsualDramBytesPerNs;
}

double counted_kernel_ns(const Device& device, const Launch& launch, const Counts& counts) {
  double bytes = 0;
  // Caches serve what is read again.
  for (const ArrayTraffic& traffic : counts.traffic) {
    for (const std::uint64_t sectors : {traffic.load_sectors, traffic.store_sectors})
      bytes += static_cast<double>(std::min(sectors * kSectorBytes, launch.arrays[traffic.array].bytes));
  }
  double requests = 0;
  for (const SiteCount& count : counts.sites) requests += static_cast<double>(count.tally.requests);
  const auto blocks = static_cast<double>(launch.begin.grid.volume());
  const double sms = std::max(1.0, std::min<double>(blocks, device.sm_count));
  const double warps = std::max(1.0, blocks * warps_in(launch.begin.block));
  const double cycles = requests * std::max(kSmCyclesPerRequest / sms, kWarpCyclesPerRequest / warps);
  return std::max(bytes / dram_bytes_per_ns(device),
                  cycles / (device.clock_khz != 0 ? device.clock_khz / 1e6 : kUsualCyclesPerNs));
}

}  // namespace

double call_ns(const HostCall& call) {
  const bool is_mark = call.kind == HostCallKind::BeginRange || call.kind == HostCallKind::EndRange;
  return is_mark || call.branch != 0 ? 0 : kCallNs;
}

double work_ns(const Device& device, const HostCall& call, const Launch* launch) {
  if (launch != nullptr && launch->timing) return std::max(0.0, launch->timing->median_us * 1000);
  if (launch != nullptr && launch->counts) return kStartNs + counted_kernel_ns(device, *launch, *launch->counts);
  const auto bytes = static_cast<double>(call.bytes);
  if (call.kind == HostCallKind::Fill) return kStartNs + bytes / dram_bytes_per_ns(device);
  if (call.kind == HostCallKind::CopyOnDevice) return kStartNs + 2 * bytes / dram_bytes_per_ns(device);
  return kStartNs +
         bytes / (call.host_memory == HostMemory::Pageable ? kPageableBytesPerNs : link_bytes_per_ns(device));
}

}  // namespace wg
