#include "cuda_backend/cpu/execute/async/memory_barrier.h"

#include <cstring>
#include <utility>

#include "core/trace/tensor_map.h"

namespace wg::engine::cpu {
namespace {

/// A phase that never ends must not fill the computer's memory.
constexpr std::size_t kMostHeldBack = 4096;

/// Calls `visit` with where each piece lies in shared memory, and where among the rows.
void for_each_piece(const SharedRows& place, const auto& visit) {
  std::size_t packed = 0;
  for (std::uint32_t row = 0; row < place.rows; ++row) {
    for (std::uint32_t byte = 0; byte < place.row_bytes; byte += kSwizzlePieceBytes, packed += kSwizzlePieceBytes)
      visit(swizzled(place.offset + row * place.pitch + byte, place.swizzle_bytes), packed);
  }
}

}  // namespace

void SharedRows::write(std::span<const std::byte> bytes, std::span<std::byte> shared) const {
  for_each_piece(*this, [&](std::uint32_t at, std::size_t packed) {
    std::memcpy(&shared[at], &bytes[packed], kSwizzlePieceBytes);
  });
}

std::vector<std::byte> SharedRows::read(std::span<const std::byte> shared) const {
  std::vector<std::byte> bytes(std::size_t{rows} * row_bytes);
  for_each_piece(*this, [&](std::uint32_t at, std::size_t packed) {
    std::memcpy(&bytes[packed], &shared[at], kSwizzlePieceBytes);
  });
  return bytes;
}

MemoryBarrier::MemoryBarrier(std::uint32_t arrivals, std::span<std::byte> shared, std::span<CopyQueue> queues)
    : shared_(shared), queues_(queues), arrivals_(arrivals), missing_arrivals_(arrivals) {}

void MemoryBarrier::arrive(std::uint32_t count, bool drops) {
  if (drops) arrivals_ -= count;
  missing_arrivals_ -= count;
  end_phase_if_due();
}

void MemoryBarrier::expect(std::int64_t bytes) {
  missing_bytes_ += bytes;
  end_phase_if_due();
}

void MemoryBarrier::end_phase_if_due() {
  if (missing_arrivals_ != 0 || missing_bytes_ != 0) return;
  ++phase_;
  missing_arrivals_ = arrivals_;
  deliver(ended_);
  std::swap(open_, ended_);
}

void MemoryBarrier::hold_back(const SharedRows& rows, std::vector<std::byte> bytes) {
  if (open_.boxes.size() == kMostHeldBack) deliver_all();
  open_.boxes.push_back({rows, std::move(bytes)});
}

void MemoryBarrier::hold_back_copies(std::uint32_t warp, LaneMask lanes) {
  std::vector<LaneCopies>& copies = open_.copies;
  if (copies.size() == kMostHeldBack) deliver_all();
  const std::uint64_t count = queues_[warp].count();
  if (copies.empty() || copies.back().warp != warp || copies.back().count != count) copies.push_back({warp, 0, count});
  copies.back().lanes |= lanes;
}

void MemoryBarrier::deliver_all() {
  deliver(ended_);
  deliver(open_);
}

void MemoryBarrier::deliver(HeldBack& held) {
  for (const Box& box : held.boxes) box.rows.write(box.bytes, shared_);
  for (const LaneCopies& each : held.copies) queues_[each.warp].finish_first(each.count, each.lanes, shared_);
  held.boxes.clear();
  held.copies.clear();
}

}  // namespace wg::engine::cpu
