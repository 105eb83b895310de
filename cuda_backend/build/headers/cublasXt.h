/* As cublas_api.h, for the part of cuBLASXt that the CPU engine has. */
#ifndef CUBLAS_XT_H_
#define CUBLAS_XT_H_

#include "cublas_v2.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cublasXtContext* cublasXtHandle_t;

cublasStatus_t cublasXtCreate(cublasXtHandle_t*);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t);
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t, int, int*);
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t, int);

#define WARPGLASS_XT_PRODUCT(gemm, T)                                                                           \
  cublasStatus_t gemm(cublasXtHandle_t, cublasOperation_t, cublasOperation_t, size_t, size_t, size_t, const T*, \
                      const T*, size_t, const T*, size_t, const T*, T*, size_t);
WARPGLASS_XT_PRODUCT(cublasXtSgemm, float)
WARPGLASS_XT_PRODUCT(cublasXtDgemm, double)

#ifdef __cplusplus
}
#endif

#endif
