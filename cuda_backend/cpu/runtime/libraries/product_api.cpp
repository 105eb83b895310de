// cuBLAS's functions that multiply matrices.
#include <cublasXt.h>

#include "cuda_backend/cpu/runtime/libraries/blas_call.h"

namespace wg::engine::cpu {
namespace {

struct Gemm {
  [[nodiscard]] Product product(const BlasCall& call) const {
    const cudaDataType factors = factor_type(sums, a.type, b.type, c.type);
    return {.alpha = call.factor("alpha", alpha, factors),
            .a = a.operand("A", m, k),
            .b = b.operand("B", k, n),
            .beta = call.factor("beta", beta, factors),
            .c = c.operand("C", m, n),
            .batch = batch};
  }

  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  const void* alpha;
  GivenMatrix a;
  GivenMatrix b;
  const void* beta;
  GivenMatrix c;
  cublasComputeType_t sums;
  int batch = 1;
};

cublasStatus_t serve_gemm(cublasHandle_t handle, const Gemm& gemm, FunctionName function = {}) {
  return serve_blas(handle, [&](const BlasCall& call) { call.submit(gemm.product(call)); }, function);
}

/// cuBLASXt takes matrices on the host too, and waits.
cublasStatus_t serve_xt_gemm(cublasXtHandle_t handle, const Gemm& gemm, FunctionName function = {}) {
  const auto multiply = [&](Runtime& runtime) {
    handles_of(runtime).tokens.at(handle);
    BlasHandle plain;
    const BlasCall call{runtime, plain};
    Product product = gemm.product(call);
    for (Operand* operand : {&product.a, &product.b, &product.c, &product.d}) operand->may_be_on_host = true;
    call.submit_and_wait(product.d, [&](LibraryMemory& memory) { product.run(memory); });
  };
  return serve_blas(multiply, function);
}

constexpr auto kPlain = CUBLAS_OP_N;

const void* list(const auto* const* pointers) { return static_cast<const void*>(pointers); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_SHAPE cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b, int m, int n, int k

#define WG_GEMMS(gemm, letter, T, sums)                                                                               \
  cublasStatus_t gemm(WG_SHAPE, const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta, T* c,        \
                      int ldc) {                                                                                      \
    return serve_gemm(                                                                                                \
        handle,                                                                                                       \
        {m, n, k, alpha, {a, kTypeOf<T>, lda, of_a}, {b, kTypeOf<T>, ldb, of_b}, beta, {c, kTypeOf<T>, ldc}, sums});  \
  }                                                                                                                   \
  cublasStatus_t cublas##letter##gemmBatched(WG_SHAPE, const T* alpha, const T* const* a, int lda, const T* const* b, \
                                             int ldb, const T* beta, T* const* c, int ldc, int batch) {               \
    return serve_gemm(handle, {m,                                                                                     \
                               n,                                                                                     \
                               k,                                                                                     \
                               alpha,                                                                                 \
                               {list(a), kTypeOf<T>, lda, of_a, 0, true},                                             \
                               {list(b), kTypeOf<T>, ldb, of_b, 0, true},                                             \
                               beta,                                                                                  \
                               {list(c), kTypeOf<T>, ldc, kPlain, 0, true},                                           \
                               sums,                                                                                  \
                               batch});                                                                               \
  }                                                                                                                   \
  cublasStatus_t cublas##letter##gemmStridedBatched(WG_SHAPE, const T* alpha, const T* a, int lda, long long a_step,  \
                                                    const T* b, int ldb, long long b_step, const T* beta, T* c,       \
                                                    int ldc, long long c_step, int batch) {                           \
    return serve_gemm(handle, {m,                                                                                     \
                               n,                                                                                     \
                               k,                                                                                     \
                               alpha,                                                                                 \
                               {a, kTypeOf<T>, lda, of_a, a_step},                                                    \
                               {b, kTypeOf<T>, ldb, of_b, b_step},                                                    \
                               beta,                                                                                  \
                               {c, kTypeOf<T>, ldc, kPlain, c_step},                                                  \
                               sums,                                                                                  \
                               batch});                                                                               \
  }

#define WG_XT_GEMM(letter, T, sums)                                                                              \
  cublasStatus_t cublasXt##letter##gemm(cublasXtHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b, \
                                        size_t m, size_t n, size_t k, const T* alpha, const T* a, size_t lda,    \
                                        const T* b, size_t ldb, const T* beta, T* c, size_t ldc) {               \
    using Size = std::int64_t;                                                                                   \
    return serve_xt_gemm(handle, {Size(m),                                                                       \
                                  Size(n),                                                                       \
                                  Size(k),                                                                       \
                                  alpha,                                                                         \
                                  {a, kTypeOf<T>, Size(lda), of_a},                                              \
                                  {b, kTypeOf<T>, Size(ldb), of_b},                                              \
                                  beta,                                                                          \
                                  {c, kTypeOf<T>, Size(ldc)},                                                    \
                                  sums});                                                                        \
  }

