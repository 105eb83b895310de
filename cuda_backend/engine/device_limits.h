// What a GPU offers, and how a launch fits into it.
#pragma once

#include <cuda.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/trace/events.h"

namespace wg::engine {

/// The driver answers these for a real GPU, and a profile for a simulated one.
using DeviceAttributes = std::function<int(CUdevice_attribute)>;
using KernelAttributes = std::function<int(CUfunction_attribute)>;

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  std::uint64_t dynamic_shared_bytes = 0;
  /// As LaunchBegin::cluster, whether the kernel or the launch has asked for it.
  Dim3 cluster;
};

[[nodiscard]] Device describe_device(const DeviceAttributes& device, std::string name, std::uint64_t memory_bytes);

/// By the toolkit's calculator. No block fits where that does not know the GPU.
[[nodiscard]] std::unique_ptr<Occupancy> occupancy_of(const DeviceAttributes& device, const KernelAttributes& kernel,
                                                      const LaunchShape& shape);

/// The largest block that can be resident with this many registers a thread.
[[nodiscard]] int most_threads_with(const DeviceAttributes& device, std::uint32_t registers);

/// The dynamic shared memory that the calculator leaves to each of `blocks` on an SM. Empty if that many cannot be
/// there.
[[nodiscard]] std::optional<std::size_t> available_shared_bytes(const DeviceAttributes& device,
                                                                const KernelAttributes& kernel, int blocks,
                                                                int threads);

/// The most dynamic shared memory that the kernel can opt in to.
[[nodiscard]] int most_dynamic_shared_bytes(const DeviceAttributes& device, const KernelAttributes& kernel);

/// A LaunchBegin with the shape. Its other fields are the caller's to fill in.
[[nodiscard]] LaunchBegin launch_begin(const LaunchShape& shape);

/// Adds the kernel's needs and limits and, unless the launch breaks a limit, the occupancy. Returns the broken limit,
/// as a sentence.
std::optional<std::string> add_resources(LaunchBegin& begin, const DeviceAttributes& device,
                                         const KernelAttributes& kernel, const LaunchShape& shape);

/// The limit that a launch breaks if no block can be resident, or if it is cooperative and not all can. It must have
/// its occupancy.
[[nodiscard]] std::optional<std::string> broken_residency(const LaunchBegin& begin, const Device& device,
                                                          bool is_cooperative);

}  // namespace wg::engine
