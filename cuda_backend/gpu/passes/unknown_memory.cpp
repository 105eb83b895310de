#include "cuda_backend/gpu/passes/unknown_memory.h"

#include <iterator>
#include <stdexcept>

#include "cuda_backend/gpu/driver/driver_queries.h"

namespace wg::engine::gpu {
namespace {

bool is_unknown_global(const SiteFault& site) {
  return site.problem == Problem::OutOfBounds && site.space == Space::Global && !site.origin;
}

/// Whether the address is just off the end of a known allocation, where no other kind of memory lies.
bool is_overrun(const MemoryMap& memory, std::uint64_t address) {
  constexpr std::uint64_t kReachBytes = 4096;
  const auto near = memory.by_base().upper_bound(address + kReachBytes);
  return address < kReachBytes || (near != memory.by_base().begin() &&
                                   address < std::prev(near)->first + std::prev(near)->second.bytes + kReachBytes);
}

}  // namespace

bool discover_memory(std::span<const SiteFault> faults, MemoryMap& memory, const Driver& driver) {
  bool found = false;
  for (const SiteFault& site : faults) {
    if (is_unknown_global(site) && discover(memory, driver, site.address)) found = true;
  }
  return found;
}

void require_known_memory(std::span<const SiteFault> faults, const MemoryMap& memory, UnlistedMemory unlisted) {
  for (const SiteFault& site : faults) {
    if (!is_unknown_global(site) || is_overrun(memory, site.address)) continue;
    if (unlisted.reaches_host_memory && is_host_memory(site.address))
      throw std::runtime_error("it uses plain host memory");
    if (unlisted.has_device_heap) throw std::runtime_error("it seems to use memory that a kernel got from malloc");
  }
}

void refine_problems(std::span<SiteFault> faults, const MemoryMap& memory) {
  for (SiteFault& fault : faults) {
    if (!is_unknown_global(fault)) continue;
    if (memory.was_freed(fault.address)) fault.problem = Problem::Freed;
    if (is_host_memory(fault.address)) fault.problem = Problem::HostMemory;
  }
}

}  // namespace wg::engine::gpu