extern "C" {

WG_GEMMS(cublasSgemm_v2, S, float, CUBLAS_COMPUTE_32F)
WG_GEMMS(cublasDgemm_v2, D, double, CUBLAS_COMPUTE_64F)
WG_GEMMS(cublasHgemm, H, __half, CUBLAS_COMPUTE_16F)

cublasStatus_t cublasSgemmEx(WG_SHAPE, const float* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                             cudaDataType b_type, int ldb, const float* beta, void* c, cudaDataType c_type, int ldc) {
  return serve_gemm(
      handle,
      {m, n, k, alpha, {a, a_type, lda, of_a}, {b, b_type, ldb, of_b}, beta, {c, c_type, ldc}, CUBLAS_COMPUTE_32F});
}

cublasStatus_t cublasGemmEx(WG_SHAPE, const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            cublasComputeType_t sums, cublasGemmAlgo_t /*way*/) {
  return serve_gemm(handle,
                    {m, n, k, alpha, {a, a_type, lda, of_a}, {b, b_type, ldb, of_b}, beta, {c, c_type, ldc}, sums});
}

cublasStatus_t cublasGemmBatchedEx(WG_SHAPE, const void* alpha, const void* const* a, cudaDataType a_type, int lda,
                                   const void* const* b, cudaDataType b_type, int ldb, const void* beta, void* const* c,
                                   cudaDataType c_type, int ldc, int batch, cublasComputeType_t sums,
                                   cublasGemmAlgo_t /*way*/) {
  return serve_gemm(handle, {m,
                             n,
                             k,
                             alpha,
                             {list(a), a_type, lda, of_a, 0, true},
                             {list(b), b_type, ldb, of_b, 0, true},
                             beta,
                             {list(c), c_type, ldc, kPlain, 0, true},
                             sums,
                             batch});
}

cublasStatus_t cublasGemmStridedBatchedEx(WG_SHAPE, const void* alpha, const void* a, cudaDataType a_type, int lda,
                                          long long a_step, const void* b, cudaDataType b_type, int ldb,
                                          long long b_step, const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long c_step, int batch, cublasComputeType_t sums,
                                          cublasGemmAlgo_t /*way*/) {
  return serve_gemm(handle, {m,
                             n,
                             k,
                             alpha,
                             {a, a_type, lda, of_a, a_step},
                             {b, b_type, ldb, of_b, b_step},
                             beta,
                             {c, c_type, ldc, kPlain, c_step},
                             sums,
                             batch});
}

cublasStatus_t cublasXtCreate(cublasXtHandle_t* handle) {
  return serve_blas(
      [&](Runtime& runtime) { required(handle) = static_cast<cublasXtHandle_t>(handles_of(runtime).tokens.add({})); });
}

cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) {
  return serve_blas([&](Runtime& runtime) { handles_of(runtime).tokens.remove(handle); });
}

cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int* devices) {
  return serve_blas([&](Runtime& runtime) {
    handles_of(runtime).tokens.at(handle);
    require(count == 1 && required(devices) == 0);
  });
}

/// The product is not cut into tiles here.
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int size) {
  return serve_blas([&](Runtime& runtime) {
    handles_of(runtime).tokens.at(handle);
    require(size > 0);
  });
}

WG_XT_GEMM(S, float, CUBLAS_COMPUTE_32F)
WG_XT_GEMM(D, double, CUBLAS_COMPUTE_64F)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wg::engine::cpu
