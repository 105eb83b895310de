// One bulk or tensor copy, and the bytes that it moves. Device code compiles this too.
#pragma once

#include <array>
#include <cstdint>

#include "core/trace/tensor_map.h"

namespace wg {

/// The addresses and the size of a bulk copy are multiples of the first, and a box starts in shared memory at a
/// multiple of the second.
inline constexpr std::uint32_t kBulkCopyUnit = 16;
inline constexpr std::uint32_t kBoxAlignment = 128;

/// Bytes that lie side by side in global memory. A plain bulk copy has one such row.
struct CopiedRow {
  /// From the start of the copy's place in shared memory, before any swizzle.
  std::uint32_t shared_offset = 0;
  std::uint32_t bytes = 0;
  /// The part of those that lies within the tensor. A load fills the rest in, and a store leaves it out.
  std::uint32_t inside_from = 0;
  std::uint32_t inside_bytes = 0;
  /// Of the first byte of that part.
  std::uint64_t address = 0;
};

struct TracedCopy {
  /// The address in global memory; or the ClusterAddress of the source, for a copy from one block to another. 0 for a
  /// tensor.
  std::uint64_t other = 0;
  /// The ClusterAddress of the barrier at which the bytes arrive, or 0.
  std::uint32_t barrier = 0;
  /// 0 for a tensor.
  std::uint32_t bytes = 0;
  /// A bit for each block of the cluster that gets the bytes; 0 if only the destination does.
  std::uint32_t multicast = 0;
  /// 0 for a copy with no tensor map.
  std::uint32_t axes = 0;
  std::array<std::int32_t, kMaxTensorAxes> corner{};
  std::array<std::uint32_t, 5> unused{};
  TensorMapWords map{};
};

/// The rows of a copy, in the order in which they lie in shared memory.
class CopiedRows {
 public:
  constexpr explicit CopiedRows(const TracedCopy& copy)
      : is_tensor_(copy.axes != 0),
        address_(copy.other),
        corner_(copy.corner),
        map_(is_tensor_ ? TensorMap::of(copy.map) : TensorMap()),
        row_bytes_(is_tensor_ ? map_.row_bytes() : copy.bytes) {}

  [[nodiscard]] constexpr const TensorMap& map() const { return map_; }
  [[nodiscard]] constexpr std::uint32_t size() const { return map_.rows(); }
  /// What arrives at the barrier, with what is filled in.
  [[nodiscard]] constexpr std::uint64_t bytes() const { return std::uint64_t{size()} * row_bytes_; }
  /// From one row to the next in shared memory. A swizzle gives each row its whole width.
  [[nodiscard]] constexpr std::uint32_t pitch() const {
    return row_bytes_ < map_.swizzle_bytes ? map_.swizzle_bytes : row_bytes_;
  }

  [[nodiscard]] constexpr CopiedRow operator[](std::uint32_t index) const {
    CopiedRow row{index * pitch(), row_bytes_, 0, row_bytes_, address_};
    if (!is_tensor_) return row;
    const std::int64_t first = corner_[0] < 0 ? 0 : corner_[0];
    const std::int64_t box_end = std::int64_t{corner_[0]} + map_.box[0];
    const auto extent = static_cast<std::int64_t>(map_.extents[0]);
    const std::int64_t end = box_end < extent ? box_end : extent;
    bool is_inside = first < end;
    row.address = map_.base + first * map_.element_bytes();
    for (std::uint32_t axis = 1; axis < kMaxTensorAxes; ++axis) {
      const std::int64_t at = std::int64_t{corner_[axis]} + std::int64_t{index % map_.copied(axis)} * map_.steps[axis];
      index /= map_.copied(axis);
      is_inside = is_inside && static_cast<std::uint64_t>(at) < map_.extents[axis];
      row.address += at * map_.strides[axis - 1];
    }
    row.inside_from = is_inside ? static_cast<std::uint32_t>(first - corner_[0]) * map_.element_bytes() : 0;
    row.inside_bytes = is_inside ? static_cast<std::uint32_t>(end - first) * map_.element_bytes() : 0;
    return row;
  }

 private:
  bool is_tensor_;
  std::uint64_t address_;
  std::array<std::int32_t, kMaxTensorAxes> corner_;
  TensorMap map_;
  std::uint32_t row_bytes_;
};

}  // namespace wg
