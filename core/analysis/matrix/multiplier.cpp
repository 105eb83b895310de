#include "core/analysis/matrix/multiplier.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/analysis/matrix/element_numbers.h"
#include "core/analysis/matrix/shared_tile.h"

namespace wg {
namespace {

/// A double holds every element and every product of two exactly, except those of f64. The largest tiles are a
/// warp's share of the widest sum, and a factor of single bits. They are kept row by row.
using TileNumbers = std::array<double, 16 * 256>;

/// Products are worked out for so many columns at a time.
constexpr std::uint32_t kPanelColumns = 8;

std::vector<std::uint16_t> tile_indices(const Fragment& fragment) {
  std::vector<std::uint16_t> indices;
  for (std::uint32_t reg = 0; reg < std::min(fragment.registers, fragment.distinct_registers()); ++reg) {
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      for (std::uint32_t part = 0; part < fragment.parts(); ++part) {
        const TileCell cell = fragment.cell_of({lane, reg, part});
        indices.push_back(static_cast<std::uint16_t>(cell.row * fragment.columns + cell.column));
      }
    }
  }
  return indices;
}

/// Calls `take` with the index and the number of each element in so many bytes.
template <ElementType Type, class Take>
void read_elements(const std::byte* bytes, std::uint32_t size, Take take) {
  constexpr std::uint32_t kBits = bits_of(Type);
  for (std::uint32_t index = 0; index < 8 * size / kBits; ++index) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes + index * kBits / 8, (kBits + 7) / 8);
    take(index, number_as<Type>(bits >> index * kBits % 8));
  }
}

void read_registers(const Fragment& fragment, const std::uint16_t* indices, RegistersIn registers, double* tile) {
  const std::uint32_t elements = kWarpSize * fragment.parts();
  with_element_type(fragment.type, [&](auto type) {
    for (const std::byte* reg : registers.first(fragment.distinct_registers())) {
      read_elements<decltype(type)::value>(reg, kWarpSize * fragment.register_bytes(),
                                           [=](std::uint32_t at, double number) { tile[indices[at]] = number; });
      indices += elements;
    }
  });
}

/// Some lines of a tile in shared memory, and how far apart their elements are to be kept.
struct SharedLines {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t depth = 0;
  std::uint32_t line_step = 0;
  std::uint32_t k_step = 0;
};

void read_shared(const SharedTile& tile, ElementType element, SharedLines lines, std::span<const std::byte> memory,
                 double* numbers) {
  static constexpr std::array<std::byte, kSwizzlePieceBytes> kZeros{};
  const std::uint32_t step = tile.transposed ? lines.line_step : lines.k_step;
  with_element_type(element, [&](auto type) {
    const auto read = [&](std::uint32_t address, std::uint32_t line, std::uint32_t k) {
      const bool is_inside = std::uint64_t{address} + kSwizzlePieceBytes <= memory.size();
      double* first = numbers + (line - lines.first) * lines.line_step + k * lines.k_step;
      read_elements<decltype(type)::value>(is_inside ? &memory[address] : kZeros.data(), kSwizzlePieceBytes,
                                           [=](std::uint32_t at, double number) { first[at * step] = number; });
    };
    tile.for_each_piece(lines.first, lines.count, lines.depth, read);
  });
}

/// Adds A times kPanelColumns columns of B to those of the sum.
template <class Add>
void add_panel(const ProductForm& form, const double* a, const double* b, std::uint32_t b_columns, double* sum,
               Add add) {
  for (std::uint32_t row = 0; row < form.d.rows; ++row, a += form.k, sum += form.n) {
    std::array<double, kPanelColumns> sums;
    std::copy_n(sum, kPanelColumns, sums.begin());
    for (std::size_t k = 0; k < form.k; ++k) {
#pragma GCC unroll 8
      for (std::size_t column = 0; column < kPanelColumns; ++column)
        sums[column] = add(a[k], b[k * b_columns + column], sums[column]);
    }
    std::ranges::copy(sums, sum);
  }
}

void add_panel(const ProductForm& form, const double* a, const double* b, std::uint32_t b_columns, double* sum) {
  if (form.a.type == ElementType::F64) {
    add_panel(form, a, b, b_columns, sum, [](double x, double y, double z) { return std::fma(x, y, z); });
  } else if (form.bits == ProductForm::Bits::Xor) {
    add_panel(form, a, b, b_columns, sum, [](double x, double y, double z) { return std::abs(x - y) + z; });
  } else {
    add_panel(form, a, b, b_columns, sum, [](double x, double y, double z) { return x * y + z; });
  }
}

/// Tensor cores have one NaN, and no negative zero.
std::uint32_t sum_as_f32(double sum, std::uint64_t kept_bits) {
  if (std::isnan(sum)) return 0x7FFFFFFF;
  const auto kept = std::bit_cast<double>(std::bit_cast<std::uint64_t>(sum) & kept_bits);
  return std::bit_cast<std::uint32_t>(static_cast<float>(kept) + 0.0F);
}

