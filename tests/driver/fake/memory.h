// The fake GPU's memory. Its addresses lead nowhere on the host and are never used twice, so every access is checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

namespace wg::test::fake {

class Memory {
 public:
  enum class Kind { Device, Pinned, Variable };

  struct Block {
    std::uint64_t base = 0;
    std::uint64_t bytes = 0;
    Kind kind = Kind::Device;
    std::shared_ptr<std::byte> data;
  };

  explicit Memory(std::uint64_t capacity) : capacity_(capacity) {}

  /// A variable starts as zeros, and the others as rubbish.
  std::uint64_t allocate(std::uint64_t bytes, Kind kind);
  void free(std::uint64_t base, Kind kind);
  /// Variables stay.
  void free_all();

  /// Null if the address is in none.
  [[nodiscard]] const Block* find(std::uint64_t address) const;
  /// The bytes behind addresses that the GPU can reach.
  [[nodiscard]] std::byte* on_device(std::uint64_t address, std::uint64_t bytes) const;
  /// The same, but it takes the host's own addresses too.
  [[nodiscard]] std::byte* anywhere(std::uint64_t address, std::uint64_t bytes) const;

  /// The element of an array on the device, which must lie in the allocation where the array starts.
  template <class T>
  [[nodiscard]] T& at(T* array, std::uint64_t index = 0) const {
    return reinterpret_cast<T*>(on_device(reinterpret_cast<std::uint64_t>(array), (index + 1) * sizeof(T)))[index];
  }

  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
  /// Of the blocks of Kind::Device.
  [[nodiscard]] std::uint64_t used_bytes() const;
  [[nodiscard]] const std::map<std::uint64_t, Block>& blocks() const { return blocks_; }

 private:
  static constexpr std::uint64_t kFirstAddress = std::uint64_t{1} << 45;
  static constexpr std::uint64_t kAddressSpan = std::uint64_t{1} << 40;

  std::uint64_t capacity_;
  std::uint64_t next_address_ = kFirstAddress;
  std::map<std::uint64_t, Block> blocks_;
};

}  // namespace wg::test::fake
