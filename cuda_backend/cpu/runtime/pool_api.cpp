// The runtime's functions for the pools that cudaMallocAsync takes from.
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

/// The other attributes are 64 bits wide.
bool is_switch(cudaMemPoolAttr attribute) { return attribute <= cudaMemPoolReuseAllowInternalDependencies; }

bool is_usage(cudaMemPoolAttr attribute) {
  return attribute == cudaMemPoolAttrUsedMemCurrent || attribute == cudaMemPoolAttrReservedMemCurrent;
}

void require_attribute(cudaMemPoolAttr attribute, const void* value) {
  require(attribute >= cudaMemPoolReuseFollowEventDependencies && attribute <= cudaMemPoolAttrUsedMemHigh &&
          value != nullptr);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_device(device);
    required(pool) = runtime.context().default_pool;
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_device(device);
    required(pool) = runtime.context().current_pool;
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_device(device);
    runtime.context().pools.at(pool);
    runtime.context().current_pool = pool;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const cudaMemPoolProps& given = required(properties);
    require(pool != nullptr && given.allocType != cudaMemAllocationTypeInvalid &&
            given.location.type != cudaMemLocationTypeInvalid);
    if (given.allocType != cudaMemAllocationTypePinned || given.location.type != cudaMemLocationTypeDevice) {
      refuse("cudaMemPoolCreate", "a pool of host or managed memory");
    }
    require(given.location.id == 0);
    *pool = runtime.context().pools.add({.limit_bytes = given.maxSize != 0 ? given.maxSize : UINT64_MAX});
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    Context& context = runtime.context();
    require(pool != context.default_pool);
    context.pools.remove(pool);
    if (pool == context.current_pool) context.current_pool = context.default_pool;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
  return serve(Needs::Context, [&](Runtime& runtime) { runtime.context().pools.at(pool); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    MemoryPool& pool = runtime.context().pools.at(handle);
    require_attribute(attribute, value);
    if (is_switch(attribute)) {
      *static_cast<int*>(value) = static_cast<int>(pool.attributes[attribute]);
    } else {
      *static_cast<std::uint64_t*>(value) = is_usage(attribute) ? pool.used_bytes : pool.attributes[attribute];
    }
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    MemoryPool& pool = runtime.context().pools.at(handle);
    require_attribute(attribute, value);
    if (is_switch(attribute)) {
      pool.attributes[attribute] = *static_cast<int*>(value) != 0 ? 1 : 0;
    } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
      pool.attributes[attribute] = *static_cast<std::uint64_t*>(value);
    } else {
      // A high-water mark can only be started again.
      require(!is_usage(attribute) && *static_cast<std::uint64_t*>(value) == 0);
      pool.attributes[attribute] = pool.used_bytes;
    }
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
