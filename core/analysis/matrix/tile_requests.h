// The requests with which the machine loads or stores a tile for wmma. The PTX gives only its address and stride.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/analysis/matrix/matrix_forms.h"
#include "core/trace/events.h"

namespace wg {

/// From the start of a tile: so many strides, and so many bytes more.
struct TileOffset {
  std::uint32_t strides = 0;
  std::uint32_t bytes = 0;

  bool operator==(const TileOffset&) const = default;
};

struct TileRequests {
  /// Of one element. The instruction's stride counts those.
  std::uint32_t element_bits = 0;
  /// The stride of an instruction that gives none.
  std::uint32_t usual_stride = 0;
  /// What each lane moves in each request.
  std::uint32_t lane_bytes = 0;
  /// The first so many lanes give an address.
  std::uint32_t lanes = kWarpSize;
  /// As Site::by_rows.
  bool by_rows = false;
  /// A lane's offset is the sum of those of the bits that are set in its number.
  std::array<TileOffset, 5> lane_bits{};
  /// What each request adds to that.
  std::vector<TileOffset> requests;

  [[nodiscard]] TileOffset offset(std::size_t request, std::uint32_t lane) const;
  /// The same in bytes, for the stride that an instruction gives.
  [[nodiscard]] std::uint64_t offset(std::size_t request, std::uint32_t lane, std::uint32_t stride) const;
};

/// Of the byte that holds an element.
[[nodiscard]] TileOffset offset_in(const TileForm& form, TileCell cell);

/// For an opcode of wmma.load or wmma.store, as ptxas assembles it for sm_80 and later. Empty for an unknown form.
[[nodiscard]] std::optional<TileRequests> tile_requests(std::string_view opcode);
[[nodiscard]] TileRequests tile_requests(const TileForm& form);

}  // namespace wg
