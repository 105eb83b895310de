#include "cuda_backend/cpu/runtime/libraries/operands.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>

#include "cuda_backend/cpu/runtime/status.h"

namespace wg::engine::cpu {
namespace {

/// Calls `visit` with a value of that type, if the engine has it.
void with_element(cudaDataType type, const auto& visit) {
  if (type == CUDA_R_16F) visit(__half());
  if (type == CUDA_R_16BF) visit(__nv_bfloat16());
  if (type == CUDA_R_32F) visit(float());
  if (type == CUDA_R_64F) visit(double());
  if (type == CUDA_R_8I) visit(std::int8_t());
  if (type == CUDA_R_32I) visit(std::int32_t());
}

template <class T, class Element>
T widened(const void* place) {
  Element element;
  std::memcpy(static_cast<void*>(&element), place, sizeof element);
  if constexpr (std::is_class_v<Element>) {
    return static_cast<float>(element);
  } else {
    return static_cast<T>(element);
  }
}

/// A sum of integers wraps, as on a GPU.
template <class Element, class T>
Element narrowed(T value) {
  if constexpr (std::is_integral_v<Element>) {
    return static_cast<Element>(std::llrint(value));
  } else {
    return static_cast<Element>(value);
  }
}

/// Calls `visit` with the index of each element in order, and where it is.
void for_each_element(const Operand& operand, std::byte* lowest, const auto& visit) {
  const std::int64_t bytes = bytes_of(operand.type);
  std::byte* first = lowest + std::max<std::int64_t>(0, (1 - operand.rows) * operand.row_step) * bytes;
  for (std::int64_t column = 0; column < operand.columns; ++column) {
    for (std::int64_t row = 0; row < operand.rows; ++row)
      visit(column * operand.rows + row, first + (column * operand.column_step + row * operand.row_step) * bytes);
  }
}

}  // namespace

std::uint32_t bytes_of(cudaDataType type) {
  std::uint32_t bytes = 0;
  with_element(type, [&](auto element) { bytes = sizeof element; });
  return bytes;
}

Operand Operand::transposed() const {
  Operand other = *this;
  std::swap(other.rows, other.columns);
  std::swap(other.row_step, other.column_step);
  return other;
}

Operand Operand::member(std::int64_t index, LibraryMemory& memory) const {
  Operand one = *this;
  one.is_list = false;
  one.pointer = pointer_to(address_of(pointer) + index * (is_list ? sizeof pointer : batch_step * bytes_of(type)));
  if (!is_list) return one;
  const LibraryUse entry{{address_of(one.pointer)}, {sizeof pointer, 1, 1}};
  std::memcpy(static_cast<void*>(&one.pointer), memory.use(std::string("the list of ") + role, entry), sizeof pointer);
  return one;
}

LibraryUse Operand::use(bool writes) const {
  const std::uint64_t bytes = bytes_of(type);
  const std::uint64_t address = is_list ? 0 : address_of(pointer);
  // An axis with no step repeats one element.
  const std::uint64_t down = row_step == 0 ? std::min<std::int64_t>(rows, 1) : rows;
  const std::uint64_t across = column_step == 0 ? std::min<std::int64_t>(columns, 1) : columns;
  const std::uint64_t row_bytes = std::abs(row_step) * bytes;
  const std::uint64_t column_bytes = column_step * bytes;
  if (row_bytes == bytes || down == 1) {
    if (column_step == 1) return {{address}, {down * across * bytes, 1, 1}, writes};
    return {{address, column_bytes}, {down * bytes, across, 1}, writes};
  }
  return {{address, row_bytes}, {across * bytes, down, 1}, writes};
}

template <class T>
std::vector<T> read_operand(const Operand& operand, LibraryMemory& memory) {
  if (operand.count() == 0) return {};
  std::byte* lowest = memory.use(operand.role, operand.use(false), operand.may_be_on_host);
  std::vector<T> values(operand.count());
  with_element(operand.type, [&]<class Element>(Element) {
    for_each_element(operand, lowest,
                     [&](std::int64_t index, const std::byte* place) { values[index] = widened<T, Element>(place); });
  });
  return values;
}

template <class T>
void write_operand(const Operand& operand, const std::vector<T>& values, LibraryMemory& memory) {
  if (operand.count() == 0) return;
  std::byte* lowest = memory.use(operand.role, operand.use(true), operand.may_be_on_host);
  with_element(operand.type, [&]<class Element>(Element) {
    for_each_element(operand, lowest, [&](std::int64_t index, std::byte* place) {
      const auto element = narrowed<Element>(values[index]);
      std::memcpy(place, static_cast<const void*>(&element), sizeof element);
    });
  });
}

template std::vector<float> read_operand(const Operand&, LibraryMemory&);
template std::vector<double> read_operand(const Operand&, LibraryMemory&);
template void write_operand(const Operand&, const std::vector<float>&, LibraryMemory&);
template void write_operand(const Operand&, const std::vector<double>&, LibraryMemory&);

Factor::Factor(const Operand& scalar, bool is_on_device) {
  if (scalar.pointer == nullptr) fail(cudaErrorInvalidValue, std::string(scalar.role) + " is a null pointer.");
  if (is_on_device) {
    on_device_ = scalar;
  } else {
    with_element(scalar.type, [&]<class Element>(Element) { value_ = widened<double, Element>(scalar.pointer); });
  }
}

double Factor::value(LibraryMemory& memory) const {
  return on_device_.pointer == nullptr ? value_ : read_operand<double>(on_device_, memory).front();
}

}  // namespace wg::engine::cpu
