// Keeps the books of malloc and free in kernels.
#pragma once

#include <cstdint>
#include <map>

namespace wg::engine::cpu {

/// A copy holds the state to go back to.
class DeviceHeap {
 public:
  DeviceHeap() = default;
  DeviceHeap(std::uint64_t base, std::uint64_t bytes) : free_{{base, bytes}} {}

  /// 0 if there is no room.
  [[nodiscard]] std::uint64_t allocate(std::uint64_t bytes);
  /// False unless the address is null or came from allocate().
  [[nodiscard]] bool release(std::uint64_t address);

 private:
  /// Sizes by address.
  std::map<std::uint64_t, std::uint64_t> free_;
  std::map<std::uint64_t, std::uint64_t> used_;
};

}  // namespace wg::engine::cpu
