// The runtime's functions that tell or set something about a kernel, its occupancy included.
#include "cuda_backend/cpu/runtime/kernels.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

void set_cluster_size(const RegisteredKernel& kernel, std::uint32_t& size, int value) {
  require(value >= 0 && kernel.facts->cluster == Dim3{});
  size = value;
}

void set_attribute(Runtime& runtime, RegisteredKernel& kernel, cudaFuncAttribute attribute, int value) {
  switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
      require(value >= 0 && std::int64_t{value} + kernel.plan->static_shared_bytes <=
                                runtime.profile().attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
      kernel.max_dynamic_shared_bytes = value;
      return;
    case cudaFuncAttributePreferredSharedMemoryCarveout:
      require_carveout(value);
      kernel.carveout_percent = value;
      return;
    case cudaFuncAttributeRequiredClusterWidth:
      return set_cluster_size(kernel, kernel.cluster.x, value);
    case cudaFuncAttributeRequiredClusterHeight:
      return set_cluster_size(kernel, kernel.cluster.y, value);
    case cudaFuncAttributeRequiredClusterDepth:
      return set_cluster_size(kernel, kernel.cluster.z, value);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
      kernel.allows_large_clusters = value != 0;
      return;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
      require(static_cast<unsigned>(value) <= cudaClusterSchedulingPolicyLoadBalancing);
      kernel.cluster_policy = value;
      return;
    default:
      throw CallFailure(cudaErrorInvalidValue);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require(attributes != nullptr);
    const RegisteredKernel& kernel = find_kernel(runtime, function);
    const KernelAttributes get = attributes_of(runtime, kernel);
    *attributes = {.sharedSizeBytes = static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
                   .constSizeBytes = static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)),
                   .localSizeBytes = static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)),
                   .maxThreadsPerBlock = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                   .numRegs = get(CU_FUNC_ATTRIBUTE_NUM_REGS),
                   .ptxVersion = get(CU_FUNC_ATTRIBUTE_PTX_VERSION),
                   .binaryVersion = get(CU_FUNC_ATTRIBUTE_BINARY_VERSION),
                   .maxDynamicSharedSizeBytes = get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
                   .preferredShmemCarveout = kernel.carveout_percent,
                   .clusterDimMustBeSet = kernel.facts->needs_cluster ? 1 : 0,
                   .requiredClusterWidth = static_cast<int>(kernel.cluster.x),
                   .requiredClusterHeight = static_cast<int>(kernel.cluster.y),
                   .requiredClusterDepth = static_cast<int>(kernel.cluster.z),
                   .clusterSchedulingPolicyPreference = kernel.cluster_policy,
                   .nonPortableClusterSizeAllowed = get(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)};
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return serve(Needs::Context,
               [&](Runtime& runtime) { set_attribute(runtime, find_kernel(runtime, function), attribute, value); });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_cache_preference(preference);
    find_kernel(runtime, function).cache_preference = preference;
  });
}

/// Banks have had one width since Maxwell.
cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig banks) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    std::ignore = find_kernel(runtime, function);
    require(static_cast<unsigned>(banks) <= cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return serve(Needs::Context,
               [&](Runtime& runtime) { required(name) = find_kernel(runtime, function).symbol.c_str(); });
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* bytes) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const std::vector<ParameterPlace>& parameters = find_kernel(runtime, function).facts->parameters;
    require(index < parameters.size());
    required(offset) = parameters[index].offset;
    if (bytes != nullptr) *bytes = parameters[index].bytes;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t shared_bytes, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const KernelAttributes kernel = attributes_of(runtime, find_kernel(runtime, function));
    require(threads > 0);
    require_flags(flags, cudaOccupancyDisableCachingOverride);
    const LaunchShape shape{.block = {static_cast<std::uint32_t>(threads), 1, 1}, .dynamic_shared_bytes = shared_bytes};
    required(blocks) = static_cast<int>(occupancy_of(runtime.device(), kernel, shape)->blocks_per_sm);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function, int blocks, int threads) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const std::optional<std::size_t> available = available_shared_bytes(
        runtime.device(), attributes_of(runtime, find_kernel(runtime, function)), blocks, threads);
    require(available.has_value());
    required(bytes) = *available;
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
