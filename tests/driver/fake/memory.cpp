#include "tests/driver/fake/memory.h"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <iterator>

#include "tests/driver/fake/failure.h"

namespace wg::test::fake {

std::uint64_t Memory::allocate(std::uint64_t bytes, Kind kind) {
  constexpr std::uint64_t kGap = 1 << 16;
  constexpr int kRubbish = 0xcd;
  require(bytes > 0, "an allocation of no bytes");
  answer_unless(kind != Kind::Device || bytes <= capacity_ - used_bytes(), CUDA_ERROR_OUT_OF_MEMORY);
  // As a driver's, it shares no page with the heap, since the hook takes whole pages of pinned memory from the host.
  constexpr std::uint64_t kPage = 4096;
  std::shared_ptr<std::byte> data(static_cast<std::byte*>(std::aligned_alloc(kPage, (bytes / kPage + 1) * kPage)),
                                  std::free);
  std::memset(data.get(), kind == Kind::Variable ? 0 : kRubbish, bytes);
  const std::uint64_t base = kind == Kind::Pinned ? reinterpret_cast<std::uint64_t>(data.get()) : next_address_;
  next_address_ += (bytes / kGap + 2) * kGap;
  blocks_[base] = {base, bytes, kind, std::move(data)};
  return base;
}

void Memory::free(std::uint64_t base, Kind kind) {
  const auto block = blocks_.find(base);
  require(block != blocks_.end() && block->second.kind == kind, "a free of what is not allocated");
  blocks_.erase(block);
}

void Memory::free_all() {
  std::erase_if(blocks_, [](const auto& entry) { return entry.second.kind != Kind::Variable; });
}

const Memory::Block* Memory::find(std::uint64_t address) const {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return nullptr;
  const Block& block = std::prev(next)->second;
  return address - block.base < block.bytes ? &block : nullptr;
}

std::byte* Memory::on_device(std::uint64_t address, std::uint64_t bytes) const {
  const Block* block = find(address);
  require(block != nullptr, "an access of memory that is not allocated");
  require(bytes <= block->base + block->bytes - address, "an access past the end of an allocation");
  return block->data.get() + (address - block->base);
}

std::byte* Memory::anywhere(std::uint64_t address, std::uint64_t bytes) const {
  const bool is_hosts = address != 0 && address - kFirstAddress >= kAddressSpan && find(address) == nullptr;
  return is_hosts ? std::bit_cast<std::byte*>(address) : on_device(address, bytes);
}

std::uint64_t Memory::used_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [base, block] : blocks_) bytes += block.kind == Kind::Device ? block.bytes : 0;
  return bytes;
}

}  // namespace wg::test::fake
