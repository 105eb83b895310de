#include "core/analysis/matrix/matrix_forms.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>
#include <vector>

#include "core/analysis/opcodes/opcode.h"

namespace wg {
namespace {

struct MatrixShape {
  std::uint32_t m = 0, n = 0, k = 0;

  bool operator==(const MatrixShape&) const = default;
};

/// From a word such as `m16n8k16` or `m8n8`.
std::optional<MatrixShape> shape_named(std::string_view word) {
  MatrixShape shape;
  for (const auto& [letter, size] : {std::pair('m', &shape.m), std::pair('n', &shape.n), std::pair('k', &shape.k)}) {
    if (letter == 'k' && word.empty()) break;
    if (!word.starts_with(letter)) return std::nullopt;
    const auto [end, error] = std::from_chars(word.data() + 1, word.data() + word.size(), *size);
    if (error != std::errc()) return std::nullopt;
    word.remove_prefix(end - word.data());
  }
  return word.empty() ? std::optional(shape) : std::nullopt;
}

/// An opcode's words, sorted into its shape, its types in their order, and the rest.
struct MatrixWords {
  explicit MatrixWords(std::string_view opcode) {
    for (const std::string_view word : dotted_parts(opcode)) {
      if (const std::optional<ElementType> type = element_type_named(word)) {
        types.push_back(*type);
      } else if (const std::optional<MatrixShape> named = shape_named(word)) {
        shape = *named;
      } else if (word != "sync" && word != "aligned") {
        rest.push_back(word);
      }
    }
  }

  [[nodiscard]] bool has(std::string_view word) const { return std::ranges::find(rest, word) != rest.end(); }
  [[nodiscard]] bool has_only(std::initializer_list<std::string_view> known) const {
    return std::ranges::all_of(rest, [&](std::string_view word) { return std::ranges::count(known, word) != 0; });
  }

