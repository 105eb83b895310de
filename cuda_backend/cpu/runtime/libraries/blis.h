// The BLAS that does cuBLAS's arithmetic. BLIS has names of its own, so a program can link any other BLAS beside it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cuda_backend/cpu/runtime/libraries/loaded_library.h"

namespace wg::engine::cpu {

/// Its typed interface, for float or double. A vector is a pointer and a step; a matrix has a step for each axis.
template <class T>
struct Blis {
  using Size = std::int64_t;
  /// Neither transposed nor conjugated.
  static constexpr int kAsItIs = 0;

  /// Throws Unsupported.
  [[nodiscard]] static const Blis& loaded() {
    static const Blis kLoaded(LoadedLibrary("libblis.so", "cuBLAS"));
    return kLoaded;
  }

  void (*gemm)(int, int, Size m, Size n, Size k, const T* alpha, const T* a, Size, Size, const T* b, Size, Size,
               const T* beta, T* c, Size, Size);
  void (*axpyv)(int, Size n, const T* alpha, const T* x, Size, T* y, Size);
  void (*scalv)(int, Size n, const T* alpha, T* x, Size);
  void (*dotv)(int, int, Size n, const T* x, Size, const T* y, Size, T* result);
  void (*normfv)(Size n, const T* x, Size, T* result);
  void (*asumv)(Size n, const T* x, Size, T* result);

 private:
  explicit Blis(const LoadedLibrary& library) {
    const auto find = [&]<class Function>(Function*& function, const char* name) {
      function = library.function<Function>((std::is_same_v<T, float> ? "bli_s" : "bli_d") + std::string(name));
    };
    find(gemm, "gemm");
    find(axpyv, "axpyv");
    find(scalv, "scalv");
    find(dotv, "dotv");
    find(normfv, "normfv");
    find(asumv, "asumv");
  }
};

}  // namespace wg::engine::cpu
