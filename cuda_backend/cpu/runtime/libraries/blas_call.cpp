#include "cuda_backend/cpu/runtime/libraries/blas_call.h"

#include <fmt/format.h>

namespace wg::engine::cpu {
namespace {

int blas_status_for(cudaError_t error) {
  switch (error) {
    case LibraryHandles::kNoHandle:
      return CUBLAS_STATUS_NOT_INITIALIZED;
    case cudaErrorInvalidValue:
      return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorNotSupported:
      return CUBLAS_STATUS_NOT_SUPPORTED;
    default:
      return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

constexpr Library kBlas{blas_status_for, [](int status) -> std::string {
                          return cublasGetStatusName(static_cast<cublasStatus_t>(status));
                        }};

}  // namespace

Factor BlasCall::factor(const char* role, const void* pointer, cudaDataType type) const {
  return {{role, pointer, type}, handle.pointer_mode == CUBLAS_POINTER_MODE_DEVICE};
}

void BlasCall::submit(const Operand& result, std::function<void(LibraryMemory&)> run) const {
  submit_library_work(runtime, handle.stream, result.use(true), std::move(run));
}

void BlasCall::submit(const Product& product) const {
  if (product.batch < 0) fail(cudaErrorInvalidValue, fmt::format("The batch has {} products.", product.batch));
  if (product.d.count() == 0 || product.batch == 0) return;
  LibraryUse result = product.d.use(true);
  if (product.d.batch_step >= 0) {
    result.rows.slice_pitch = product.d.batch_step * bytes_of(product.d.type);
    result.extent.depth = product.batch;
  }
  submit_library_work(runtime, handle.stream, result, [product](LibraryMemory& memory) { product.run(memory); });
}

void BlasCall::submit_and_wait(const Operand& result, std::function<void(LibraryMemory&)> run) const {
  const StreamKey stream = runtime.key_of(library_stream(handle.stream));
  if (Capture* capture = runtime.context().captures.taking_work_of(stream)) {
    capture->spoil(cudaErrorStreamCaptureUnsupported,
                   "A captured stream cannot give the host a result. Use CUBLAS_POINTER_MODE_DEVICE.");
  }
  if (runtime.backlog().holds_up(stream)) throw MustWait();
  submit(result, std::move(run));
  runtime.host().waited_for(stream);
  runtime.enter(Needs::Wait);
}

cublasStatus_t serve_blas(const std::function<void(Runtime&)>& body, FunctionName function) {
  return static_cast<cublasStatus_t>(serve_library(kBlas, Needs::Context, body, function));
}

cublasStatus_t serve_blas(cublasHandle_t handle, const std::function<void(const BlasCall&)>& body,
                          FunctionName function) {
  const auto with_handle = [&](Runtime& runtime) {
    BlasHandle* found = handles_of(runtime).blas.find(handle);
    if (found == nullptr) fail(LibraryHandles::kNoHandle, "The handle has been destroyed, or was never created.");
    body({runtime, *found});
  };
  return serve_blas(with_handle, function);
}

Operand GivenMatrix::operand(const char* role, std::int64_t rows, std::int64_t columns) const {
  if (static_cast<unsigned>(operation) > CUBLAS_OP_C)
    fail(cudaErrorInvalidValue, fmt::format("The operation on {} is none of CUBLAS_OP_N, _T and _C.", role));
  if (rows < 0 || columns < 0) fail(cudaErrorInvalidValue, fmt::format("{} would be {} × {}.", role, rows, columns));
  const bool is_turned = operation != CUBLAS_OP_N;
  if (is_turned) std::swap(rows, columns);
  if (leading < std::max<std::int64_t>(rows, 1)) {
    fail(cudaErrorInvalidValue,
         fmt::format("The leading dimension of {0} is {1}, but {0} lies in memory as {2} rows by {3} columns. cuBLAS "
                     "stores a matrix column by column, so it must be at least the number of rows.",
                     role, leading, rows, columns));
  }
  const Operand stored{role, pointer, type, rows, columns, 1, leading, batch_step, is_list};
  return is_turned ? stored.transposed() : stored;
}

}  // namespace wg::engine::cpu
