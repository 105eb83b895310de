// The fake driver's functions for its device and context.
#include <cuda.h>

#include <bit>
#include <cstdio>
#include <map>

#include "tests/driver/fake/device.h"
#include "tests/driver/fake/gpu.h"
#include "tests/driver/fake/settings.h"

using namespace wg::test::fake;

namespace {

CUcontext primary_context() { return std::bit_cast<CUcontext>(std::uintptr_t{0xc0}); }

int device_attribute(CUdevice_attribute which) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, setting(kExclusiveVariable).empty() ? 0 : CU_COMPUTEMODE_EXCLUSIVE_PROCESS},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, kSmCount},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, wg::kWarpSize},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kMaxBlockThreads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, kMaxBlockThreads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, kMaxBlockThreads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, UINT16_MAX},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, UINT16_MAX},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, kThreadsPerSm},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, kBlocksPerSm},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, kRegistersPerSm},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, kRegistersPerSm},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, kUsualSharedBytes},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kMostSharedBytes},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, kSharedBytesPerSm},
      {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, kReservedSharedBytes}};
  return values.contains(which) ? values.at(which) : 0;
}

void require_device(CUdevice device) {
  require(device == 0, "a device that does not exist", CUDA_ERROR_INVALID_DEVICE);
}

bool is_any_stream(const Stream& /*stream*/) { return true; }

}  // namespace

CUresult cuInit(unsigned flags) { WG_SERVE(Nothing, require(flags == 0, "flags for cuInit")); }

CUresult cuDriverGetVersion(int* version) {
  WG_SERVE(Nothing, *version = setting(kVersionVariable).empty() ? 13000 : std::stoi(setting(kVersionVariable)));
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY     ? "out of memory"
          : error == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access was encountered"
          : error == CUDA_ERROR_INVALID_VALUE   ? "invalid argument"
                                                : "another error";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) { WG_SERVE(Nothing, require_device(ordinal); *device = ordinal); }

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  WG_SERVE(Nothing, require_device(device); std::snprintf(name, size, "Stand-in GPU"));
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  WG_SERVE(Nothing, require_device(device); *value = device_attribute(which));
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  WG_SERVE(Nothing, require_device(device); *bytes = gpu.memory.capacity());
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  WG_SERVE(Nothing, require_device(device); *context = primary_context());
}

/// The context keeps its handle, and modules stay loaded.
CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  WG_SERVE(Nothing, {
    require_device(device);
    gpu.memory.free_all();
    gpu.streams.all().clear();
    gpu.events.all().clear();
    gpu.default_stream = {};
    gpu.orphans = nullptr;
    gpu.fault = CUDA_SUCCESS;
  });
}

CUresult cuCtxSetCurrent(CUcontext context) { WG_SERVE(Nothing, this_thread().context = context); }

CUresult cuCtxGetCurrent(CUcontext* context) { WG_SERVE(Nothing, *context = this_thread().context); }

CUresult cuCtxGetDevice(CUdevice* device) {
  WG_SERVE(Nothing, {
    require(this_thread().context != nullptr, "a call with no current context", CUDA_ERROR_INVALID_CONTEXT);
    *device = 0;
  });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  WG_SERVE(Context, answer_unless(limit == CU_LIMIT_STACK_SIZE, CUDA_ERROR_UNSUPPORTED_LIMIT);
           *value = gpu.stack_bytes);
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  WG_SERVE(Context, answer_unless(limit == CU_LIMIT_STACK_SIZE, CUDA_ERROR_UNSUPPORTED_LIMIT); gpu.stack_bytes = value);
}

CUresult cuCtxSynchronize() { WG_SERVE(Context, gpu.refuse_in_capture(is_any_stream); gpu.wait(gpu.all_work())); }

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  WG_SERVE(Context, {
    require(context == primary_context(), "a context that does not exist", CUDA_ERROR_INVALID_CONTEXT);
    gpu.refuse_in_capture(is_any_stream);
    gpu.events[event].work = gpu.all_work();
  });
}
