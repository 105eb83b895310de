// cuBLAS, used well and badly. The numbers are small and whole, so every sum is exact in any order.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <vector>

#include "show.h"

cublasHandle_t handle;
constexpr int kRoom = 1024;
constexpr auto N = CUBLAS_OP_N;
constexpr auto T = CUBLAS_OP_T;

template <class E>
struct Array {
  explicit Array(int seed) {
    std::vector<E> values;
    for (int i = 0; i < kRoom; ++i) values.push_back(E(float((i * seed + i / 7) % 5 - 2)));
    cudaMalloc(&data, kRoom * sizeof(E));
    cudaMemcpy(data, values.data(), kRoom * sizeof(E), cudaMemcpyHostToDevice);
  }
  operator E*() const { return data; }

  /// Of all the elements, so that a write between the columns shows too.
  double digest() const {
    std::vector<E> values(kRoom);
    cudaMemcpy(values.data(), data, kRoom * sizeof(E), cudaMemcpyDeviceToHost);
    double sum = 0;
    for (int i = 0; i < kRoom; ++i) sum += double(float(values[i])) * (i % 97 + 1);
    return sum;
  }

  E* data;
};

#define STATUS(...) printf("%s: %s\n", #__VA_ARGS__, cublasGetStatusName(__VA_ARGS__))
/// `c` is new for each call.
#define INTO(E, ...)           \
  {                            \
    const Array<E> c(11);      \
    STATUS(__VA_ARGS__);       \
    printf("  %.17g\n", c.digest()); \
  }

template <class E>
E** on_device(std::vector<E*> pointers) {
  E** list;
  cudaMalloc(&list, pointers.size() * sizeof(E*));
  cudaMemcpy(list, pointers.data(), pointers.size() * sizeof(E*), cudaMemcpyHostToDevice);
  return list;
}

const float one = 1, two = 2, minus = -3, zero = 0;
const double two_d = 2, minus_d = -3;

void products() {
  const Array<float> a(3), b(7);
  const Array<double> ad(3), bd(7);
  INTO(float, cublasSgemm(handle, N, N, 5, 6, 7, &two, a, 9, b, 8, &minus, c, 10));
  INTO(float, cublasSgemm(handle, T, N, 5, 6, 7, &two, a, 9, b, 8, &zero, c, 5));
  INTO(float, cublasSgemm(handle, N, CUBLAS_OP_C, 5, 6, 7, &two, a, 9, b, 8, &one, c, 10));
  INTO(float, cublasSgemm(handle, N, N, 5, 6, 0, &two, a, 9, b, 8, &minus, c, 10));
  INTO(float, cublasSgemm(handle, N, N, 0, 6, 7, &two, a, 9, b, 8, &minus, c, 10));
  INTO(float, cublasSgemm(handle, N, N, 5, 6, 7, &two, a, 4, b, 8, &minus, c, 10));
  INTO(float, cublasSgemm(handle, N, T, 5, 6, 7, &two, a, 9, b, 5, &minus, c, 10));
  INTO(float, cublasSgemm(handle, N, N, 5, 6, 7, &two, a, 9, b, 8, &minus, c, 4));
  INTO(float, cublasSgemm(handle, N, N, -1, 6, 7, &two, a, 9, b, 8, &minus, c, 10));
  INTO(float, cublasSgemm(handle, cublasOperation_t(9), N, 5, 6, 7, &two, a, 9, b, 8, &minus, c, 10));
  INTO(float, cublasSgemm(handle, N, N, 5, 6, 7, nullptr, a, 9, b, 8, &minus, c, 10));
  INTO(float, cublasSgemm(nullptr, N, N, 5, 6, 7, &two, a, 9, b, 8, &minus, c, 10));
  INTO(double, cublasDgemm(handle, T, T, 5, 6, 7, &two_d, ad, 9, bd, 8, &minus_d, c, 10));
  INTO(float, cublasSgemmStridedBatched(handle, N, T, 5, 6, 7, &two, a, 9, 100, b, 8, 0, &minus, c, 10, 70, 3));
  INTO(float, cublasSgemmStridedBatched(handle, N, T, 5, 6, 7, &two, a, 9, 100, b, 8, 0, &minus, c, 10, 70, -1));
  INTO(double, cublasDgemmStridedBatched(handle, N, N, 5, 6, 7, &two_d, ad, 9, 64, bd, 8, 64, &minus_d, c, 5, 30, 4));
  INTO(float, cublasSgemmBatched(handle, N, N, 5, 6, 7, &two, on_device<float>({a + 4, a}), 9,
                                 on_device<float>({b, b + 80}), 8, &minus, on_device<float>({c + 100, c}), 10, 2));
}

