// What the engine asks the driver about the GPU, a launch and an address.
#pragma once

#include <cstdint>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/gpu/driver/driver.h"
#include "cuda_backend/gpu/launch_request.h"

namespace wg::engine::gpu {

[[nodiscard]] Device describe_device(const Driver& driver, CUdevice device);

/// As engine::add_resources().
std::optional<std::string> add_resources(LaunchBegin& begin, const Driver& driver, CUdevice device,
                                         const LaunchRequest& request);

/// While this exists, the kernel may have the request's dynamic shared memory, as far as the GPU allows.
class SharedMemoryOptIn {
 public:
  SharedMemoryOptIn(const Driver& driver, const LaunchRequest& request);
  SharedMemoryOptIn(const SharedMemoryOptIn&) = delete;
  SharedMemoryOptIn& operator=(const SharedMemoryOptIn&) = delete;
  ~SharedMemoryOptIn();

 private:
  const Driver* driver_;
  CUkernel kernel_;
  CUdevice device_;
  std::optional<int> program_bytes_;  ///< The limit to put back, if it was raised.
};

/// How many blocks of the launch's size fit on one SM when they run `function`.
[[nodiscard]] std::uint32_t resident_blocks(const Driver& driver, CUfunction function, const LaunchRequest& request,
                                            std::uint64_t dynamic_shared_bytes);

/// As LaunchShape::cluster.
[[nodiscard]] Dim3 cluster_of(const Driver& driver, const LaunchRequest& request);

/// The GPU whose memory holds the address, or -1.
[[nodiscard]] int device_at(const Driver& driver, std::uint64_t address);

/// Looks for an address that is in none of a launch's allocations among the program's others, and then asks the driver:
/// pinned memory, and what libraries allocate, is found so. Returns whether an allocation was added.
bool discover(MemoryMap& memory, const Driver& driver, std::uint64_t address);

}  // namespace wg::engine::gpu
