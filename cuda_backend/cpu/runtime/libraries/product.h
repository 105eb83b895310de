// The product of two matrices, to which every form of gemm comes down, and gemv and ger too.
#pragma once

#include <cublas_api.h>

#include <optional>

#include "cuda_backend/cpu/runtime/libraries/operands.h"

namespace wg::engine::cpu {

/// d = activation(alpha × a × b + beta × c + bias), for each of a batch.
struct Product {
  enum class Activation { None, Relu, Gelu };

  /// Throws BadOperand.
  void run(LibraryMemory& memory) const;

  Factor alpha;
  Operand a;
  Operand b;
  Factor beta;
  Operand c;
  Operand d = c;
  std::int64_t batch = 1;
  /// A column that is added to each.
  std::optional<Operand> bias;
  Activation activation = Activation::None;
};

/// The type of alpha and beta. Fails the call if cuBLAS has no product of such types.
[[nodiscard]] cudaDataType factor_type(cublasComputeType_t sums, cudaDataType a, cudaDataType b, cudaDataType c);

}  // namespace wg::engine::cpu