void mixed_products() {
  const Array<__half> a(3), b(7);
  const Array<__nv_bfloat16> ab(3), bb(7);
  const Array<signed char> ai(3), bi(7);
  const Array<float> af(3), bf(7);
  const __half two_h = 2, minus_h = -3;
  const int two_i = 2, minus_i = -3;
  const auto usual = CUBLAS_GEMM_DEFAULT;
  INTO(__half, cublasHgemm(handle, N, T, 5, 6, 7, &two_h, a, 9, b, 8, &minus_h, c, 10));
  INTO(__half, cublasHgemmStridedBatched(handle, N, N, 8, 8, 8, &two_h, a, 8, 64, b, 8, 64, &minus_h, c, 8, 64, 3));
  INTO(float, cublasSgemmEx(handle, N, N, 5, 6, 7, &two, a, CUDA_R_16F, 9, b, CUDA_R_16F, 8, &minus, c, CUDA_R_32F, 10));
  INTO(float, cublasGemmEx(handle, T, N, 16, 8, 16, &two, a, CUDA_R_16F, 16, b, CUDA_R_16F, 16, &minus, c, CUDA_R_32F,
                           16, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
  INTO(__half, cublasGemmEx(handle, N, N, 16, 8, 16, &two, a, CUDA_R_16F, 16, b, CUDA_R_16F, 16, &minus, c, CUDA_R_16F,
                            16, CUDA_R_32F, usual));
  INTO(__half, cublasGemmEx(handle, N, N, 16, 8, 16, &two_h, a, CUDA_R_16F, 16, b, CUDA_R_16F, 16, &minus_h, c,
                            CUDA_R_16F, 16, CUBLAS_COMPUTE_16F, usual));
  INTO(__nv_bfloat16, cublasGemmEx(handle, T, N, 16, 8, 16, &two, ab, CUDA_R_16BF, 16, bb, CUDA_R_16BF, 16, &minus, c,
                                   CUDA_R_16BF, 16, CUBLAS_COMPUTE_32F, usual));
  INTO(int, cublasGemmEx(handle, T, N, 16, 8, 16, &two_i, ai, CUDA_R_8I, 16, bi, CUDA_R_8I, 16, &minus_i, c, CUDA_R_32I,
                         16, CUBLAS_COMPUTE_32I, usual));
  INTO(float, cublasGemmEx(handle, T, N, 16, 8, 16, &two, ai, CUDA_R_8I, 16, bi, CUDA_R_8I, 16, &minus, c, CUDA_R_32F,
                           16, CUBLAS_COMPUTE_32F, usual));
  INTO(float, cublasGemmEx(handle, N, N, 16, 8, 16, &two, af, CUDA_R_32F, 16, bf, CUDA_R_32F, 16, &minus, c, CUDA_R_32F,
                           16, CUBLAS_COMPUTE_32F_FAST_TF32, usual));
  INTO(float, cublasGemmEx(handle, N, N, 16, 8, 16, &two, a, CUDA_R_16F, 16, bf, CUDA_R_32F, 16, &minus, c, CUDA_R_32F,
                           16, CUBLAS_COMPUTE_32F, usual));
  INTO(float, cublasGemmEx(handle, N, N, 16, 8, 16, &two_h, a, CUDA_R_16F, 16, b, CUDA_R_16F, 16, &minus_h, c,
                           CUDA_R_32F, 16, CUBLAS_COMPUTE_16F, usual));
  INTO(float, cublasGemmEx(handle, N, N, 16, 8, 16, &two, a, CUDA_R_16F, 16, b, CUDA_R_16F, 16, &minus, c, CUDA_R_32F,
                           16, CUBLAS_COMPUTE_32F_FAST_16F, usual));
  INTO(__half, cublasGemmEx(handle, N, N, 16, 8, 16, &two, af, CUDA_R_32F, 16, bf, CUDA_R_32F, 16, &minus, c,
                            CUDA_R_16F, 16, CUBLAS_COMPUTE_32F, usual));
  INTO(float, cublasGemmStridedBatchedEx(handle, N, T, 8, 8, 8, &two, ab, CUDA_R_16BF, 8, 64, bb, CUDA_R_16BF, 8, 128,
                                         &minus, c, CUDA_R_32F, 8, 64, 3, CUBLAS_COMPUTE_32F, usual));
  INTO(float, cublasGemmBatchedEx(handle, N, N, 8, 8, 8, &two, on_device<void>({a + 64, a}), CUDA_R_16F, 8,
                                  on_device<void>({b, b + 128}), CUDA_R_16F, 8, &minus, on_device<void>({c, c + 64}),
                                  CUDA_R_32F, 8, 2, CUBLAS_COMPUTE_32F, usual));
}

void vectors() {
  const Array<float> a(3), x(7);
  const Array<double> ad(3), xd(7);
  INTO(float, cublasSgemv(handle, N, 5, 6, &two, a, 9, x, 2, &minus, c, 3));
  INTO(float, cublasSgemv(handle, T, 5, 6, &two, a, 9, x, -1, &zero, c, 1));
  INTO(float, cublasSgemv(handle, N, 5, 6, &two, a, 9, x, 0, &minus, c, 1));
  INTO(float, cublasSgemv(handle, T, 5, 6, &two, a, 4, x, 1, &minus, c, 1));
  INTO(float, cublasSgemv(handle, N, 5, 0, &two, a, 9, x, 1, &minus, c, 1));
  INTO(double, cublasDgemv(handle, T, 5, 6, &two_d, ad, 9, xd, 1, &minus_d, c, -2));
  INTO(float, cublasSger(handle, 5, 6, &two, x, 2, a, 1, c, 7));
  INTO(float, cublasSaxpy(handle, 100, &two, x, 3, c, 2));
  INTO(float, cublasSaxpy(handle, 100, &two, x, 0, c, -1));
  INTO(float, cublasSaxpy(handle, -1, &two, x, 1, c, 1));
  INTO(double, cublasDaxpy(handle, 100, &minus_d, xd, 1, c, 1));
  INTO(float, cublasSscal(handle, 50, &minus, c, 3));
  INTO(float, cublasSscal(handle, 50, &minus, c, -1));
  INTO(float, cublasScopy(handle, 50, x, 2, c, -3));
  INTO(float, cublasSswap(handle, 50, c + 500, 2, c, 1));
  INTO(float, cublasSgeam(handle, T, N, 5, 6, &two, a, 9, &minus, x, 8, c, 10));
  INTO(float, cublasSgeam(handle, T, N, 5, 6, &one, a, 9, &zero, nullptr, 8, c, 10));
  INTO(float, cublasSgeam(handle, N, T, 5, 6, &two, c, 10, &minus, x, 8, c, 10));
  INTO(float, cublasSgeam(handle, T, N, 6, 6, &two, c, 10, &minus, x, 8, c, 10));
  INTO(float, cublasSgeam(handle, T, N, 5, 6, &two, a, 5, &minus, x, 8, c, 10));
  INTO(double, cublasDgeam(handle, T, T, 5, 6, &two_d, ad, 9, &minus_d, xd, 8, c, 5));
  float result = -1;
  double wide = -1;
  int place = -1;
  STATUS(cublasSdot(handle, 100, a, 2, x, -1, &result));
  VALUE(result);
  STATUS(cublasSdot(handle, 0, a, 1, x, 1, &result));
  VALUE(result);
  STATUS(cublasDdot(handle, 333, ad, 1, ad, 1, &wide));
  VALUE(wide);
  STATUS(cublasSnrm2(handle, 100, a, 2, &result));
  printf("%.4f\n", result);
  STATUS(cublasSasum(handle, 100, a, 3, &result));
  VALUE(result);
  STATUS(cublasIsamax(handle, 100, a + 1, 1, &place));
  VALUE(place);
  STATUS(cublasIdamin(handle, 100, ad, 1, &place));
  VALUE(place);
}

__global__ void set(float* to, float value) { *to = value; }

void modes_and_copies() {
  const Array<float> a(3), b(7), scalars(1);
  cudaStream_t stream, told;
  cudaStreamCreate(&stream);
  STATUS(cublasSetStream(handle, stream));
  STATUS(cublasGetStream(handle, &told));
  VALUE(told == stream);
  cublasPointerMode_t pointers;
  STATUS(cublasSetPointerMode(handle, cublasPointerMode_t(5)));
  STATUS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  STATUS(cublasGetPointerMode(handle, &pointers));
  VALUE(pointers);
  set<<<1, 1, 0, stream>>>(scalars, 4);
  INTO(float, cublasSgemm(handle, N, N, 5, 6, 7, scalars, a, 9, b, 8, scalars + 1, c, 10));
  INTO(float, cublasSdot(handle, 100, a, 1, a, 1, c + 3));
  STATUS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
  cublasMath_t math;
  STATUS(cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
  STATUS(cublasSetMathMode(handle, cublasMath_t(13)));
  STATUS(cublasGetMathMode(handle, &math));
  VALUE(math);

  float host[64];
  for (int i = 0; i < 64; ++i) host[i] = i;
  INTO(float, cublasSetMatrix(3, 4, sizeof(float), host, 5, c, 7));
  INTO(float, cublasSetMatrix(3, 4, sizeof(float), host, 0, c, 7));
  INTO(float, cublasSetMatrix(3, 4, sizeof(float), host, 2, c, 7));
  INTO(float, cublasSetVector(9, sizeof(float), host, 2, c, 3));
  INTO(float, cublasSetVector(9, sizeof(float), host, 0, c, 3));
  INTO(float, cublasSetVector(2000000, sizeof(float), host, 1, c, 1));
  cudaGetLastError();
  INTO(float, cublasSetVectorAsync(9, sizeof(float), host, 1, c, 1, stream));
  STATUS(cublasGetMatrix(2, 3, sizeof(float), a, 9, host, 4));
  STATUS(cublasGetVector(5, sizeof(float), b, 3, host + 20, 2));
  for (int i = 0; i < 30; ++i) printf("%g ", host[i]);
  printf("\n");

  // A capture takes the values that the scalars have now.
  const Array<float> c(11);
  float factor = 2;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  STATUS(cublasSgemm(handle, N, N, 5, 6, 7, &factor, a, 9, b, 8, &one, c, 10));
  SHOW(cudaStreamEndCapture(stream, &graph));
  factor = 100;
  VALUE(c.digest());
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 2; ++i) cudaGraphLaunch(executable, stream);
  VALUE(c.digest());
}

/// D = ReLU(2 A'B - 3 C + bias) for a batch of two, and then a plain product of matrices that lie row by row.
void light() {
  const Array<__half> a(3), b(7), given(2), bias(4);
  const Array<float> af(3), bf(7);
  cublasLtHandle_t light;
  cublasLtMatmulDesc_t product;
  cublasLtMatrixLayout_t layouts[3];
  STATUS(cublasLtCreate(&light));
  STATUS(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_RELU_BIAS;
  const cublasOperation_t transposed = T;
  STATUS(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &transposed, sizeof transposed));
  STATUS(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSB, &transposed, 1));
  cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
  cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias.data, sizeof bias.data);
  const int sizes[3][2] = {{24, 16}, {24, 8}, {16, 8}};
  for (int i = 0; i < 3; ++i) {
    const int count = 2;
    const int64_t step = 384;
    cublasLtMatrixLayoutCreate(layouts + i, CUDA_R_16F, sizes[i][0], sizes[i][1], 24);
    cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count);
    cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &step, sizeof step);
  }
  const auto [of_a, of_b, of_c] = layouts;
  cublasLtMatmulPreference_t preference;
  cublasLtMatmulHeuristicResult_t way;
  int found = 0;
  STATUS(cublasLtMatmulPreferenceCreate(&preference));
  STATUS(cublasLtMatmulAlgoGetHeuristic(light, product, of_a, of_b, of_c, of_c, preference, 1, &way, &found));
  VALUE(found);
  INTO(__half, cublasLtMatmul(light, product, &two, a, of_a, b, of_b, &minus, given, of_c, c, of_c, &way.algo, nullptr, 0, 0));
  INTO(__half, cublasLtMatmul(light, product, &two, a, of_b, b, of_b, &minus, given, of_c, c, of_c, nullptr, nullptr, 0, 0));
  STATUS(cublasLtMatmulPreferenceDestroy(preference));
  STATUS(cublasLtMatmulDescDestroy(product));

  cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  const int by_rows[3][2] = {{5, 7}, {7, 6}, {5, 6}};
  for (int i = 0; i < 3; ++i) {
    const cublasLtOrder_t order = CUBLASLT_ORDER_ROW;
    cublasLtMatrixLayoutDestroy(layouts[i]);
    cublasLtMatrixLayoutCreate(layouts + i, CUDA_R_32F, by_rows[i][0], by_rows[i][1], 8);
    cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
  }
  INTO(float, cublasLtMatmul(light, product, &two, af, layouts[0], bf, layouts[1], &minus, c, layouts[2], c, layouts[2],
                             nullptr, nullptr, 0, 0));
  STATUS(cublasLtDestroy(light));
}

int main() {
  for (int status : {0, 1, 3, 7, 8, 11, 13, 14, 15, 16, 99})
    printf("%s: %s\n", cublasGetStatusName(cublasStatus_t(status)), cublasGetStatusString(cublasStatus_t(status)));
  STATUS(cublasCreate(&handle));
  products();
  mixed_products();
  vectors();
  modes_and_copies();
  STATUS(cublasDestroy(handle));
  STATUS(cublasDestroy(nullptr));
  light();
}
