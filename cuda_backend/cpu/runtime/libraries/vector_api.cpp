// cuBLAS's functions for vectors, and those for matrices other than gemm.
#include <algorithm>
#include <cmath>

#include "cuda_backend/cpu/runtime/libraries/blas_call.h"
#include "cuda_backend/cpu/runtime/libraries/blis.h"

namespace wg::engine::cpu {
namespace {

/// result = alpha × a + beta × b. What has a factor of zero is not read.
template <class T>
void submit_sum(const BlasCall& call, const Factor& alpha, const Operand& a, const Factor& beta, const Operand& b,
                const Operand& result) {
  if (result.count() == 0) return;
  call.submit(result, [=](LibraryMemory& memory) {
    const Blis<T>& blis = Blis<T>::loaded();
    const auto of_a = static_cast<T>(alpha.value(memory));
    const auto of_b = static_cast<T>(beta.value(memory));
    std::ignore = memory.use(result.role, result.use(true));
    std::vector<T> sums = of_b == 0 ? std::vector<T>(result.count()) : read_operand<T>(b, memory);
    blis.scalv(blis.kAsItIs, result.count(), &of_b, sums.data(), 1);
    if (of_a != 0)
      blis.axpyv(blis.kAsItIs, result.count(), &of_a, read_operand<T>(a, memory).data(), 1, sums.data(), 1);
    write_operand(result, sums, memory);
  });
}

template <class T>
void submit_geam(const BlasCall& call, int m, int n, const T* alpha, const GivenMatrix& a, const T* beta,
                 const GivenMatrix& b, const GivenMatrix& c) {
  for (const GivenMatrix* input : {&a, &b}) {
    if (input->pointer == c.pointer && (input->operation != CUBLAS_OP_N || input->leading != c.leading))
      fail(cudaErrorInvalidValue, "It works in place only on a matrix that is not transposed, and lies as C does.");
  }
  submit_sum<T>(call, call.factor("alpha", alpha, kTypeOf<T>), a.operand("A", m, n),
                call.factor("beta", beta, kTypeOf<T>), b.operand("B", m, n), c.operand("C", m, n));
}

template <class T>
void submit_gemv(const BlasCall& call, int m, int n, const T* alpha, const GivenMatrix& given, const T* x, int x_step,
                 const T* beta, T* y, int y_step) {
  const Operand a = given.operation == CUBLAS_OP_N ? given.operand("A", m, n) : given.operand("A", n, m);
  require(y_step != 0);
  if (a.count() == 0) return;
  call.submit({call.factor("alpha", alpha, kTypeOf<T>), a, vector_of("x", x, a.columns, x_step),
               call.factor("beta", beta, kTypeOf<T>), vector_of("y", y, a.rows, y_step)});
}

/// Read in order, y's elements are also those of a row.
template <class T>
void submit_ger(const BlasCall& call, const T* alpha, const Operand& x, const Operand& y, const Operand& a) {
  require(x.row_step != 0 && y.row_step != 0);
  call.submit({call.factor("alpha", alpha, kTypeOf<T>), x, y, Factor(1), a});
}

template <class T>
void submit_move(const BlasCall& call, const Operand& x, const Operand& y, bool swaps) {
  if (y.count() == 0) return;
  call.submit(y, [=](LibraryMemory& memory) {
    const std::vector<T> of_x = read_operand<T>(x, memory);
    if (swaps) write_operand(x, read_operand<T>(y, memory), memory);
    write_operand(y, of_x, memory);
  });
}

/// `reduce` gets the memory, and gives the number.
template <class Result>
void submit_reduction(const BlasCall& call, Result* place, auto reduce) {
  require(place != nullptr);
  const bool is_for_host = call.handle.pointer_mode == CUBLAS_POINTER_MODE_HOST;
  const Operand result{.role = "the result", .pointer = place, .type = kTypeOf<Result>, .may_be_on_host = is_for_host};
  const auto run = [=](LibraryMemory& memory) {
    write_operand(result, std::vector{static_cast<double>(reduce(memory))}, memory);
  };
  is_for_host ? call.submit_and_wait(result, run) : call.submit(result, run);
}

template <class T>
void submit_dot(const BlasCall& call, const Operand& x, const Operand& y, T* place) {
  submit_reduction(call, place, [=](LibraryMemory& memory) {
    const Blis<T>& blis = Blis<T>::loaded();
    T sum = 0;
    if (x.count() > 0) {
      blis.dotv(blis.kAsItIs, blis.kAsItIs, x.count(), read_operand<T>(x, memory).data(), 1,
                read_operand<T>(y, memory).data(), 1, &sum);
    }
    return sum;
  });
}

/// A function of one vector takes one that runs backwards for empty.
template <class T>
Operand forward_vector(const T* x, int n, int step) {
  return vector_of("x", x, step > 0 ? n : 0, step);
}

/// `norm` is the member of Blis.
template <class T>
void submit_norm(const BlasCall& call, const Operand& x, T* place, auto norm) {
  submit_reduction(call, place, [=](LibraryMemory& memory) {
    T size = 0;
    if (x.count() > 0) (Blis<T>::loaded().*norm)(x.count(), read_operand<T>(x, memory).data(), 1, &size);
    return size;
  });
}

/// The first of the largest magnitude, or with a `sign` of -1 the least, counted from 1.
template <class T>
void submit_search(const BlasCall& call, const Operand& x, int* place, T sign) {
  submit_reduction(call, place, [=](LibraryMemory& memory) {
    const std::vector<T> values = read_operand<T>(x, memory);
    const auto found = std::ranges::max_element(values, {}, [&](T value) { return sign * std::abs(value); });
    return values.empty() ? 0 : found - values.begin() + 1;
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_ALL(...) __VA_ARGS__

/// The last argument may use `call`.
#define WG_BLAS(name, parameters, ...)                                     \
  cublasStatus_t name(cublasHandle_t handle, WG_ALL parameters) {          \
    return serve_blas(handle, [&](const BlasCall& call) { __VA_ARGS__; }); \
  }

#define WG_X vector_of("x", x, n, x_step)
#define WG_Y vector_of("y", y, n, y_step)
#define WG_FORWARD forward_vector(x, n, x_step)

#define WG_VECTOR_FUNCTIONS(L, l, T)                                                                                   \
  WG_BLAS(cublas##L##geam,                                                                                             \
          (cublasOperation_t of_a, cublasOperation_t of_b, int m, int n, const T* alpha, const T* a, int lda,          \
           const T* beta, const T* b, int ldb, T* c, int ldc),                                                         \
          submit_geam(call, m, n, alpha, {a, kTypeOf<T>, lda, of_a}, beta, {b, kTypeOf<T>, ldb, of_b},                 \
                      {c, kTypeOf<T>, ldc}))                                                                           \
  WG_BLAS(cublas##L##gemv_v2,                                                                                          \
          (cublasOperation_t of_a, int m, int n, const T* alpha, const T* a, int lda, const T* x, int x_step,          \
           const T* beta, T* y, int y_step),                                                                           \
          submit_gemv(call, m, n, alpha, {a, kTypeOf<T>, lda, of_a}, x, x_step, beta, y, y_step))                      \
  WG_BLAS(                                                                                                             \
      cublas##L##ger_v2,                                                                                               \
      (int m, int n, const T* alpha, const T* x, int x_step, const T* y, int y_step, T* a, int lda),                   \
      submit_ger(call, alpha, vector_of("x", x, m, x_step), WG_Y, GivenMatrix{a, kTypeOf<T>, lda}.operand("A", m, n))) \
  WG_BLAS(cublas##L##axpy_v2, (int n, const T* alpha, const T* x, int x_step, T* y, int y_step),                       \
          submit_sum<T>(call, call.factor("alpha", alpha, kTypeOf<T>), WG_X, Factor(1), WG_Y, WG_Y))                   \
  WG_BLAS(cublas##L##scal_v2, (int n, const T* alpha, T* x, int x_step),                                               \
          submit_sum<T>(call, Factor(0), {}, call.factor("alpha", alpha, kTypeOf<T>), WG_FORWARD, WG_FORWARD))         \
  WG_BLAS(cublas##L##copy_v2, (int n, const T* x, int x_step, T* y, int y_step),                                       \
          submit_move<T>(call, WG_X, WG_Y, false))                                                                     \
  WG_BLAS(cublas##L##swap_v2, (int n, T* x, int x_step, T* y, int y_step), submit_move<T>(call, WG_X, WG_Y, true))     \
  WG_BLAS(cublas##L##dot_v2, (int n, const T* x, int x_step, const T* y, int y_step, T* result),                       \
          submit_dot(call, WG_X, WG_Y, result))                                                                        \
  WG_BLAS(cublas##L##nrm2_v2, (int n, const T* x, int x_step, T* result),                                              \
          submit_norm(call, WG_FORWARD, result, &Blis<T>::normfv))                                                     \
  WG_BLAS(cublas##L##asum_v2, (int n, const T* x, int x_step, T* result),                                              \
          submit_norm(call, WG_FORWARD, result, &Blis<T>::asumv))                                                      \
  WG_BLAS(cublasI##l##amax_v2, (int n, const T* x, int x_step, int* result),                                           \
          submit_search<T>(call, WG_FORWARD, result, 1))                                                               \
  WG_BLAS(cublasI##l##amin_v2, (int n, const T* x, int x_step, int* result),                                           \
          submit_search<T>(call, WG_FORWARD, result, -1))

extern "C" {
WG_VECTOR_FUNCTIONS(S, s, float)
WG_VECTOR_FUNCTIONS(D, d, double)
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wg::engine::cpu
