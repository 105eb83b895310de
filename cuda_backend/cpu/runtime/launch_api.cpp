// The runtime's functions that launch kernels, or ask what a launch would get.
#include <array>

#include "cuda_backend/cpu/runtime/cluster_shapes.h"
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

LaunchShape shape_of(dim3 grid, dim3 block, std::size_t shared_bytes) {
  return {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
}

void configure(KernelWork& work, const cudaLaunchConfig_t& given) {
  require(given.attrs != nullptr || given.numAttrs == 0);
  work.shape = shape_of(given.gridDim, given.blockDim, given.dynamicSmemBytes);
  for (unsigned i = 0; i < given.numAttrs; ++i) apply(given.attrs[i], work);
}

struct ClusterRoom {
  /// 0 for a launch with no clusters.
  std::uint64_t blocks_in_each = 0;
  std::uint64_t blocks_on_an_sm = 0;
};

ClusterRoom room_for(Runtime& runtime, const RegisteredKernel& kernel, const cudaLaunchConfig_t* configuration) {
  // So an H200 tells of every launch with clusters.
  constexpr std::uint32_t kMostBlocksOnAnSm = 8;
  KernelWork call{.kernel = &kernel};
  configure(call, required(configuration));
  require(call.shape.block.volume() > 0);
  const KernelAttributes attributes = attributes_of(runtime, kernel, call.carveout_percent);
  return {cluster_of(runtime, kernel, call.shape.grid, call.shape.cluster).volume(),
          std::min(kMostBlocksOnAnSm, occupancy_of(runtime.device(), attributes, call.shape)->blocks_per_sm)};
}

cudaError_t launch(const void* function, const Configuration& given, void** arguments, bool is_cooperative = false,
                   FunctionName name = {}) {
  const auto put = [&](Runtime& runtime) {
    KernelWork work = kernel_work(runtime, function, shape_of(given.grid, given.block, given.shared_bytes), arguments);
    work.is_cooperative = is_cooperative;
    submit(runtime, given.stream, std::move(work));
  };
  return serve(Needs::Context, put, name);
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
  return launch(kernel, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return launch(function, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch(function, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* function, void** arguments) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require(configuration != nullptr);
    KernelWork work = kernel_work(runtime, function, {}, arguments);
    configure(work, *configuration);
    submit(runtime, configuration->stream, std::move(work));
  });
}

/// A profile does not say how its SMs are grouped, so no place is lost at the end of a group.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                           const cudaLaunchConfig_t* configuration) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const auto [size, blocks] = room_for(runtime, find_kernel(runtime, function), configuration);
    const std::uint64_t sms = runtime.profile().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    required(clusters) = size == 0 ? 0 : static_cast<int>(sms * blocks / size);
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* function,
                                                 const cudaLaunchConfig_t* configuration) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const RegisteredKernel& kernel = find_kernel(runtime, function);
    const bool fits = room_for(runtime, kernel, configuration).blocks_on_an_sm > 0;
    required(size) = fits ? static_cast<int>(most_blocks_in_cluster(runtime, kernel)) : 0;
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
