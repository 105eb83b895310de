#include "cuda_backend/cpu/runtime/libraries/product.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cuda_backend/cpu/runtime/libraries/blis.h"
#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {
namespace {

/// By the approximation that cuBLAS's manual gives.
template <class T>
T gelu(T x) {
  constexpr auto kCubic = static_cast<T>(0.044715);
  return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi_v<T>) * (x + kCubic * x * x * x)));
}

template <class T>
void finish_sums(const Product& product, std::vector<T>& sums, LibraryMemory& memory) {
  if (product.bias) {
    const std::vector<T> bias = read_operand<T>(*product.bias, memory);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += bias[i % bias.size()];
  }
  if (product.activation == Product::Activation::None) return;
  for (T& sum : sums) sum = product.activation == Product::Activation::Gelu ? gelu(sum) : std::max(sum, T());
}

/// What has a factor of zero is not read, so it may be missing or hold anything.
template <class T>
void multiply_in(const Product& product, LibraryMemory& memory) {
  const auto alpha = static_cast<T>(product.alpha.value(memory));
  const auto beta = static_cast<T>(product.beta.value(memory));
  const std::int64_t m = product.d.rows;
  const std::int64_t n = product.d.columns;
  const std::int64_t k = alpha == 0 ? 0 : product.a.columns;
  const Blis<T>& blis = Blis<T>::loaded();
  for (std::int64_t i = 0; i < product.batch; ++i) {
    const auto read = [&](const Operand& operand, bool is_needed) {
      return is_needed ? read_operand<T>(operand.member(i, memory), memory) : std::vector<T>();
    };
    const std::vector<T> a = read(product.a, k != 0);
    const std::vector<T> b = read(product.b, k != 0);
    std::vector<T> sums = read(product.c, beta != 0);
    const Operand d = product.d.member(i, memory);
    // Sizes that are far too large must fail before they take memory.
    std::ignore = memory.use(d.role, d.use(true), d.may_be_on_host);
    sums.resize(d.count());
    if (k == 0) {
      blis.scalv(blis.kAsItIs, m * n, &beta, sums.data(), 1);
    } else {
      blis.gemm(blis.kAsItIs, blis.kAsItIs, m, n, k, &alpha, a.data(), 1, m, b.data(), 1, k, &beta, sums.data(), 1, m);
    }
    finish_sums(product, sums, memory);
    write_operand(d, sums, memory);
  }
}

}  // namespace

void Product::run(LibraryMemory& memory) const {
  if (d.count() == 0) return;
  // A double holds every sum of 8-bit integers exactly.
  const bool is_wide = d.type == CUDA_R_64F || d.type == CUDA_R_32I;
  is_wide ? multiply_in<double>(*this, memory) : multiply_in<float>(*this, memory);
}

cudaDataType factor_type(cublasComputeType_t sums, cudaDataType a, cudaDataType b, cudaDataType c) {
  for (const cudaDataType type : {a, b, c}) {
    if (bytes_of(type) == 0) refuse("The program", "a product of complex numbers, or of floats of under 16 bits");
  }
  const auto checked = [&](bool is_known, cudaDataType type) {
    if (!is_known || a != b) fail(cudaErrorNotSupported, "cuBLAS has no product with these types.");
    return type;
  };
  switch (sums) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return checked(a == CUDA_R_16F && c == a, CUDA_R_16F);
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return checked(a == CUDA_R_8I && c == CUDA_R_32I, CUDA_R_32I);
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      return checked(a == CUDA_R_64F && c == a, CUDA_R_64F);
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      return checked(c == CUDA_R_32F ? a != CUDA_R_64F && a != CUDA_R_32I : c == a && bytes_of(a) == 2, CUDA_R_32F);
  }
  return checked(false, c);
}

}  // namespace wg::engine::cpu
