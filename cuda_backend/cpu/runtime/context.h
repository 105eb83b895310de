// What a program has made and set on the device, all of which a reset takes away.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

#include "core/trace/events.h"
#include "cuda_backend/cpu/memory/textures.h"
#include "cuda_backend/cpu/runtime/backlog.h"
#include "cuda_backend/cpu/runtime/status.h"

namespace wg::engine::cpu {

/// Objects behind opaque handles. No handle is given out twice, so that a stale one is known for what it is.
template <class Handle, class Object>
class HandleTable {
 public:
  /// Handles count up from above `base`, which keeps the kinds apart.
  HandleTable(std::uint64_t base, cudaError_t invalid) : last_(base), invalid_(invalid) {}

  [[nodiscard]] Handle add(Object object) {
    const auto handle = static_cast<Handle>(pointer_to(++last_));
    objects_.emplace(handle, object);
    return handle;
  }

  [[nodiscard]] Object* find(Handle handle) {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : &found->second;
  }

  /// These two fail the call for a handle that is not live.
  Object& at(Handle handle) {
    Object* object = find(handle);
    require(object != nullptr, invalid_);
    return *object;
  }
  void remove(Handle handle) { require(objects_.erase(handle) == 1, invalid_); }

  void clear() { objects_.clear(); }

 private:
  std::uint64_t last_;
  cudaError_t invalid_;
  std::map<Handle, Object> objects_;
};

struct Stream {
  unsigned flags = 0;
  int priority = 0;
};

struct StreamEvent {
  unsigned flags = 0;
  std::optional<std::chrono::nanoseconds> recorded_at;
  /// Its latest recording.
  Backlog::Ticket ticket;
};

/// Only keeps accounts: freed memory goes back at once.
struct MemoryPool {
  std::uint64_t limit_bytes = UINT64_MAX;
  std::uint64_t used_bytes = 0;
  std::map<cudaMemPoolAttr, std::uint64_t> attributes = {{cudaMemPoolReuseFollowEventDependencies, 1},
                                                         {cudaMemPoolReuseAllowOpportunistic, 1},
                                                         {cudaMemPoolReuseAllowInternalDependencies, 1}};
};

/// A region that the program itself allocated or registered, and so may free.
struct OwnMemory {
  unsigned host_flags = 0;
  cudaMemPool_t pool = nullptr;
};

/// A CUDA array. Its rows have no gaps between them.
struct TexelArray {
  Image image;
  /// As the program gave them.
  cudaChannelFormatDesc channels{};
  cudaExtent extent{};
  unsigned flags = 0;
};

struct DeviceSettings {
  unsigned flags = 0;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  /// They start as on an H100.
  std::map<cudaLimit, std::size_t> limits = {
      {cudaLimitStackSize, 1024},           {cudaLimitPrintfFifoSize, 8650752},
      {cudaLimitMallocHeapSize, 8 << 20},   {cudaLimitDevRuntimePendingLaunchCount, 2048},
      {cudaLimitMaxL2FetchGranularity, 64}, {cudaLimitPersistingL2CacheSize, 0}};
};

struct Context {
  Stream stream(cudaStream_t handle) {
    const bool is_default = handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread;
    return is_default ? Stream{} : streams.at(handle);
  }

  const TexelArray& array(cudaArray_const_t handle) { return arrays.at(const_cast<cudaArray_t>(handle)); }

  void reset() {
    arrays.clear();
    streams.clear();
    events.clear();
    pools.clear();
    default_pool = current_pool = pools.add({});
    own_memory.clear();
    settings = {};
  }

  HandleTable<cudaStream_t, Stream> streams{std::uint64_t{1} << 36, cudaErrorInvalidResourceHandle};
  HandleTable<cudaEvent_t, StreamEvent> events{std::uint64_t{2} << 36, cudaErrorInvalidResourceHandle};
  HandleTable<cudaMemPool_t, MemoryPool> pools{std::uint64_t{3} << 36, cudaErrorInvalidValue};
  HandleTable<cudaArray_t, TexelArray> arrays{std::uint64_t{4} << 36, cudaErrorInvalidResourceHandle};
  /// Names the memory of every CUDA array. A static one could be destroyed before the program frees its arrays.
  const Array array_name{.name = "CUDA array"};
  cudaMemPool_t default_pool = pools.add({});
  cudaMemPool_t current_pool = default_pool;
  /// By the region's base.
  std::map<std::uint64_t, OwnMemory> own_memory;
  DeviceSettings settings;
};

}  // namespace wg::engine::cpu
