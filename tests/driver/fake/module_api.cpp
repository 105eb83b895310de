// The fake driver's functions for modules, functions and launches. A CUkernel is the handle of its function.
#include <cuda.h>

#include <span>
#include <utility>

#include "tests/driver/fake/device.h"
#include "tests/driver/fake/image.h"
#include "tests/driver/fake/operations.h"

using namespace wg::test::fake;

namespace {

void set_attribute(Function& function, CUfunction_attribute which, int value) {
  const bool is_size = which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  require(is_size || which > CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, "an attribute that cannot be set");
  answer_unless(!is_size || value <= kMostSharedBytes, CUDA_ERROR_INVALID_VALUE);
  function.attributes[which] = value;
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) { WG_SERVE(Context, *module = load_image(gpu, image)); }

CUresult cuModuleUnload(CUmodule module) {
  WG_SERVE(Context, {
    for (const auto& [symbol, function] : gpu.modules.take(module).functions) gpu.functions.take(function);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* symbol) {
  WG_SERVE(Context, {
    answer_unless(gpu.modules[module].functions.contains(symbol), CUDA_ERROR_NOT_FOUND);
    *function = gpu.modules[module].functions.at(symbol);
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* symbol) {
  WG_SERVE(Context, {
    answer_unless(gpu.modules[module].variables.contains(symbol), CUDA_ERROR_NOT_FOUND);
    const Variable& variable = gpu.modules[module].variables.at(symbol);
    if (address != nullptr) *address = variable.address;
    if (bytes != nullptr) *bytes = variable.bytes;
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  WG_SERVE(Context, *module = gpu.functions[function].module);
}

CUresult cuFuncGetName(const char** symbol, CUfunction function) {
  WG_SERVE(Context, *symbol = gpu.functions[function].symbol.c_str());
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction function) {
  WG_SERVE(Context, *value = gpu.functions[function].attributes[which]);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
  WG_SERVE(Context, set_attribute(gpu.functions[function], which, value));
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  WG_SERVE(Context, *function = reinterpret_cast<CUfunction>(kernel); static_cast<void>(gpu.functions[*function]));
}

CUresult cuKernelSetAttribute(CUfunction_attribute which, int value, CUkernel kernel, CUdevice /*device*/) {
  WG_SERVE(Context, set_attribute(gpu.functions[reinterpret_cast<CUfunction>(kernel)], which, value));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  WG_SERVE(Context, {
    require(threads > 0, "the occupancy of an empty block");
    *blocks = resident_blocks(gpu.functions[function], threads, shared_bytes);
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                        void** /*packed*/) {
  const CUDA_KERNEL_NODE_PARAMS kernel{function, grid_x,  grid_y,       grid_z,   block_x,
                                       block_y,  block_z, shared_bytes, arguments};
  WG_SERVE(Context, gpu.submit(stream, kernel_operation(gpu, kernel)));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** /*packed*/) {
  WG_SERVE(Context, {
    Operation operation =
        kernel_operation(gpu, {function, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
                               config->blockDimY, config->blockDimZ, config->sharedMemBytes, arguments});
    for (const CUlaunchAttribute& attribute : std::span(config->attrs, config->numAttrs))
      operation.kernel.attributes[attribute.id] = attribute.value;
    gpu.submit(config->hStream, std::move(operation));
  });
}
