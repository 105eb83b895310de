// Which bytes of global memory a launch has read.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "cuda_backend/cpu/execute/observer.h"

namespace wg::engine::cpu {

class ReadMarks final : public LaunchObserver {
 public:
  /// The kernel's sites must outlive the run that is observed.
  explicit ReadMarks(std::span<const Site> sites) : sites_(sites) {}

  [[nodiscard]] std::unique_ptr<BlockObserver> for_block(BlockState& block) override;

  [[nodiscard]] bool touches(std::uint64_t base) const { return by_base_.contains(base); }
  /// One bit for each of `count` bytes, which is 1, 2, 4 or 8 and divides `offset`.
  [[nodiscard]] std::uint32_t read_at(std::uint64_t base, std::uint64_t offset, std::uint32_t count) const;
  /// As Touches::reads.
  [[nodiscard]] std::map<std::uint64_t, ByteRanges> ranges() const;

 private:
  class OfBlock;
  /// One bit for each byte of a region.
  using Bits = std::span<std::uint64_t>;

  /// Blocks can call it at the same time.
  [[nodiscard]] Bits bits_of(const Region& region);

  std::span<const Site> sites_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::vector<std::uint64_t>> by_base_;
};

}  // namespace wg::engine::cpu
