// The fake driver's functions for memory.
#include <cuda.h>

#include <bit>

#include "tests/driver/fake/gpu.h"

using namespace wg::test::fake;

namespace {

std::uint64_t allocate(Gpu& gpu, std::size_t bytes, Memory::Kind kind) {
  gpu.refuse_if_unsafe();
  return gpu.memory.allocate(bytes, kind);
}

/// The manual does not promise that a free waits for queued work, but the driver does.
void release(Gpu& gpu, std::uint64_t base, Memory::Kind kind) {
  gpu.refuse_if_unsafe();
  gpu.wait(gpu.all_work());
  gpu.memory.free(base, kind);
}

}  // namespace

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  WG_SERVE(Context, *address = allocate(gpu, bytes, Memory::Kind::Device));
}

CUresult cuMemFree(CUdeviceptr address) { WG_SERVE(Context, release(gpu, address, Memory::Kind::Device)); }

CUresult cuMemAllocHost(void** pointer, size_t bytes) {
  WG_SERVE(Context, *pointer = std::bit_cast<void*>(allocate(gpu, bytes, Memory::Kind::Pinned)));
}

CUresult cuMemFreeHost(void* pointer) {
  WG_SERVE(Context, release(gpu, reinterpret_cast<std::uint64_t>(pointer), Memory::Kind::Pinned));
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  WG_SERVE(Context, {
    require(shape->Height == 0 && shape->Format == CU_AD_FORMAT_SIGNED_INT32 && shape->NumChannels == 1,
            "an array that is not one row of ints, which this driver lacks", CUDA_ERROR_NOT_SUPPORTED);
    *array = std::bit_cast<CUarray>(allocate(gpu, shape->Width * sizeof(int), Memory::Kind::Device));
  });
}

CUresult cuArrayDestroy(CUarray array) {
  WG_SERVE(Context, release(gpu, reinterpret_cast<std::uint64_t>(array), Memory::Kind::Device));
}

/// A surface is the address of its array.
CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  WG_SERVE(Context, *surface = reinterpret_cast<CUsurfObject>(resource->res.array.hArray));
}

CUresult cuMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  WG_SERVE(Context, *total_bytes = gpu.memory.capacity(); *free_bytes = *total_bytes - gpu.memory.used_bytes());
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  WG_SERVE(Context, {
    const Memory::Block* block = gpu.memory.find(address);
    answer_unless(block != nullptr, CUDA_ERROR_NOT_FOUND);
    if (base != nullptr) *base = block->base;
    if (bytes != nullptr) *bytes = block->bytes;
  });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute which, CUdeviceptr address) {
  WG_SERVE(Context, {
    const Memory::Block* block = gpu.memory.find(address);
    answer_unless(block != nullptr, CUDA_ERROR_INVALID_VALUE);
    const bool is_type = which == CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    require(is_type || which == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL || which == CU_POINTER_ATTRIBUTE_IS_MANAGED,
            "an attribute which this driver lacks", CUDA_ERROR_NOT_SUPPORTED);
    const int type = block->kind == Memory::Kind::Pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    *static_cast<int*>(value) = is_type ? type : 0;
  });
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  WG_SERVE(Context, gpu.submit(stream, {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .copy = *copy}));
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  const CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .srcDevice = from,
                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .dstDevice = to,
                           .WidthInBytes = bytes,
                           .Height = 1,
                           .Depth = 1};
  WG_SERVE(Context, gpu.submit(stream, {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .copy = copy}));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  const CUDA_MEMSET_NODE_PARAMS fill{.dst = to, .value = value, .elementSize = 1, .width = bytes, .height = 1};
  WG_SERVE(Context, gpu.submit(stream, {.type = CU_GRAPH_NODE_TYPE_MEMSET, .fill = fill}));
}
