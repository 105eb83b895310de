#include "cuda_backend/cpu/memory/device_memory.h"

#include <algorithm>
#include <stdexcept>

#include "cuda_backend/cpu/rounding.h"

namespace wg::engine::cpu {
namespace {

constexpr std::uint64_t kAlignment = 512;
constexpr std::uint64_t kGapBytes = std::uint64_t{64} << 10;
constexpr std::uint64_t kPageBytes = std::uint64_t{2} << 20;
constexpr std::uint64_t kMaxBytes = std::uint64_t{1} << 44;

constexpr bool is_on_device(MemoryKind kind) { return kind <= MemoryKind::Heap; }

}  // namespace

DeviceMemory::Entry DeviceMemory::new_entry(std::uint64_t bytes, MemoryKind kind, std::uint64_t gap) {
  // calloc takes no memory for the pages of a large array until they are written.
  Entry entry{.storage = std::unique_ptr<void, Free>(std::calloc(bytes + kAlignment + 2 * gap, 1))};
  if (!entry.storage) return entry;
  const auto start = reinterpret_cast<std::uint64_t>(entry.storage.get());
  const std::uint64_t base = rounded_up(start, kAlignment) + gap;
  entry.region = {base, bytes, static_cast<std::byte*>(entry.storage.get()) + (base - start), kind};
  return entry;
}

const Region* DeviceMemory::allocate(std::uint64_t bytes, MemoryKind kind, const Array* variable) {
  if (bytes > (is_on_device(kind) ? free_bytes() : kMaxBytes)) return nullptr;
  Entry entry = new_entry(bytes, kind, is_on_device(kind) ? 0 : kGapBytes);
  if (!entry.storage) return nullptr;
  if (is_on_device(kind)) {
    entry.region.base = next_address_;
    next_address_ += rounded_up(bytes, kAlignment) + kGapBytes;
    used_bytes_ += bytes;
  }
  if (kind == MemoryKind::Device) unwritten_.note_allocated(entry.region.base, bytes);
  return add(std::move(entry), variable);
}

const Region& DeviceMemory::require(std::uint64_t bytes, MemoryKind kind, const Array* variable) {
  const Region* region = allocate(std::max<std::uint64_t>(bytes, 1), kind, variable);
  if (region == nullptr)
    throw std::runtime_error("there is no room for " + (variable != nullptr ? variable->name : "constant memory"));
  return *region;
}

const Region& DeviceMemory::require_aside(std::uint64_t bytes, MemoryKind kind) {
  Entry entry = new_entry(bytes, kind, 0);
  if (!entry.storage) throw std::runtime_error("there is no room for its variables");
  const std::uint64_t base = entry.region.base = next_address_aside_;
  next_address_aside_ += rounded_up(bytes, kAlignment) + kGapBytes;
  return entries_.emplace(base, std::move(entry)).first->second.region;
}

const Region* DeviceMemory::register_host(void* start, std::uint64_t bytes) {
  const auto base = reinterpret_cast<std::uint64_t>(start);
  if (map_.overlapping(base, bytes) != nullptr) return nullptr;
  return add({.region = {base, bytes, static_cast<std::byte*>(start), MemoryKind::Registered}}, nullptr);
}

const Region* DeviceMemory::add(Entry entry, const Array* variable) {
  const Region region = entry.region;
  const bool is_numbered =
      variable == nullptr && (region.kind == MemoryKind::Device || region.kind == MemoryKind::Managed);
  map_.add({.base = region.base,
            .bytes = region.bytes,
            .is_shared = !is_on_device(region.kind),
            .number = is_numbered ? ++allocations_ : 0,
            .variable = variable});
  return &entries_.emplace(region.base, std::move(entry)).first->second.region;
}

void DeviceMemory::release(const Region& region) {
  if (is_on_device(region.kind)) used_bytes_ -= region.bytes;
  const std::uint64_t base = region.base;
  unwritten_.note_written(base, region.bytes);
  region.kind == MemoryKind::Registered ? map_.remove(base) : map_.note_freed(Allocation(*map_.find(base)));
  entries_.erase(base);
}

const Region* DeviceMemory::find(std::uint64_t address) const {
  auto last = entries_.upper_bound(address);
  if (last == entries_.begin()) return nullptr;
  const Region& region = (--last)->second.region;
  return region.holds(address, 1) ? &region : nullptr;
}

bool DeviceMemory::is_among_device_memory(std::uint64_t address) const {
  return address >= kFirstAddress && address < next_address_ + kPageBytes;
}

bool DeviceMemory::is_in_mapped_page(std::uint64_t address) const {
  return is_among_device_memory(address) || map_.overlapping(address - kGapBytes, 2 * kGapBytes) != nullptr;
}

}  // namespace wg::engine::cpu
