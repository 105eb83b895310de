#include "core/analysis/matrix/tile_mover.h"

#include <array>
#include <cstring>

#include "core/analysis/matrix/tile_requests.h"

namespace wg {
namespace {

/// Calls `copy` with each register's index, and with a unit's size, place in the register and place among the moved.
template <std::size_t UnitBytes, class Copy>
void copy_units(const Fragment& fragment, const std::uint16_t* places, Copy copy) {
  const std::size_t bytes = kWarpSize * fragment.register_bytes();
  for (std::size_t reg = 0; reg < fragment.registers; ++reg) {
    for (std::size_t at = 0; at < bytes; at += UnitBytes) copy(reg, UnitBytes, at, *places++);
  }
}

template <class Copy>
void copy_units(std::uint32_t unit_bytes, const Fragment& fragment, const std::uint16_t* places, Copy copy) {
  if (unit_bytes == 4) return copy_units<4>(fragment, places, copy);
  if (unit_bytes == 2) return copy_units<2>(fragment, places, copy);
  copy_units<1>(fragment, places, copy);
}

}  // namespace

template <class PlaceOf>
TileMover::TileMover(const Fragment& fragment, PlaceOf place_of) : fragment_(fragment), unit_bytes_(4) {
  const std::uint32_t bits = bits_of(fragment.type);
  std::vector<std::uint16_t> bytes;
  for (std::uint32_t reg = 0; reg < fragment.registers; ++reg) {
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      for (std::uint32_t bit = 0; bit < 8 * fragment.register_bytes(); bit += 8)
        bytes.push_back(
            static_cast<std::uint16_t>(place_of(fragment.cell_of({lane, reg, bit / bits})) + bit % bits / 8));
    }
  }
  for (std::size_t at = 1; at < bytes.size(); ++at) {
    while (at % unit_bytes_ != 0 && bytes[at] != bytes[at - 1] + 1) unit_bytes_ /= 2;
  }
  for (std::size_t at = 0; at < bytes.size(); at += unit_bytes_) places_.push_back(bytes[at]);
}

std::optional<TileMover> TileMover::of(std::string_view opcode) {
  if (const std::optional<TileForm> form = tile_form(opcode)) {
    const TileRequests requests = tile_requests(*form);
    const std::uint32_t line_bytes = requests.usual_stride * requests.element_bits / 8;
    const auto packed = [line_bytes](TileOffset offset) { return offset.strides * line_bytes + offset.bytes; };
    std::array<std::uint32_t, kMostBytes> places{};
    std::uint32_t place = 0;
    for (std::size_t request = 0; request < requests.requests.size(); ++request) {
      for (std::uint32_t lane = 0; lane < requests.lanes; ++lane) {
        const std::uint32_t first = packed(requests.offset(request, lane));
        for (std::uint32_t byte = 0; byte < requests.lane_bytes; ++byte) places[first + byte] = place++;
      }
    }
    return TileMover(form->fragment, [&](TileCell cell) { return places[packed(offset_in(*form, cell))]; });
  }
  // A register that holds an untransposed matrix has the same bytes as its rows.
  const auto in_rows = [](TileCell cell) { return 16 * cell.row + 2 * cell.column; };
  if (const std::optional<RowsForm> form = rows_form(opcode)) return TileMover(form->fragment, in_rows);
  if (const std::optional<TransposeForm> form = transpose_form(opcode)) return TileMover(form->to, in_rows);
  return std::nullopt;
}

std::size_t TileMover::moved_bytes() const { return fragment_.rows * fragment_.columns * bits_of(fragment_.type) / 8; }

void TileMover::unpack(const std::byte* moved, RegistersOut registers) const {
  std::array<std::byte, kMostBytes> kept;
  std::memcpy(kept.data(), moved, moved_bytes());
  copy_units(unit_bytes_, fragment_, places_.data(),
             [&](std::size_t reg, std::size_t bytes, std::size_t at, std::size_t place) {
               std::memcpy(registers[reg] + at, kept.data() + place, bytes);
             });
}

void TileMover::pack(RegistersIn registers, std::byte* moved) const {
  copy_units(unit_bytes_, fragment_, places_.data(),
             [&](std::size_t reg, std::size_t bytes, std::size_t at, std::size_t place) {
               std::memcpy(moved + place, registers[reg] + at, bytes);
             });
}

}  // namespace wg
