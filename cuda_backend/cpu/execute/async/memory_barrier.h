// An mbarrier, with the bytes that are on their way to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cuda_backend/cpu/execute/async/copy_queue.h"

namespace wg::engine::cpu {

/// Where the rows of a bulk copy lie in shared memory.
struct SharedRows {
  std::uint32_t offset = 0;
  std::uint32_t rows = 0;
  std::uint32_t row_bytes = 0;
  std::uint32_t pitch = 0;
  std::uint32_t swizzle_bytes = 0;

  [[nodiscard]] std::uint64_t span() const { return std::uint64_t{rows} * pitch; }
  /// `bytes` has the rows with no gaps.
  void write(std::span<const std::byte> bytes, std::span<std::byte> shared) const;
  [[nodiscard]] std::vector<std::byte> read(std::span<const std::byte> shared) const;
};

/// A copy counts as done at once. Its bytes are held back until a wait has seen its phase end, so that a kernel which
/// reads them too early gets the old ones.
class MemoryBarrier {
 public:
  /// Those of its block, which must outlive this.
  MemoryBarrier(std::uint32_t arrivals, std::span<std::byte> shared, std::span<CopyQueue> queues);

  /// If it `drops`, later phases expect that many fewer.
  void arrive(std::uint32_t count, bool drops);
  /// Negative for bytes that have come.
  void expect(std::int64_t bytes);

  /// These two belong to the phase that is open.
  void hold_back(const SharedRows& rows, std::vector<std::byte> bytes);
  void hold_back_copies(std::uint32_t warp, LaneMask lanes);
  /// Lets through what belongs to the phase that has ended.
  void deliver() { deliver(ended_); }
  void deliver_all();

  /// Counts from 0.
  [[nodiscard]] std::uint32_t phase() const { return phase_; }
  /// Only the phase before the open one can be asked for, as on a GPU.
  [[nodiscard]] bool has_ended(std::uint32_t parity) const { return (phase_ ^ parity) % 2 != 0; }
  /// What the open phase lacks. Negative if it has had too many.
  [[nodiscard]] std::int64_t missing_arrivals() const { return missing_arrivals_; }
  [[nodiscard]] std::int64_t missing_bytes() const { return missing_bytes_; }

 private:
  struct Box {
    SharedRows rows;
    std::vector<std::byte> bytes;
  };

  struct LaneCopies {
    std::uint32_t warp = 0;
    LaneMask lanes = 0;
    /// As CopyQueue::count().
    std::uint64_t count = 0;
  };

  struct HeldBack {
    std::vector<Box> boxes;
    std::vector<LaneCopies> copies;
  };

  void end_phase_if_due();
  void deliver(HeldBack& held);

  std::span<std::byte> shared_;
  std::span<CopyQueue> queues_;
  std::int64_t arrivals_;
  std::int64_t missing_arrivals_;
  std::int64_t missing_bytes_ = 0;
  std::uint32_t phase_ = 0;
  HeldBack open_;
  HeldBack ended_;
};

}  // namespace wg::engine::cpu
