// The matrices, vectors and scalars of a call to cuBLAS, wherever they lie and whatever their types.
#pragma once

#include <library_types.h>

#include <cstdint>
#include <vector>

#include "cuda_backend/cpu/runtime/libraries/library_memory.h"

namespace wg::engine::cpu {

/// 0 for a type that the engine's cuBLAS does not have.
[[nodiscard]] std::uint32_t bytes_of(cudaDataType type);

/// A vector is one column, and a scalar one element. Steps count elements.
struct Operand {
  /// What cuBLAS's manual calls it.
  const char* role = "";
  /// Its lowest address; or that of a list in device memory, with one such for each of a batch.
  const void* pointer = nullptr;
  cudaDataType type = CUDA_R_32F;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  /// To the next row, which is negative for a vector that runs backwards, and to the next column.
  std::int64_t row_step = 1;
  std::int64_t column_step = 0;
  std::int64_t batch_step = 0;
  bool is_list = false;
  bool may_be_on_host = false;

  [[nodiscard]] std::int64_t count() const { return rows * columns; }
  [[nodiscard]] Operand transposed() const;
  /// One of a batch. Throws BadOperand.
  [[nodiscard]] Operand member(std::int64_t index, LibraryMemory& memory) const;
  [[nodiscard]] LibraryUse use(bool writes) const;
};

/// The elements go column by column, with no gaps. T is float or double. Both throw BadOperand.
template <class T>
[[nodiscard]] std::vector<T> read_operand(const Operand& operand, LibraryMemory& memory);
template <class T>
void write_operand(const Operand& operand, const std::vector<T>& values, LibraryMemory& memory);

/// Alpha or beta. One on the host is read at the call, and one on the device when the work is done.
class Factor {
 public:
  explicit Factor(double value) : value_(value) {}
  Factor(const Operand& scalar, bool is_on_device);

  /// Throws BadOperand.
  [[nodiscard]] double value(LibraryMemory& memory) const;

 private:
  double value_ = 0;
  /// Has no pointer for one on the host.
  Operand on_device_;
};

}  // namespace wg::engine::cpu
