// The effects of the tensor cores' instructions.
#include <charconv>

#include "cuda_backend/ptx/decoding.h"

namespace wg::ptx {
namespace {

/// From a word such as `m16n8k16` or `m8n8`.
Matrix::Shape shape_named_by(const Instruction& instruction) {
  for (std::string_view word : std::span(instruction.words).subspan(1)) {
    const auto take = [&word](char letter, std::uint32_t& length) {
      if (!word.starts_with(letter)) return false;
      const auto [end, error] = std::from_chars(word.begin() + 1, word.end(), length);
      word = {end, word.end()};
      return error == std::errc();
    };
    Matrix::Shape shape;
    if (take('m', shape.m) && take('n', shape.n) && (word.empty() || take('k', shape.k))) return shape;
  }
  return {};
}

}  // namespace

void decode_matrix(Decoding& it, std::string_view roles, Matrix::Kind kind, Matrix::Unit unit) {
  if (!it.takes(roles)) return;
  Matrix matrix{.kind = kind,
                .unit = unit,
                .shape = shape_named_by(it.instruction()),
                .count = it.form().choose<std::uint32_t>({{Modifier::X2, 2}, {Modifier::X4, 4}}).value_or(1),
                .transposes = it.has(Modifier::Trans)};
  if (const std::size_t address = roles.find('a'); address != roles.npos)
    matrix.place = it.place(static_cast<OperandIndex>(address));
  it.add(matrix);
}

void decode_tile_matrix(Decoding& it) {
  if (it.has(Modifier::Load)) return decode_matrix(it, "wa", Matrix::Kind::LoadTile);
  if (it.has(Modifier::Store)) return decode_matrix(it, "ar", Matrix::Kind::StoreTile);
  if (it.has(Modifier::Mma)) decode_matrix(it, "wrrr", Matrix::Kind::Multiply);
}

void decode_warpgroup_matrix(Decoding& it) {
  if (decode_group(it, Barrier::Kind::Products)) return;
  // It adds to what its result holds.
  if (it.has(Modifier::MmaAsync)) return decode_matrix(it, "urr", Matrix::Kind::Multiply, Matrix::Unit::Warpgroup);
  if (it.has(Modifier::Fence)) decode_matrix(it, "", Matrix::Kind::Upkeep, Matrix::Unit::Warpgroup);
}

void decode_tensor_memory(Decoding& it) {
  decode_matrix(it, it.has(Modifier::Ld) ? "w" : "",
                it.has(Modifier::Mma) ? Matrix::Kind::Multiply : Matrix::Kind::Upkeep, Matrix::Unit::TensorMemory);
}

}  // namespace wg::ptx
