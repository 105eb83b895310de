#include "cuda_backend/cpu/runtime/properties.h"

#include <span>

namespace wg::engine::cpu {

cudaDeviceProp properties_of(const GpuProfile& profile) {
  // The runtime numbers attributes as the driver does, and those of one array follow each other.
  const auto get = [&profile](int which) { return profile.attribute(static_cast<CUdevice_attribute>(which)); };
  const auto fill = [&get](std::span<int> values, int first) {
    for (int& value : values) value = get(first++);
  };
  cudaDeviceProp p{};
  profile.name.copy(p.name, sizeof p.name - 1);
  p.totalGlobalMem = profile.memory_bytes;
  p.sharedMemPerBlock = get(cudaDevAttrMaxSharedMemoryPerBlock);
  p.sharedMemPerBlockOptin = get(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  p.sharedMemPerMultiprocessor = get(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  p.reservedSharedMemPerBlock = get(cudaDevAttrReservedSharedMemoryPerBlock);
  p.regsPerBlock = get(cudaDevAttrMaxRegistersPerBlock);
  p.regsPerMultiprocessor = get(cudaDevAttrMaxRegistersPerMultiprocessor);
  p.warpSize = get(cudaDevAttrWarpSize);
  p.memPitch = get(cudaDevAttrMaxPitch);
  p.maxThreadsPerBlock = get(cudaDevAttrMaxThreadsPerBlock);
  p.maxThreadsPerMultiProcessor = get(cudaDevAttrMaxThreadsPerMultiProcessor);
  p.maxBlocksPerMultiProcessor = get(cudaDevAttrMaxBlocksPerMultiprocessor);
  p.totalConstMem = get(cudaDevAttrTotalConstantMemory);
  p.major = get(cudaDevAttrComputeCapabilityMajor);
  p.minor = get(cudaDevAttrComputeCapabilityMinor);
  p.multiProcessorCount = get(cudaDevAttrMultiProcessorCount);
  p.textureAlignment = get(cudaDevAttrTextureAlignment);
  p.texturePitchAlignment = get(cudaDevAttrTexturePitchAlignment);
  p.surfaceAlignment = get(cudaDevAttrSurfaceAlignment);
  p.maxTexture1D = get(cudaDevAttrMaxTexture1DWidth);
  p.maxTextureCubemap = get(cudaDevAttrMaxTextureCubemapWidth);
  p.maxSurface1D = get(cudaDevAttrMaxSurface1DWidth);
  p.canMapHostMemory = get(cudaDevAttrCanMapHostMemory);
  p.concurrentKernels = get(cudaDevAttrConcurrentKernels);
  p.ECCEnabled = get(cudaDevAttrEccEnabled);
  p.asyncEngineCount = get(cudaDevAttrAsyncEngineCount);
  p.unifiedAddressing = get(cudaDevAttrUnifiedAddressing);
  p.memoryBusWidth = get(cudaDevAttrGlobalMemoryBusWidth);
  p.l2CacheSize = get(cudaDevAttrL2CacheSize);
  p.streamPrioritiesSupported = get(cudaDevAttrStreamPrioritiesSupported);
  p.globalL1CacheSupported = get(cudaDevAttrGlobalL1CacheSupported);
  p.localL1CacheSupported = get(cudaDevAttrLocalL1CacheSupported);
  p.managedMemory = get(cudaDevAttrManagedMemory);
  p.concurrentManagedAccess = get(cudaDevAttrConcurrentManagedAccess);
  p.computePreemptionSupported = get(cudaDevAttrComputePreemptionSupported);
  p.canUseHostPointerForRegisteredMem = get(cudaDevAttrCanUseHostPointerForRegisteredMem);
  p.cooperativeLaunch = get(cudaDevAttrCooperativeLaunch);
  p.clusterLaunch = get(cudaDevAttrClusterLaunch);
  p.hostRegisterSupported = get(cudaDevAttrHostRegisterSupported);
  p.memoryPoolsSupported = get(cudaDevAttrMemoryPoolsSupported);
  p.deviceNumaId = get(cudaDevAttrNumaId);
  fill(p.maxThreadsDim, cudaDevAttrMaxBlockDimX);
  fill(p.maxGridSize, cudaDevAttrMaxGridDimX);
  fill(p.maxTexture2D, cudaDevAttrMaxTexture2DWidth);
  fill(p.maxTexture3D, cudaDevAttrMaxTexture3DWidth);
  fill(p.maxTexture1DLayered, cudaDevAttrMaxTexture1DLayeredWidth);
  fill(p.maxTexture2DLayered, cudaDevAttrMaxTexture2DLayeredWidth);
  fill(p.maxTexture2DLinear, cudaDevAttrMaxTexture2DLinearWidth);
  fill(p.maxTextureCubemapLayered, cudaDevAttrMaxTextureCubemapLayeredWidth);
  fill(p.maxSurface2D, cudaDevAttrMaxSurface2DWidth);
  fill(p.maxSurface3D, cudaDevAttrMaxSurface3DWidth);
  fill(p.maxSurface1DLayered, cudaDevAttrMaxSurface1DLayeredWidth);
  fill(p.maxSurface2DLayered, cudaDevAttrMaxSurface2DLayeredWidth);
  return p;
}

}  // namespace wg::engine::cpu
