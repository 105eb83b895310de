// Stand-ins for the runtime's functions that register and launch kernels. Those ending in _ptsz are what a program
// calls when it is built with a default stream for each thread.
#include <cuda_runtime_api.h>

#include "cuda_backend/hook/hook.h"

namespace {

using wg::engine::gpu::LaunchRequest;
using wg::engine::hook::api_call;
using wg::engine::hook::Hook;
using wg::engine::hook::with_hook;

enum class DefaultStream { Legacy, PerThread };

LaunchRequest make_request(dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes, cudaStream_t stream,
                           DefaultStream fallback) {
  if (stream == nullptr) stream = fallback == DefaultStream::Legacy ? CU_STREAM_LEGACY : CU_STREAM_PER_THREAD;
  return {.grid = {grid.x, grid.y, grid.z},
          .block = {block.x, block.y, block.z},
          .dynamic_shared_bytes = shared_bytes,
          .stream = stream,
          .arguments = arguments};
}

LaunchRequest make_request(const cudaLaunchConfig_t& config, void** arguments, DefaultStream fallback) {
  LaunchRequest request =
      make_request(config.gridDim, config.blockDim, arguments, config.dynamicSmemBytes, config.stream, fallback);
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  const auto* attributes = reinterpret_cast<const CUlaunchAttribute*>(config.attrs);
  request.attributes.assign(attributes, attributes + config.numAttrs);
  return request;
}

LaunchRequest cooperative(LaunchRequest request) {
  CUlaunchAttribute& attribute = request.attributes.emplace_back();
  attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
  attribute.value.cooperative = 1;
  return request;
}

/// Lets the engine decide when the program's own call is made, and returns that call's result.
template <class Real>
cudaError_t hold_launch(const void* function, LaunchRequest& request, Real real) {
  std::optional<cudaError_t> result;
  with_hook([&](Hook& hook) {
    const auto [host_function, kernel] = hook.registry().find(function);
    // This also makes the context current. If it fails, so does the launch, with the same error.
    if (host_function != nullptr && cudaGetFuncBySymbol(&request.function, host_function) != cudaSuccess) return;
    if (host_function != nullptr && WG_REAL(cudaGetKernel)(&request.kernel, host_function) != cudaSuccess) return;
    hook.engine().launch(
        kernel, request,
        [&]() -> std::optional<std::string> {
          result = real();
          return *result == cudaSuccess ? std::nullopt : std::optional<std::string>(cudaGetErrorString(*result));
        },
        hook.start_timing(request.stream));
  });
  return result ? *result : real();
}

template <class Real>
cudaError_t launch(const void* function, LaunchRequest request, Real real, const char* name = __builtin_FUNCTION()) {
  return api_call(name, [&] { return hold_launch(function, request, real); });
}

cudaError_t alias(cudaError_t result, const cudaKernel_t* handle, const void* host_function) {
  if (result == cudaSuccess) with_hook([&](Hook& hook) { hook.registry().add_alias(*handle, host_function); });
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, clang-diagnostic-reserved-identifier, bugprone-macro-parentheses)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  void** handle = nullptr;
  const auto real = WG_REAL(__cudaRegisterFatBinary);
  const bool hooked = with_hook([&](Hook& hook) {
    const auto image = hook.registry().image_for(wrapper);
    handle = real(image.wrapper);
    hook.registry().add_module(static_cast<void*>(handle), image.module);
  });
  return hooked ? handle : real(wrapper);
}

void __cudaRegisterFunction(void** handle, const char* host_function, char* device_function, const char* symbol,
                            int thread_limit, uint3* thread, uint3* block, dim3* block_size, dim3* grid_size,
                            int* warp_size) {
  with_hook([&](Hook& hook) { hook.registry().add_kernel(static_cast<void*>(handle), host_function, symbol); });
  WG_REAL(__cudaRegisterFunction)(handle, host_function, device_function, symbol, thread_limit, thread, block,
                                  block_size, grid_size, warp_size);
}

void __cudaRegisterVar(void** handle, char* host_variable, char* device_address, const char* symbol, int is_extern,
                       size_t bytes, int is_constant, int is_global) {
  with_hook([&](Hook& hook) { hook.registry().add_variable(host_variable, symbol); });
  WG_REAL(__cudaRegisterVar)(handle, host_variable, device_address, symbol, is_extern, bytes, is_constant, is_global);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  wg::engine::ApiCall::note_brackets(wg::engine::watch_of_process());
  return WG_REAL(__cudaPushCallConfiguration)(grid, block, shared_bytes, stream);
}

cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* function) {
  return alias(WG_REAL(__cudaGetKernel)(handle, function), handle, function);
}

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* function) {
  return alias(WG_REAL(cudaGetKernel)(handle, function), handle, function);
}

#define WG_LAUNCH_FUNCTIONS(suffix, fallback)                                                                         \
  cudaError_t __cudaLaunchKernel##suffix(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared, \
                                         cudaStream_t stream) {                                                       \
    return launch(kernel, make_request(grid, block, arguments, shared, stream, fallback), [&] {                       \
      return WG_REAL(__cudaLaunchKernel##suffix)(kernel, grid, block, arguments, shared, stream);                     \
    });                                                                                                               \
  }                                                                                                                   \
  cudaError_t cudaLaunchKernel##suffix(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,    \
                                       cudaStream_t stream) {                                                         \
    return launch(kernel, make_request(grid, block, arguments, shared, stream, fallback),                             \
                  [&] { return WG_REAL(cudaLaunchKernel##suffix)(kernel, grid, block, arguments, shared, stream); }); \
  }                                                                                                                   \
  cudaError_t cudaLaunchCooperativeKernel##suffix(const void* kernel, dim3 grid, dim3 block, void** arguments,        \
                                                  size_t shared, cudaStream_t stream) {                               \
    return launch(kernel, cooperative(make_request(grid, block, arguments, shared, stream, fallback)), [&] {          \
      return WG_REAL(cudaLaunchCooperativeKernel##suffix)(kernel, grid, block, arguments, shared, stream);            \
    });                                                                                                               \
  }                                                                                                                   \
  cudaError_t cudaLaunchKernelExC##suffix(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {   \
    const auto real = [&] { return WG_REAL(cudaLaunchKernelExC##suffix)(config, kernel, arguments); };                \
    return config == nullptr ? real() : launch(kernel, make_request(*config, arguments, fallback), real);             \
  }

WG_LAUNCH_FUNCTIONS(, DefaultStream::Legacy)
WG_LAUNCH_FUNCTIONS(_ptsz, DefaultStream::PerThread)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, clang-diagnostic-reserved-identifier, bugprone-macro-parentheses)