  MatrixShape shape;
  std::vector<ElementType> types;
  std::vector<std::string_view> rest;
};

/// Every fragment is this or its transpose. Four lanes share a row, and each has a run of neighbours in it. That
/// pattern of eight rows then repeats: first downwards once, unless `across_first`, then across, then downwards.
Fragment spread(ElementType type, std::uint32_t rows, std::uint32_t columns, std::uint32_t run,
                bool across_first = false) {
  Fragment fragment{.type = type, .rows = rows, .columns = columns};
  fragment.registers = fragment.distinct_registers();
  fragment.lane_bits = {{{0, run}, {0, 2 * run}, {1, 0}, {2, 0}, {4, 0}}};
  auto* next = fragment.slot_bits.data();
  for (std::uint32_t column = 1; column < run; column *= 2) *next++ = {0, column};
  std::uint32_t row = 8;
  if (row < rows && !across_first) *next++ = {std::exchange(row, 16), 0};
  for (std::uint32_t column = 4 * run; column < columns; column *= 2) *next++ = {0, column};
  for (; row < rows; row *= 2) *next++ = {row, 0};
  return fragment;
}

Fragment transpose_of(Fragment fragment) {
  std::swap(fragment.rows, fragment.columns);
  for (TileCell& cell : fragment.lane_bits) std::swap(cell.row, cell.column);
  for (TileCell& cell : fragment.slot_bits) std::swap(cell.row, cell.column);
  return fragment;
}

std::uint32_t parts_of(ElementType type) { return Fragment{.type = type}.parts(); }

Fragment fragment_of_a(ElementType type, MatrixShape shape) { return spread(type, shape.m, shape.k, parts_of(type)); }

Fragment fragment_of_b(ElementType type, MatrixShape shape) {
  return transpose_of(spread(type, shape.n, shape.k, parts_of(type), shape.n == 16));
}

Fragment fragment_of_sum(ElementType type, MatrixShape shape) {
  // The machine has no product that is wider than it is high, so it works out the transpose.
  if (shape.m == 8 && shape.n == 32) return transpose_of(spread(type, shape.n, shape.m, 2));
  return spread(type, shape.m, shape.n, 2);
}

/// wmma gives every factor of f16 eight registers, whatever its size.
Fragment with_repeats(Fragment fragment) {
  if (fragment.type == ElementType::F16) fragment.registers = 8;
  return fragment;
}

bool is_factor(ElementType type) {
  return type != ElementType::F32 && type != ElementType::S32 && type != ElementType::B16;
}

bool sums(ElementType sum, ElementType factor) {
  using enum ElementType;
  if (is_integer(factor)) return sum == S32;
  if (factor == F64) return sum == F64;
  return sum == F32 || (sum == F16 && factor != Bf16 && factor != Tf32);
}

bool is_wmma_shape(MatrixShape shape, ElementType factor) {
  const std::uint32_t bits = bits_of(factor);
  if (factor == ElementType::Tf32) return shape == MatrixShape{16, 16, 8};
  if (bits != 8 && bits != 16) return shape == MatrixShape{8, 8, 4 * parts_of(factor)};
  return shape == MatrixShape{16, 16, 16} || shape == MatrixShape{32, 8, 16} || shape == MatrixShape{8, 32, 16};
}

bool is_mma_shape(MatrixShape shape, ElementType factor) {
  const std::uint32_t least = 4 * parts_of(factor);
  const bool is_double = factor == ElementType::F64;
  if (shape == MatrixShape{8, 8, least}) return is_double || is_integer(factor);
  return shape.m == 16 && shape.n == 8 && (shape.k == least || shape.k == 2 * least || (is_double && shape.k == 16));
}

bool is_wgmma_shape(MatrixShape shape, ElementType factor) {
  return shape.m == 64 && shape.n >= 8 && shape.n <= 256 && shape.n % 8 == 0 && shape.k == 8 * parts_of(factor) &&
         factor != ElementType::F64;
}

}  // namespace

std::optional<ProductForm> product_form(std::string_view opcode) {
  MatrixWords words(opcode);
  const bool is_wmma = opcode.starts_with("wmma.mma.");
  const bool is_wgmma = opcode.starts_with("wgmma.mma_async.");
  if (!is_wmma && !is_wgmma && !opcode.starts_with("mma.")) return std::nullopt;
  if (!words.has_only({"wmma", "wgmma", "mma", "mma_async", "row", "col", "satfinite", "and", "xor", "popc", "rn"}))
    return std::nullopt;
  std::vector<ElementType>& types = words.types;
  if (is_wmma && types.size() == 2) types.insert(types.begin() + 1, 2, ElementType::F16);
  if (is_wgmma && !types.empty()) types.push_back(types.front());
  if (types.size() != 4) return std::nullopt;
  const ElementType d = types[0], a = types[1], b = types[2], c = types[3];
  if (!is_factor(a) || !is_factor(b) || bits_of(a) != bits_of(b) || !sums(d, a) || !sums(d, b) || !sums(c, a))
    return std::nullopt;
  MatrixShape shape = words.shape;
  if (!(is_wmma ? is_wmma_shape : is_wgmma ? is_wgmma_shape : is_mma_shape)(shape, a)) return std::nullopt;

  ProductForm form{.by_warpgroup = is_wgmma, .m = shape.m, .n = shape.n, .k = shape.k};
  if (is_wgmma) shape.m /= kWarpgroupWarps;
  form.a = fragment_of_a(a, shape);
  form.b = is_wgmma ? Fragment{.type = b, .rows = shape.k, .columns = shape.n} : fragment_of_b(b, shape);
  form.c = fragment_of_sum(c, shape);
  form.d = fragment_of_sum(d, shape);
  if (is_wmma) {
    form.a = with_repeats(form.a);
    form.b = with_repeats(form.b);
  }
  form.saturates = words.has("satfinite");
  if (form.saturates && !is_integer(d)) return std::nullopt;
  form.bits = words.has("xor") ? ProductForm::Bits::Xor : ProductForm::Bits::And;
  return form;
}

std::optional<TileForm> tile_form(std::string_view opcode) {
  if (!opcode.starts_with("wmma.load.") && !opcode.starts_with("wmma.store.")) return std::nullopt;
  const MatrixWords words(opcode);
  if (words.types.size() != 1 ||
      !words.has_only({"wmma", "load", "store", "a", "b", "c", "d", "row", "col", "global", "shared", "shared::cta"})) {
    return std::nullopt;
  }
  const ElementType type = words.types.front();
  TileForm form{.by_columns = words.has("col"), .names_shared = words.has("shared") || words.has("shared::cta")};
  form.operand = words.has("store") ? 'd' : words.has("a") ? 'a' : words.has("b") ? 'b' : 'c';
  if (form.operand == 'a' || form.operand == 'b') {
    const bool is_a = form.operand == 'a';
    // Elements smaller than a byte can only lie along k.
    if (!is_factor(type) || !is_wmma_shape(words.shape, type) || (bits_of(type) < 8 && form.by_columns == is_a))
      return std::nullopt;
    form.fragment = with_repeats(is_a ? fragment_of_a(type, words.shape) : fragment_of_b(type, words.shape));
    return form;
  }
  using enum ElementType;
  const auto is_its_factor = [&](ElementType factor) {
    return sums(type, factor) && is_wmma_shape(words.shape, factor);
  };
  if (std::ranges::none_of(std::array{F16, Tf32, F64, S8, S4, B1}, is_its_factor)) return std::nullopt;
  form.fragment = fragment_of_sum(type, words.shape);
  return form;
}

std::optional<RowsForm> rows_form(std::string_view opcode) {
  if (!opcode.starts_with("ldmatrix.") && !opcode.starts_with("stmatrix.")) return std::nullopt;
  const MatrixWords words(opcode);
  if (words.shape != MatrixShape{8, 8} || words.types != std::vector{ElementType::B16}) return std::nullopt;
  const std::uint32_t matrices = words.has("x4") ? 4 : words.has("x2") ? 2 : 1;
  RowsForm form{spread(ElementType::B16, 8 * matrices, 8, 2), words.has("trans"), words.has("stmatrix")};
  if (form.transposes) {
    // Each matrix is transposed by itself, so the bits that choose a register keep their meaning.
    const Fragment one = transpose_of(form.fragment);
    form.fragment.lane_bits = one.lane_bits;
    form.fragment.slot_bits[0] = one.slot_bits[0];
  }
  return form;
}

std::optional<TransposeForm> transpose_form(std::string_view opcode) {
  if (!opcode.starts_with("movmatrix.") || MatrixWords(opcode).shape != MatrixShape{8, 8}) return std::nullopt;
  const Fragment from = spread(ElementType::B16, 8, 8, 2);
  return TransposeForm{from, transpose_of(from)};
}

}  // namespace wg
