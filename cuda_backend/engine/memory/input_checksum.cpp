#include "cuda_backend/engine/memory/input_checksum.h"

#include <algorithm>
#include <cstring>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace wg::engine {
namespace {

constexpr std::uint64_t kChecksumWord = sizeof(std::uint64_t);
constexpr std::uint64_t kPieceBytes = std::uint64_t{256} << 10;

std::uint64_t hash_without_addresses(std::span<std::byte> bytes, const MemoryMap& memory, std::uint64_t seed) {
  std::uint64_t lowest = UINT64_MAX;
  std::uint64_t highest = 0;
  for (const MemoryMap* map : {&memory, &memory.whole()}) {
    if (map->by_base().empty()) continue;
    const Allocation& last = map->by_base().rbegin()->second;
    lowest = std::min(lowest, map->by_base().begin()->first);
    highest = std::max(highest, last.base + last.bytes);
  }
  for (std::size_t at = 0; at + kChecksumWord <= bytes.size(); at += kChecksumWord) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], kChecksumWord);
    if (word < lowest || word > highest) continue;
    // An end iterator points just past its allocation.
    const Allocation* allocation = memory.known(word);
    if (allocation == nullptr) allocation = memory.known(word - 1);
    if (allocation == nullptr) continue;
    word = (std::uint64_t{allocation->number} << 44) ^ (word - allocation->base);
    std::memcpy(&bytes[at], &word, kChecksumWord);
  }
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace

std::uint64_t input_checksum(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory,
                             std::span<const Allocation> inputs, const ReadMemory& read) {
  std::vector<std::byte> buffer;
  std::uint64_t checksum = 0;
  for (std::size_t i = 0; i < plan.parameters.size(); ++i) {
    const auto* argument = static_cast<const std::byte*>(arguments[i]);
    // A functor without members is passed as one byte that nothing has set.
    const bool is_empty = !plan.parameters[i].is_scalar && plan.parameters[i].bytes == 1;
    buffer.assign(argument, argument + (is_empty ? 0 : plan.parameters[i].bytes));
    checksum = hash_without_addresses(buffer, memory, checksum);
  }
  std::uint64_t total_bytes = 0;
  for (const Allocation& input : inputs) total_bytes += input.bytes;
  const std::uint64_t stride =
      kPieceBytes * std::max<std::uint64_t>(1, (total_bytes + kMaxChecksumBytes - 1) / kMaxChecksumBytes);
  for (const Allocation& input : inputs) {
    std::uint64_t hash = input.number;
    for (std::uint64_t offset = 0; offset < input.bytes; offset += stride) {
      buffer.resize(std::min(kPieceBytes, input.bytes - offset));
      read(input.base + offset, buffer);
      hash = hash_without_addresses(buffer, memory, hash);
    }
    checksum += hash;  // A sum, because the order of the allocations may differ too.
  }
  return checksum;
}

}  // namespace wg::engine
