// What cuBLAS's functions share: the way in, and the checks of their arguments.
#pragma once

#include "cuda_backend/cpu/runtime/libraries/library_handles.h"
#include "cuda_backend/cpu/runtime/libraries/product.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {

template <class T>
inline constexpr cudaDataType kTypeOf = std::is_same_v<T, float>    ? CUDA_R_32F
                                        : std::is_same_v<T, double> ? CUDA_R_64F
                                        : std::is_same_v<T, int>    ? CUDA_R_32I
                                                                    : CUDA_R_16F;

/// One call with a handle. Its methods fail it for what cuBLAS would not take.
struct BlasCall {
  [[nodiscard]] Factor factor(const char* role, const void* pointer, cudaDataType type) const;

  void submit(const Operand& result, std::function<void(LibraryMemory&)> run) const;
  void submit(const Product& product) const;
  /// For a result that the host gets when the call returns.
  void submit_and_wait(const Operand& result, std::function<void(LibraryMemory&)> run) const;

  Runtime& runtime;
  BlasHandle& handle;
};

cublasStatus_t serve_blas(const std::function<void(Runtime&)>& body, FunctionName function = {});
cublasStatus_t serve_blas(cublasHandle_t handle, const std::function<void(const BlasCall&)>& body,
                          FunctionName function = {});

/// A matrix as the program gives it, before its sizes are known.
struct GivenMatrix {
  /// `rows` and `columns` are those after the operation.
  [[nodiscard]] Operand operand(const char* role, std::int64_t rows, std::int64_t columns) const;

  const void* pointer = nullptr;
  cudaDataType type = CUDA_R_32F;
  std::int64_t leading = 0;
  cublasOperation_t operation = CUBLAS_OP_N;
  std::int64_t batch_step = 0;
  bool is_list = false;
};

template <class T>
[[nodiscard]] Operand vector_of(const char* role, const T* pointer, std::int64_t count, std::int64_t step) {
  return {role, pointer, kTypeOf<T>, std::max<std::int64_t>(count, 0), 1, step};
}

}  // namespace wg::engine::cpu
