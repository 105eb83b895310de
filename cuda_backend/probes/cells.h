// How the cells pass finds the cells that an access touches, and what it keeps of each. Both sides compile this file.
#pragma once

#include <cstdint>

#include "core/trace/cell_state.h"
#include "cuda_backend/probes/control.h"
#include "cuda_backend/probes/differences.h"

#ifdef __CUDA_ARCH__
#define WG_SHORT_CODE _Pragma("unroll 1")
#else
#define WG_SHORT_CODE
#endif

namespace wg::probes {

/// The kernel that copies cells out. It takes a CellReading, and has one row of blocks for each job.
inline constexpr const char* kReadCellsSymbol = "warpglass_read_cells";

/// A device divides slowly. This is the quotient or one less, given (2^64 - 1) / divisor.
[[nodiscard]] WG_BOTH_SIDES std::uint64_t rough_quotient(std::uint64_t dividend, std::uint64_t inverse) {
#ifdef __CUDA_ARCH__
  return __umul64hi(dividend, inverse);
#else
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(dividend) * inverse >> 64);
#endif
}

[[nodiscard]] WG_BOTH_SIDES std::uint32_t bits_set(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// Never false for an access that touches one.
[[nodiscard]] WG_BOTH_SIDES bool may_touch_cell(const CellSieve& sieve, std::uint32_t offset, std::uint32_t bytes) {
  std::uint32_t last = offset + (bytes - 1) - sieve.first;
  bool may = last < sieve.bytes + (bytes - 1);
  for (const CellSieve::Axis& axis : sieve.axes) {
    last -= static_cast<std::uint32_t>(std::uint64_t{last} * axis.inverse >> 32) * axis.step;
    if (last >= axis.step) last -= axis.step;
    may &= last < axis.span + (bytes - 1);
  }
  return may;
}

/// A window's cells. Offsets are from its first byte.
struct CellLattice {
  struct alignas(16) Axis {
    std::uint64_t step = 0;
    std::uint64_t inverse = 0;  ///< (2^64 - 1) / step, rounded down.
    std::uint64_t span = 0;     ///< From the start of a step to the end of its last cell.
    std::uint32_t count = 0;
  };

  /// A byte of a cell; or else one that is `gap` bytes before the next that may be.
  struct Place {
    std::uint32_t cell = 0;
    std::uint32_t byte = 0;
    std::uint64_t gap = 0;
  };

  /// To the end of the last cell.
  std::uint64_t bytes = 0;
  std::uint32_t cell_bytes = 0;
  std::uint32_t rank = 0;
  Axis axes[3];  ///< The slowest first.

  /// `offset` is less than `bytes`.
  [[nodiscard]] WG_BOTH_SIDES Place place_of(std::uint64_t offset) const {
    std::uint32_t cell = 0;
    std::uint64_t gap = bytes;
    WG_SHORT_CODE
    for (std::uint32_t level = 0; level < rank; ++level) {
      const Axis axis = axes[level];
      std::uint64_t index = rough_quotient(offset, axis.inverse);
      if (offset - index * axis.step >= axis.step) ++index;
      offset -= index * axis.step;
      if (axis.step - offset < gap) gap = axis.step - offset;
      if (offset >= axis.span) return {0, 0, gap};
      cell = cell * axis.count + static_cast<std::uint32_t>(index);
    }
    return {cell, static_cast<std::uint32_t>(offset), 0};
  }

  [[nodiscard]] WG_BOTH_SIDES std::uint64_t offset_of(std::uint32_t cell) const {
    std::uint64_t offset = 0;
    WG_SHORT_CODE
    for (std::uint32_t level = rank; level-- > 0; cell /= axes[level].count)
      offset += cell % axes[level].count * axes[level].step;
    return offset;
  }
};

/// No probe may learn what an atomic has replaced, so all of this adds up in any order, but for the writer.
struct CellTally {
  std::uint64_t reads;
  /// These three are as in Cells.writers. The last two differ if there were several.
  std::uint64_t writer;
  std::uint64_t highest_writer;
  std::uint64_t lowest_writer_inverted;
  /// What plain stores have written, and once more where an atomic was first. It exceeds the bytes that they have
  /// marked if any was written again.
  std::uint64_t stored_bytes;
};

/// A mark has a bit for each of so many bytes of a cell that a plain store wrote, and above those the same for atomics.
inline constexpr std::uint32_t kBytesPerCellMark = 16;
inline constexpr std::uint32_t kStoredBits = (1U << kBytesPerCellMark) - 1;

/// One window. Pointers are device addresses, and all but the first two lists are by cell.
struct CellJob {
  CellLattice lattice;
  /// Of its first byte: where accesses have it, and where it lies in global memory. These differ for a constant.
  std::uint64_t address = 0;
  const std::uint8_t* values = nullptr;
  std::uint32_t count = 0;
  std::uint32_t marks_per_cell = 0;
  /// These two start as zeros.
  CellTally* tallies = nullptr;
  std::uint32_t* marks = nullptr;
  /// The layers of Cells.
  std::uint8_t* before = nullptr;
  std::uint8_t* after = nullptr;
  std::uint8_t* states = nullptr;
  std::uint64_t* writers = nullptr;
  std::uint32_t* reads = nullptr;
};

struct CellReading {
  const CellJob* jobs = nullptr;
  /// Whether the kernel has run. If not, only `before` is filled in.
  bool is_after = false;
};

/// What one or more lanes do at one address.
struct CellAccess {
  Kind kind = Kind::Load;
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
  std::uint32_t used = 0;  ///< A bit for each byte that counts.
  std::uint32_t lanes = 1;
  std::uint64_t writer = 0;  ///< One of them.
};

/// `bits` are the bytes of the cell, from `byte` on, that are written. `Shared` changes memory that all threads use.
template <class Shared>
WG_BOTH_SIDES void note_write(const CellJob& job, const CellAccess& access, CellLattice::Place place,
                              std::uint32_t bits) {
  CellTally* tally = job.tallies + place.cell;
  Shared::store(&tally->writer, access.writer);
  Shared::raise(&tally->highest_writer, access.writer + (access.lanes > 1 ? 1 : 0));
  Shared::raise(&tally->lowest_writer_inverted, ~access.writer);
  const bool is_plain = access.kind == Kind::Store;
  std::uint32_t stored = bits_set(bits) * access.lanes;
  std::uint32_t* mark = job.marks + (std::uint64_t{place.cell} * job.marks_per_cell + place.byte / kBytesPerCellMark);
  WG_SHORT_CODE
  for (std::uint64_t rest = std::uint64_t{bits} << place.byte % kBytesPerCellMark; rest != 0;
       rest >>= kBytesPerCellMark, ++mark) {
    const std::uint32_t part = rest & kStoredBits;
    if (is_plain) stored += bits_set(Shared::load(mark) >> kBytesPerCellMark & part);
    Shared::set_bits(mark, is_plain ? part : part << kBytesPerCellMark);
  }
  if (is_plain) Shared::add(&tally->stored_bytes, stored);
}

template <class Shared>
WG_BOTH_SIDES void note_access(const CellJob& job, const CellAccess& access) {
  // Below the window this wraps around, and comes back within the access if that reaches into it.
  const std::uint64_t start = access.address - job.address;
  std::uint64_t done = start < job.lattice.bytes ? 0 : 0 - start;
  WG_SHORT_CODE
  while (done < access.bytes && start + done < job.lattice.bytes) {
    const CellLattice::Place place = job.lattice.place_of(start + done);
    const std::uint32_t left = job.lattice.cell_bytes - place.byte;
    const std::uint32_t bits = place.gap != 0 ? 0 : access.used >> done & (left < 32 ? (1U << left) - 1 : ~0U);
    done += place.gap != 0 ? place.gap : left;
    if (bits == 0) continue;
    if (access.kind != Kind::Store) Shared::add(&job.tallies[place.cell].reads, access.lanes);
    if (access.kind != Kind::Load) note_write<Shared>(job, access, place, bits);
  }
}

WG_BOTH_SIDES void read_cell(const CellJob& job, std::uint32_t cell, bool is_after) {
  const std::uint32_t bytes = job.lattice.cell_bytes;
  const std::uint8_t* from = job.values + job.lattice.offset_of(cell);
  std::uint8_t* to = (is_after ? job.after : job.before) + std::uint64_t{cell} * bytes;
  WG_SHORT_CODE
  for (std::uint32_t byte = 0; byte < bytes; ++byte) to[byte] = from[byte];
  if (!is_after) return;

  std::uint32_t marked_bytes = 0;
  std::uint32_t all_marks = 0;
  WG_SHORT_CODE
  for (std::uint32_t index = 0; index < job.marks_per_cell; ++index) {
    const std::uint32_t mark = job.marks[std::uint64_t{cell} * job.marks_per_cell + index];
    marked_bytes += bits_set(mark & kStoredBits);
    all_marks |= mark;
  }
  const CellTally tally = job.tallies[cell];
  const bool is_written = tally.writer != 0;
  job.states[cell] =
      (is_written ? cell_state::kWritten : 0) | (tally.stored_bytes > marked_bytes ? cell_state::kWrittenAgain : 0) |
      (is_written && tally.highest_writer != ~tally.lowest_writer_inverted ? cell_state::kManyWriters : 0) |
      (all_marks > kStoredBits ? cell_state::kAtomic : 0);
  job.writers[cell] = tally.writer;
  job.reads[cell] = tally.reads < UINT32_MAX ? static_cast<std::uint32_t>(tally.reads) : UINT32_MAX;
}

}  // namespace wg::probes
