// A copy or a fill, as the program asks for it.
#pragma once

#include <driver_types.h>

#include <climits>
#include <cstdint>
#include <optional>
#include <string>

#include "cuda_backend/engine/host/order/stream_key.h"
#include "cuda_backend/engine/memory/byte_ranges.h"

namespace wg::engine {

/// One end of a copy or fill. The width of an extent is in bytes.
struct Rows {
  /// 0 where it is not known, as that of a CUDA array on a GPU.
  std::uint64_t address = 0;
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;

  [[nodiscard]] Rows from(const cudaPos& position) const {
    return {address + position.z * slice_pitch + position.y * row_pitch + position.x, row_pitch, slice_pitch};
  }

  /// To the end of the last row, with the gaps before it.
  [[nodiscard]] std::uint64_t span(const cudaExtent& extent) const {
    if (extent.width * extent.height * extent.depth == 0) return 0;
    return from({extent.width, extent.height - 1, extent.depth - 1}).address - address;
  }

  [[nodiscard]] ByteRanges ranges(const cudaExtent& extent) const {
    ByteRanges rows;
    if (span(extent) == extent.width * extent.height * extent.depth) {
      rows.add({address, address + span(extent)});
      return rows;
    }
    for (std::uint64_t row = 0; row < extent.height * extent.depth && rows.is_whole; ++row) {
      const std::uint64_t start = from({0, row % extent.height, row / extent.height}).address;
      rows.add({start, start + extent.width});
    }
    return rows;
  }
};

struct Transfer {
  /// The value of a fill whose bytes differ.
  static constexpr int kUntoldFill = INT_MIN;

  Rows to;
  Rows from;
  cudaExtent extent{};
  cudaMemcpyKind kind = cudaMemcpyDefault;
  StreamKey stream;
  /// Whether it is the function whose name ends in Async.
  bool is_async = false;
  /// For a fill, which has no `from`.
  std::optional<int> fill;
  /// The name of the variable, for a copy to or from one. `kind` is then not the default.
  std::string variable;

  [[nodiscard]] std::uint64_t bytes() const { return extent.width * extent.height * extent.depth; }
};

}  // namespace wg::engine
