/* Warpglass's declarations of the part of cuBLAS that its CPU engine has. A program gets them where NVIDIA's headers
   are not installed. Names and numbers are those of cuBLAS 13, so a program that has them links with either. */
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <driver_types.h>
#include <library_types.h>
#include <stdint.h>

#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 130000

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cublasContext* cublasHandle_t;
typedef cudaDataType cublasDataType_t;

typedef enum {
  CUBLAS_STATUS_SUCCESS,
  CUBLAS_STATUS_NOT_INITIALIZED,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR,
  CUBLAS_STATUS_NOT_SUPPORTED,
  CUBLAS_STATUS_LICENSE_ERROR
} cublasStatus_t;

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;

#define WARPGLASS_EIGHT(X, a, b, c, d, e, f, g, h) X(a), X(b), X(c), X(d), X(e), X(f), X(g), X(h)
#define WARPGLASS_SIXTEEN(X) \
  WARPGLASS_EIGHT(X, 0, 1, 2, 3, 4, 5, 6, 7), WARPGLASS_EIGHT(X, 8, 9, 10, 11, 12, 13, 14, 15)
#define WARPGLASS_PLAIN(number) CUBLAS_GEMM_ALGO##number
#define WARPGLASS_TENSOR(number) CUBLAS_GEMM_ALGO##number##_TENSOR_OP
typedef enum {
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DFALT = -1,
  WARPGLASS_SIXTEEN(WARPGLASS_PLAIN),
  WARPGLASS_EIGHT(WARPGLASS_PLAIN, 16, 17, 18, 19, 20, 21, 22, 23),
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  WARPGLASS_SIXTEEN(WARPGLASS_TENSOR),
  CUBLAS_GEMM_AUTOTUNE = 999
} cublasGemmAlgo_t;

typedef enum {
  CUBLAS_DEFAULT_MATH,
  CUBLAS_TENSOR_OP_MATH,
  CUBLAS_PEDANTIC_MATH,
  CUBLAS_TF32_TENSOR_OP_MATH,
  CUBLAS_FP32_EMULATED_BF16X9_MATH,
  CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH = 8,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;

typedef enum {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC,
  CUBLAS_COMPUTE_64F,
  CUBLAS_COMPUTE_64F_PEDANTIC,
  CUBLAS_COMPUTE_32I,
  CUBLAS_COMPUTE_32I_PEDANTIC,
  CUBLAS_COMPUTE_32F_FAST_16F,
  CUBLAS_COMPUTE_32F_FAST_16BF,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
  CUBLAS_COMPUTE_32F_EMULATED_16BFX9,
  CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT
} cublasComputeType_t;

cublasStatus_t cublasCreate_v2(cublasHandle_t*);
cublasStatus_t cublasDestroy_v2(cublasHandle_t);
cublasStatus_t cublasGetVersion_v2(cublasHandle_t, int*);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t, void*, size_t);
cublasStatus_t cublasSetStream_v2(cublasHandle_t, cudaStream_t);
cublasStatus_t cublasGetStream_v2(cublasHandle_t, cudaStream_t*);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t, cublasPointerMode_t);
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t, cublasPointerMode_t*);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t, cublasAtomicsMode_t);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t, cublasAtomicsMode_t*);
cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t);
cublasStatus_t cublasGetMathMode(cublasHandle_t, cublasMath_t*);
const char* cublasGetStatusName(cublasStatus_t);
const char* cublasGetStatusString(cublasStatus_t);

/* After the sizes and the bytes of an element, each has its source and its target with their steps. */
#define WARPGLASS_COPIES(way)                                                                    \
  cublasStatus_t cublas##way##Vector(int, int, const void*, int, void*, int);                    \
  cublasStatus_t cublas##way##Matrix(int, int, int, const void*, int, void*, int);               \
  cublasStatus_t cublas##way##VectorAsync(int, int, const void*, int, void*, int, cudaStream_t); \
  cublasStatus_t cublas##way##MatrixAsync(int, int, int, const void*, int, void*, int, cudaStream_t);
WARPGLASS_COPIES(Set)
WARPGLASS_COPIES(Get)

/* The handle, what to do with A and B, then m, n and k. */
#define WARPGLASS_PRODUCT cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int

#define WARPGLASS_PRODUCTS(gemm, L, T)                                                                               \
  cublasStatus_t gemm(WARPGLASS_PRODUCT, const T*, const T*, int, const T*, int, const T*, T*, int);                 \
  cublasStatus_t cublas##L##gemmBatched(WARPGLASS_PRODUCT, const T*, const T* const*, int, const T* const*, int,     \
                                        const T*, T* const*, int, int);                                              \
  cublasStatus_t cublas##L##gemmStridedBatched(WARPGLASS_PRODUCT, const T*, const T*, int, long long, const T*, int, \
                                               long long, const T*, T*, int, long long, int);

