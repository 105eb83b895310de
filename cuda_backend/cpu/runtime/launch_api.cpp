// The runtime's functions that launch kernels.
#include <array>

#include "cuda_backend/cpu/runtime/kernels.h"
#include "cuda_backend/cpu/runtime/serve.h"
#include "cuda_backend/stand_ins/host_code.h"

namespace wg::engine::cpu {
namespace {

/// What stands between <<< and >>>.
struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

/// A kernel's arguments may themselves launch kernels. It has no destructor, since static destructors launch them too.
struct ConfigurationStack {
  std::array<Configuration, 32> entries;
  std::size_t depth = 0;
};

thread_local ConfigurationStack configurations;

LaunchCall call_of(const Configuration& configuration, void** arguments) {
  const auto& [grid, block, shared_bytes, stream] = configuration;
  return {.shape = {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes},
          .arguments = arguments,
          .stream = stream};
}

void apply(const cudaLaunchAttribute& attribute, LaunchCall& call, const std::string& kernel) {
  switch (attribute.id) {
    case cudaLaunchAttributeCooperative:
      call.is_cooperative = attribute.val.cooperative != 0;
      return;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      call.carveout_percent = static_cast<int>(attribute.val.sharedMemCarveout);
      return require_carveout(*call.carveout_percent);
    // Hints, and leave to overlap work.
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling:
      return;
    case cudaLaunchAttributeClusterDimension:
      call.has_cluster_size = true;
      if (const auto& size = attribute.val.clusterDim; size.x == 1 && size.y == 1 && size.z == 1) return;
      refuse(kernel, "cudaLaunchAttributeClusterDimension");
    case cudaLaunchAttributePreferredClusterDimension:
      refuse(kernel, "cudaLaunchAttributePreferredClusterDimension");
    case cudaLaunchAttributeProgrammaticEvent:
      refuse(kernel, "cudaLaunchAttributeProgrammaticEvent");
    case cudaLaunchAttributeLaunchCompletionEvent:
      refuse(kernel, "cudaLaunchAttributeLaunchCompletionEvent");
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
      refuse(kernel, "cudaLaunchAttributeDeviceUpdatableKernelNode");
    default:
      refuse(kernel, "launch attribute " + std::to_string(attribute.id));
  }
}

cudaError_t launch(const void* function, const LaunchCall& call, FunctionName name = {}) {
  return serve(Needs::Context, [&](Runtime& runtime) { runtime.launch(find_kernel(runtime, function), call); }, name);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, clang-diagnostic-reserved-identifier)
extern "C" {

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* function) {
  return serve(Needs::Device, [&](Runtime& runtime) {
    require(runtime.registry().kernels.contains(function), cudaErrorInvalidDeviceFunction);
    required(handle) = static_cast<cudaKernel_t>(const_cast<void*>(function));
  });
}

/// <<<>>> asks only once, so this must not fail: a static constructor may launch a kernel before it is registered.
cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* function) {
  *handle = static_cast<cudaKernel_t>(const_cast<void*>(function));
  return cudaSuccess;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  if (configurations.depth == configurations.entries.size()) {
    return serve(Needs::Nothing, [](Runtime&) { refuse("The program", "<<<>>> nested more than 32 deep"); });
  }
  ApiCall::note_brackets(watch_of_process());
  configurations.entries[configurations.depth++] = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  if (configurations.depth == 0) {
    return serve(Needs::Nothing, [](Runtime&) { throw CallFailure(cudaErrorMissingConfiguration); });
  }
  const Configuration& top = configurations.entries[--configurations.depth];
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream) {
  return launch(kernel, call_of({grid, block, shared_bytes, stream}, arguments));
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return launch(function, call_of({grid, block, shared_bytes, stream}, arguments));
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  LaunchCall call = call_of({grid, block, shared_bytes, stream}, arguments);
  call.is_cooperative = true;
  return launch(function, call);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* function, void** arguments) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const cudaLaunchConfig_t& given = required(configuration);
    require(given.attrs != nullptr || given.numAttrs == 0);
    const RegisteredKernel& kernel = find_kernel(runtime, function);
    LaunchCall call = call_of({given.gridDim, given.blockDim, given.dynamicSmemBytes, given.stream}, arguments);
    for (unsigned i = 0; i < given.numAttrs; ++i) apply(given.attrs[i], call, kernel.plan->kernel->name);
    runtime.launch(kernel, call);
  });
}

#define WG_PER_THREAD_LAUNCH(name, Handle)                                                                         \
  WG_PER_THREAD_WORK(name,                                                                                         \
                     (Handle kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream), \
                     (kernel, grid, block, arguments, shared, stream))

WG_PER_THREAD_LAUNCH(__cudaLaunchKernel, cudaKernel_t)
WG_PER_THREAD_LAUNCH(cudaLaunchKernel, const void*)
WG_PER_THREAD_LAUNCH(cudaLaunchCooperativeKernel, const void*)
WG_PER_THREAD_WORK(cudaLaunchKernelExC, (const cudaLaunchConfig_t* configuration, const void* kernel, void** arguments),
                   (configuration, kernel, arguments))

}  // extern "C"
// NOLINTEND(readability-identifier-naming, clang-diagnostic-reserved-identifier)

}  // namespace wg::engine::cpu