/// To the nearest, and to the even one of two.
std::uint16_t sum_as_f16(double sum) {
  constexpr std::uint64_t kLeastExponent = 1023 - 14;
  if (std::isnan(sum)) return 0x7FFF;
  const double size = std::min(std::abs(sum), 65536.0);
  const std::uint64_t exponent = std::max(std::bit_cast<std::uint64_t>(size) >> 52, kLeastExponent);
  // Adding a number whose last bit is worth that of the result leaves the rounded significand in the lowest bits.
  const auto significand = std::bit_cast<std::uint64_t>(size + std::bit_cast<double>((exponent + 42) << 52)) & 0xFFF;
  const std::uint64_t bits = ((exponent - kLeastExponent) << 10) + significand;
  return static_cast<std::uint16_t>(sum < 0 && bits != 0 ? 0x8000 | bits : bits);
}

template <class Encode>
void write_registers(const Fragment& fragment, const std::uint16_t* indices, const double* tile, RegistersOut registers,
                     Encode encode) {
  const std::size_t bytes = kWarpSize * fragment.register_bytes();
  for (std::byte* reg : registers.first(fragment.registers)) {
    for (std::size_t at = 0; at < bytes; at += sizeof encode(0.0)) {
      const auto bits = encode(tile[*indices++]);
      std::memcpy(reg + at, &bits, sizeof bits);
    }
  }
}

void write_sum(const ProductForm& form, const std::uint16_t* indices, const double* tile, RegistersOut registers) {
  using Limits = std::numeric_limits<std::int32_t>;
  const auto write = [&](auto encode) { write_registers(form.d, indices, tile, registers, encode); };
  // They cut off what a float cannot hold. Only a warp's product of 8-bit floats ends in a plain addition, which
  // rounds.
  const bool rounds = !form.by_warpgroup && bits_of(form.a.type) == 8;
  const std::uint64_t kept_bits = ~std::uint64_t{0} << (rounds ? 0 : 29);
  if (form.d.type == ElementType::F32) return write([kept_bits](double sum) { return sum_as_f32(sum, kept_bits); });
  if (form.d.type == ElementType::F16) return write([](double sum) { return sum_as_f16(sum); });
  if (form.d.type == ElementType::F64) return write([](double sum) { return sum; });
  write([&form](double sum) {
    const auto whole = static_cast<std::int64_t>(sum);
    return static_cast<std::int32_t>(form.saturates ? std::clamp<std::int64_t>(whole, Limits::min(), Limits::max())
                                                    : whole);
  });
}

}  // namespace

Multiplier::Multiplier(const ProductForm& form)
    : form_(form),
      a_(tile_indices(form.a)),
      b_(tile_indices(form.b)),
      c_(tile_indices(form.c)),
      d_(tile_indices(form.d)) {}

void Multiplier::multiply(RegistersIn a, RegistersIn b, RegistersIn c, RegistersOut d) const {
  TileNumbers left, right, sum;
  read_registers(form_.a, a_.data(), a, left.data());
  read_registers(form_.b, b_.data(), b, right.data());
  read_registers(form_.c, c_.data(), c, sum.data());
  for (std::uint32_t column = 0; column < form_.n; column += kPanelColumns)
    add_panel(form_, left.data(), &right[column], form_.n, &sum[column]);
  write_sum(form_, d_.data(), sum.data(), d);
}

void Multiplier::multiply(const SharedOperands& shared, RegistersIn a, RegistersOut d) const {
  const std::uint32_t rows = form_.d.rows;
  TileNumbers left, panel, sum;
  if (shared.product.a_is_shared != 0) {
    const SharedLines lines{shared.warp % kWarpgroupWarps * rows, rows, form_.k, form_.k, 1};
    read_shared(tile_of_a(form_, shared.product), form_.a.type, lines, shared.memory, left.data());
  } else {
    read_registers(form_.a, a_.data(), a, left.data());
  }
  if (shared.negates_a != shared.negates_b) {
    for (double& number : std::span(left).first(rows * form_.k)) number = -number;
  }
  if (shared.product.accumulates != 0) {
    read_registers(form_.c, c_.data(), RegistersIn(d.data(), d.size()), sum.data());
  } else {
    std::fill_n(sum.begin(), rows * form_.n, 0.0);
  }
  const SharedTile right = tile_of_b(form_, shared.product);
  for (std::uint32_t column = 0; column < form_.n; column += kPanelColumns) {
    read_shared(right, form_.b.type, {column, kPanelColumns, form_.k, 1, kPanelColumns}, shared.memory, panel.data());
    add_panel(form_, left.data(), panel.data(), kPanelColumns, &sum[column]);
  }
  write_sum(form_, d_.data(), sum.data(), d);
}

}  // namespace wg
