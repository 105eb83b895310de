// The runtime's functions that choose, describe and set up the device. There is one, and it has no peers.
#include <cstdio>

#include "cuda_backend/cpu/runtime/kernels.h"
#include "cuda_backend/cpu/runtime/properties.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

cudaError_t answer(int* result, int value, FunctionName function = {}) {
  return serve(Needs::Device, [&](Runtime&) { required(result) = value; }, function);
}

/// For a call that a GPU with no peers fails.
cudaError_t fail_on(int device, cudaError_t error, FunctionName function = {}) {
  return serve(
      Needs::Context,
      [&](Runtime&) {
        require_device(device);
        throw CallFailure(error);
      },
      function);
}

void set_flags(Runtime& runtime, unsigned flags) {
  require_flags(flags, cudaDeviceMask);
  const unsigned schedule = flags & cudaDeviceScheduleMask;
  require(schedule == cudaDeviceScheduleAuto || std::has_single_bit(schedule));
  runtime.context().settings.flags = flags;
}

std::size_t& limit_of(Runtime& runtime, cudaLimit limit) {
  auto& limits = runtime.context().settings.limits;
  require(limit != cudaLimitDevRuntimeSyncDepth, cudaErrorUnsupportedLimit);
  require(limits.contains(limit));
  return limits[limit];
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int* device) { return answer(device, 0); }
cudaError_t cudaRuntimeGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return answer(wanted != nullptr ? device : nullptr, 0);
}

cudaError_t cudaSetDevice(int device) {
  return serve(Needs::Device, [&](Runtime&) { require_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return serve(Needs::Device, [&](Runtime& runtime) {
    require_device(device);
    require_flags(flags, cudaInitDeviceFlagsAreValid);
    if (flags != 0) set_flags(runtime, device_flags);
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return serve(Needs::Device, [&](Runtime& runtime) { set_flags(runtime, flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return serve(Needs::Device,
               [&](Runtime& runtime) { required(flags) = runtime.context().settings.flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceReset() {
  return serve(Needs::Device, [](Runtime& runtime) { runtime.reset(); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return serve(Needs::Device, [&](Runtime& runtime) {
    require_device(device);
    required(properties) = properties_of(runtime.profile());
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return serve(Needs::Device, [&](Runtime& runtime) {
    require_device(device);
    require(attribute > 0 && attribute < cudaDevAttrMax);
    required(value) = runtime.profile().attribute(static_cast<CUdevice_attribute>(attribute));
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  return serve(Needs::Device, [&](Runtime&) {
    require_device(device);
    require(text != nullptr && size > 0);
    std::snprintf(text, size, "0000:00:00.0");
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return serve(Needs::Device, [&](Runtime&) {
    require(text != nullptr && *text != '\0');
    require(std::string_view(text).find_first_not_of("0:.") == std::string_view::npos, cudaErrorInvalidDevice);
    required(device) = 0;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return serve(Needs::Context, [&](Runtime& runtime) { required(value) = limit_of(runtime, limit); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require(limit != cudaLimitStackSize || value <= kMaxStackBytes);
    require(limit != cudaLimitMallocHeapSize || !runtime.has_heap() || value == limit_of(runtime, limit));
    limit_of(runtime, limit) = value;
    runtime.apply_limits();
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return serve(Needs::Context,
               [&](Runtime& runtime) { required(preference) = runtime.context().settings.cache_preference; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_cache_preference(preference);
    runtime.context().settings.cache_preference = preference;
  });
}

/// Banks have had one width since Maxwell.
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return serve(Needs::Context, [&](Runtime&) { required(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  return serve(Needs::Context,
               [&](Runtime&) { require(static_cast<unsigned>(banks) <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return serve(Needs::Device, [&](Runtime&) {
    require_device(device);
    require_device(peer);
    required(can) = 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  return fail_on(peer, cudaErrorPeerAccessUnsupported);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) { return fail_on(peer, cudaErrorPeerAccessNotEnabled); }

cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int device, int /*peer*/) {
  return fail_on(device, cudaErrorInvalidDevice);
}

/// As on a GPU with no profiler attached.
cudaError_t cudaProfilerStart() {
  return serve(Needs::Context, [](Runtime&) {});
}

cudaError_t cudaProfilerStop() { return cudaProfilerStart(); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
