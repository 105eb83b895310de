// What a program has made with cuBLAS and cuRAND.
#pragma once

#include <cublasLt.h>
#include <curand.h>

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

struct BlasHandle {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  /// These two only allow a GPU to be less exact.
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

struct LightLayout {
  cudaDataType type = CUDA_R_32F;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t leading = 0;
  std::int32_t order = CUBLASLT_ORDER_COL;
  std::int32_t batch = 1;
  std::int64_t batch_step = 0;
};

struct LightProduct {
  cublasComputeType_t sums = CUBLAS_COMPUTE_32F;
  cudaDataType factors = CUDA_R_32F;
  std::int32_t pointer_mode = CUBLASLT_POINTER_MODE_HOST;
  cublasOperation_t of_a = CUBLAS_OP_N;
  cublasOperation_t of_b = CUBLAS_OP_N;
  std::uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;
  /// Negative for that of the result.
  std::int32_t bias_type = -1;
};

struct Generator {
  /// The toolkit's, which works on the host.
  curandGenerator_t real = nullptr;
  /// Whether the program has asked for one that does.
  bool is_for_host = false;
  cudaStream_t stream = nullptr;
};

struct LibraryHandles {
  /// Nothing is kept of these.
  struct Token {};

  /// Each library has a status of its own for this.
  static constexpr cudaError_t kNoHandle = cudaErrorInitializationError;

  HandleTable<cublasHandle_t, BlasHandle> blas{HandleKind::Blas, kNoHandle};
  HandleTable<cublasLtMatrixLayout_t, LightLayout> layouts{HandleKind::Layout, cudaErrorInvalidValue};
  HandleTable<cublasLtMatmulDesc_t, LightProduct> products{HandleKind::Product, cudaErrorInvalidValue};
  HandleTable<void*, Token> tokens{HandleKind::Token, kNoHandle};
  HandleTable<curandGenerator_t, Generator> generators{HandleKind::Generator, kNoHandle};
};

[[nodiscard]] inline LibraryHandles& handles_of(Runtime& runtime) {
  std::shared_ptr<LibraryHandles>& handles = runtime.context().libraries;
  if (!handles) handles = std::make_shared<LibraryHandles>();
  return *handles;
}

/// NVIDIA's libraries are built with one default stream for all threads.
[[nodiscard]] inline cudaStream_t library_stream(cudaStream_t given) {
  return given != nullptr ? given : cudaStreamLegacy;
}

/// Gives a stream work in the name of the function that the program has called.
inline void submit_library_work(Runtime& runtime, cudaStream_t stream, const LibraryUse& result,
                                std::function<void(LibraryMemory&)> run) {
  submit(runtime, library_stream(stream),
         LibraryWork{std::string(ApiCall::current()->function()), result, std::move(run)});
}

}  // namespace wg::engine::cpu
