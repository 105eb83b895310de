// What a program has made and set on the device, all of which a reset takes away.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

#include "core/trace/events.h"
#include "cuda_backend/cpu/memory/textures.h"
#include "cuda_backend/cpu/runtime/backlog.h"
#include "cuda_backend/cpu/runtime/graphs/captures.h"
#include "cuda_backend/cpu/runtime/graphs/graphs.h"
#include "cuda_backend/cpu/runtime/handle_table.h"

namespace wg::engine::cpu {

struct LibraryHandles;

struct Stream {
  unsigned flags = 0;
  int priority = 0;
};

struct StreamEvent {
  unsigned flags = 0;
  std::optional<std::chrono::nanoseconds> recorded_at;
  /// Its latest recording.
  Backlog::Ticket ticket;
  bool is_recorded = false;
  /// Set if its latest recording was in a captured stream.
  std::optional<CapturedPoint> captured;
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

/// What a graph's node has allocated.
struct GraphMemory {
  /// As MemoryWork::base.
  std::weak_ptr<const std::uint64_t> nodes;
  bool is_in_use = false;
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
    graph_memory.clear();
    graphs.clear();
    captures.clear();
    settings = {};
  }

  HandleTable<cudaStream_t, Stream> streams{HandleKind::Stream, cudaErrorInvalidResourceHandle};
  HandleTable<cudaEvent_t, StreamEvent> events{HandleKind::Event, cudaErrorInvalidResourceHandle};
  HandleTable<cudaMemPool_t, MemoryPool> pools{HandleKind::Pool, cudaErrorInvalidValue};
  HandleTable<cudaArray_t, TexelArray> arrays{HandleKind::Array, cudaErrorInvalidResourceHandle};
  /// Names the memory of every CUDA array. A static one could be destroyed before the program frees its arrays.
  const Array array_name{.name = "CUDA array"};
  cudaMemPool_t default_pool = pools.add({});
  cudaMemPool_t current_pool = default_pool;
  /// By the region's base.
  std::map<std::uint64_t, OwnMemory> own_memory;
  std::map<std::uint64_t, GraphMemory> graph_memory;
  Graphs graphs;
  Captures captures;
  /// Made when the program first needs it. It outlasts a reset, since programs destroy their handles after one.
  std::shared_ptr<LibraryHandles> libraries;
  DeviceSettings settings;
};

}  // namespace wg::engine::cpu
