#include "core/speed/timeline/work_estimate.h"

#include <algorithm>

#include "core/analysis/costs/shapes.h"

namespace wg {
namespace {

constexpr double kCallNs = 3000;
/// Before any work gets going.
constexpr double kStartNs = 2000;
constexpr double kPageableBytesPerNs = 10;

/// What PCIe 3, 4 and 5 with 16 lanes reach, for the GPUs that come with them.
double link_bytes_per_ns(const Device& device) {
  return device.compute_major >= 9 ? 50 : device.compute_major == 8 ? 25 : 12;
}

}  // namespace

double call_ns(const HostCall& call) {
  const bool is_mark = call.kind == HostCallKind::BeginRange || call.kind == HostCallKind::EndRange;
  return is_mark || call.branch != 0 ? 0 : kCallNs;
}

double WorkEstimates::ns_of(const HostCall& call, const Launch* launch) {
  if (launch != nullptr && launch->timing) return std::max(0.0, launch->timing->median_us * 1000);
  if (launch != nullptr && launch->counts) {
    auto& [earlier, ns] = latest_[launch->begin.kernel];
    if (earlier != nullptr && is_same_shape(earlier->begin, launch->begin) &&
        earlier->counts->sites == launch->counts->sites)
      return ns;
    const std::shared_ptr<const Speed> speed = speeds_.of(*launch);
    earlier = launch;
    return ns = speed ? speed->time_ns() : kStartNs;
  }
  const auto bytes = static_cast<double>(call.bytes);
  if (call.kind == HostCallKind::Fill) return kStartNs + bytes / hardware_[Rate::DramBytes];
  if (call.kind == HostCallKind::CopyOnDevice) return kStartNs + 2 * bytes / hardware_[Rate::DramBytes];
  return kStartNs +
         bytes / (call.host_memory == HostMemory::Pageable ? kPageableBytesPerNs : link_bytes_per_ns(device_));
}

}  // namespace wg