#define WARPGLASS_OTHERS(L, l, T)                                                                                    \
  cublasStatus_t cublas##L##geam(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, const T*, const T*, \
                                 int, const T*, const T*, int, T*, int);                                             \
  cublasStatus_t cublas##L##gemv_v2(cublasHandle_t, cublasOperation_t, int, int, const T*, const T*, int, const T*,  \
                                    int, const T*, T*, int);                                                         \
  cublasStatus_t cublas##L##ger_v2(cublasHandle_t, int, int, const T*, const T*, int, const T*, int, T*, int);       \
  cublasStatus_t cublas##L##axpy_v2(cublasHandle_t, int, const T*, const T*, int, T*, int);                          \
  cublasStatus_t cublas##L##scal_v2(cublasHandle_t, int, const T*, T*, int);                                         \
  cublasStatus_t cublas##L##copy_v2(cublasHandle_t, int, const T*, int, T*, int);                                    \
  cublasStatus_t cublas##L##swap_v2(cublasHandle_t, int, T*, int, T*, int);                                          \
  cublasStatus_t cublas##L##dot_v2(cublasHandle_t, int, const T*, int, const T*, int, T*);                           \
  cublasStatus_t cublas##L##nrm2_v2(cublasHandle_t, int, const T*, int, T*);                                         \
  cublasStatus_t cublas##L##asum_v2(cublasHandle_t, int, const T*, int, T*);                                         \
  cublasStatus_t cublasI##l##amax_v2(cublasHandle_t, int, const T*, int, int*);                                      \
  cublasStatus_t cublasI##l##amin_v2(cublasHandle_t, int, const T*, int, int*);

WARPGLASS_PRODUCTS(cublasSgemm_v2, S, float)
WARPGLASS_PRODUCTS(cublasDgemm_v2, D, double)
WARPGLASS_OTHERS(S, s, float)
WARPGLASS_OTHERS(D, d, double)

cublasStatus_t cublasSgemmEx(WARPGLASS_PRODUCT, const float*, const void*, cudaDataType, int, const void*, cudaDataType,
                             int, const float*, void*, cudaDataType, int);
cublasStatus_t cublasGemmEx(WARPGLASS_PRODUCT, const void*, const void*, cudaDataType, int, const void*, cudaDataType,
                            int, const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
cublasStatus_t cublasGemmBatchedEx(WARPGLASS_PRODUCT, const void*, const void* const*, cudaDataType, int,
                                   const void* const*, cudaDataType, int, const void*, void* const*, cudaDataType, int,
                                   int, cublasComputeType_t, cublasGemmAlgo_t);
cublasStatus_t cublasGemmStridedBatchedEx(WARPGLASS_PRODUCT, const void*, const void*, cudaDataType, int, long long,
                                          const void*, cudaDataType, int, long long, const void*, void*, cudaDataType,
                                          int, long long, int, cublasComputeType_t, cublasGemmAlgo_t);

#ifdef __cplusplus
WARPGLASS_PRODUCTS(cublasHgemm, H, __half)
}

/* Older programs name the type of the sums as they name those of the matrices. */
static inline cublasComputeType_t warpglass_sums_in(cudaDataType type) {
  return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
         : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
         : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
         : type == CUDA_R_32F || type == CUDA_C_32F ? CUBLAS_COMPUTE_32F
                                                    : cublasComputeType_t();
}

static inline cublasStatus_t cublasGemmEx(cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                                          int n, int k, const void* alpha, const void* a, cudaDataType a_type, int lda,
                                          const void* b, cudaDataType b_type, int ldb, const void* beta, void* c,
                                          cudaDataType c_type, int ldc, cudaDataType sums, cublasGemmAlgo_t way) {
  return cublasGemmEx(h, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                      warpglass_sums_in(sums), way);
}

static inline cublasStatus_t cublasGemmBatchedEx(cublasHandle_t h, cublasOperation_t op_a, cublasOperation_t op_b,
                                                 int m, int n, int k, const void* alpha, const void* const* a,
                                                 cudaDataType a_type, int lda, const void* const* b,
                                                 cudaDataType b_type, int ldb, const void* beta, void* const* c,
                                                 cudaDataType c_type, int ldc, int count, cudaDataType sums,
                                                 cublasGemmAlgo_t way) {
  return cublasGemmBatchedEx(h, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, count,
                             warpglass_sums_in(sums), way);
}

static inline cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t h, cublasOperation_t op_a,
                                                        cublasOperation_t op_b, int m, int n, int k, const void* alpha,
                                                        const void* a, cudaDataType a_type, int lda, long long a_step,
                                                        const void* b, cudaDataType b_type, int ldb, long long b_step,
                                                        const void* beta, void* c, cudaDataType c_type, int ldc,
                                                        long long c_step, int count, cudaDataType sums,
                                                        cublasGemmAlgo_t way) {
  return cublasGemmStridedBatchedEx(h, op_a, op_b, m, n, k, alpha, a, a_type, lda, a_step, b, b_type, ldb, b_step, beta,
                                    c, c_type, ldc, c_step, count, warpglass_sums_in(sums), way);
}
#endif

#endif
