// cuBLAS's functions for handles, statuses and copies.
#include "cuda_backend/cpu/runtime/libraries/blas_call.h"
#include "cuda_backend/cpu/runtime/transfers.h"

namespace wg::engine::cpu {
namespace {

struct BlasStatus {
  cublasStatus_t code;
  const char* name;
  const char* words;
};

/// The words are those that programs print with NVIDIA's library.
BlasStatus blas_status(cublasStatus_t code) {
#define WG_STATUS(name, words) \
  BlasStatus { CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, words }
  constexpr std::array kStatuses{
      WG_STATUS(SUCCESS, "success"),
      WG_STATUS(NOT_INITIALIZED, "the library was not initialized"),
      WG_STATUS(ALLOC_FAILED, "the resource allocation failed"),
      WG_STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
      WG_STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
      WG_STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
      WG_STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
      WG_STATUS(INTERNAL_ERROR, "an internal operation failed"),
      WG_STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
      WG_STATUS(LICENSE_ERROR, "the license check failed")};
  const auto found = std::ranges::find(kStatuses, code, &BlasStatus::code);
  return found != kStatuses.end() ? *found : BlasStatus{code, "unrecognized status", "unrecognized status"};
}

/// A vector is one row. `stream` is absent for a function that blocks.
cublasStatus_t copy_columns(int rows, int columns, int element_bytes, const void* from, int from_step, void* to,
                            int to_step, cudaMemcpyKind kind, std::optional<cudaStream_t> stream,
                            FunctionName function = {}) {
  const auto copy = [&](Runtime& runtime) {
    require(rows >= 0 && columns >= 0 && element_bytes > 0 && from_step > 0 && to_step > 0);
    const std::uint64_t bytes = element_bytes;
    // Without gaps it is one run of bytes, and is shown as that.
    const bool is_dense = from_step == rows && to_step == rows;
    TransferWork work;
    try {
      work = is_dense ? copy_1d_work(runtime, to, from, checked_size(rows * bytes, columns), kind)
                      : copy_2d_work(runtime, box_at(to, to_step * bytes), box_at(from, from_step * bytes),
                                     rows * bytes, columns, kind);
    } catch (const CallFailure&) {
      ApiCall::subject().cause =
          "The elements do not all lie in the array on the GPU, or a step is too short for them.";
      throw LibraryFailure(CUBLAS_STATUS_MAPPING_ERROR);
    }
    if (!stream) runtime.enter(Needs::Wait);
    work.transfer.is_async = stream.has_value();
    submit(runtime, library_stream(stream.value_or(nullptr)), std::move(work));
  };
  return serve_blas(copy, function);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
/// `is_valid` may use `value`.
#define WG_SETTING(name, Type, member, is_valid)                                                    \
  cublasStatus_t cublasSet##name(cublasHandle_t handle, Type value) {                               \
    return serve_blas(handle, [&](const BlasCall& call) {                                           \
      require(is_valid);                                                                            \
      call.handle.member = value;                                                                   \
    });                                                                                             \
  }                                                                                                 \
  cublasStatus_t cublasGet##name(cublasHandle_t handle, Type* value) {                              \
    return serve_blas(handle, [&](const BlasCall& call) { required(value) = call.handle.member; }); \
  }

#define WG_BLAS_COPIES(way, kind)                                                                                   \
  cublasStatus_t cublas##way##Vector(int n, int bytes, const void* from, int from_step, void* to, int to_step) {    \
    return copy_columns(1, n, bytes, from, from_step, to, to_step, kind, std::nullopt);                             \
  }                                                                                                                 \
  cublasStatus_t cublas##way##VectorAsync(int n, int bytes, const void* from, int from_step, void* to, int to_step, \
                                          cudaStream_t stream) {                                                    \
    return copy_columns(1, n, bytes, from, from_step, to, to_step, kind, stream);                                   \
  }                                                                                                                 \
  cublasStatus_t cublas##way##Matrix(int m, int n, int bytes, const void* from, int from_step, void* to,            \
                                     int to_step) {                                                                 \
    return copy_columns(m, n, bytes, from, from_step, to, to_step, kind, std::nullopt);                             \
  }                                                                                                                 \
  cublasStatus_t cublas##way##MatrixAsync(int m, int n, int bytes, const void* from, int from_step, void* to,       \
                                          int to_step, cudaStream_t stream) {                                       \
    return copy_columns(m, n, bytes, from, from_step, to, to_step, kind, stream);                                   \
  }

extern "C" {

const char* cublasGetStatusName(cublasStatus_t status) { return blas_status(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return blas_status(status).words; }

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return serve_blas([&](Runtime& runtime) { required(handle) = handles_of(runtime).blas.add({}); });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return serve_blas(handle, [&](const BlasCall& call) {
    // NVIDIA's frees memory here, which waits for the GPU, and programs have come to count on that.
    call.runtime.enter(Needs::Idle);
    call.runtime.host().waited_for_all();
    handles_of(call.runtime).blas.remove(handle);
  });
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
  return serve_blas([&](Runtime&) { required(version) = CUBLAS_VERSION; });
}

/// The work is done in the host's own memory.
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* /*workspace*/, size_t /*bytes*/) {
  return serve_blas(handle, [](const BlasCall&) {});
}

WG_SETTING(Stream_v2, cudaStream_t, stream, true)
WG_SETTING(PointerMode_v2, cublasPointerMode_t, pointer_mode,
           static_cast<unsigned>(value) <= CUBLAS_POINTER_MODE_DEVICE)
WG_SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, static_cast<unsigned>(value) <= CUBLAS_ATOMICS_ALLOWED)
WG_SETTING(MathMode, cublasMath_t, math_mode, true)
WG_BLAS_COPIES(Set, cudaMemcpyHostToDevice)
WG_BLAS_COPIES(Get, cudaMemcpyDeviceToHost)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wg::engine::cpu
