// Deals the bytes of a matrix load out to the registers, and collects those of a store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/analysis/matrix/fragment.h"

namespace wg {

/// The bytes that are `moved` are those of the first request, lane after lane with no gaps, then those of the next.
/// wmma has the requests of tile_requests(). ldmatrix and stmatrix have one, of 16 bytes for each lane that gives a
/// row. movmatrix counts as a load, whose bytes are its source register.
class TileMover {
 public:
  /// For wmma.load, wmma.store, ldmatrix, stmatrix or movmatrix. This is slow, and the rest is fast.
  [[nodiscard]] static std::optional<TileMover> of(std::string_view opcode);

  /// No instruction moves more.
  static constexpr std::size_t kMostBytes = 1024;

  [[nodiscard]] const Fragment& fragment() const { return fragment_; }
  [[nodiscard]] std::size_t moved_bytes() const;

  /// `moved` may be one of the registers.
  void unpack(const std::byte* moved, RegistersOut registers) const;
  void pack(RegistersIn registers, std::byte* moved) const;

 private:
  /// `place_of` tells where the byte that holds a cell lies among the moved bytes.
  template <class PlaceOf>
  TileMover(const Fragment& fragment, PlaceOf place_of);

  Fragment fragment_;
  std::uint32_t unit_bytes_ = 1;
  /// For each unit of each register in turn, where it starts among the moved bytes.
  std::vector<std::uint16_t> places_;
};

}  // namespace wg
