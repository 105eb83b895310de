#include "cuda_backend/gpu/driver/driver.h"

#include <dlfcn.h>

namespace wg::engine::gpu {
namespace {

void* find(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw std::runtime_error(std::string("the NVIDIA driver is too old: it lacks ") + name);
  return symbol;
}

}  // namespace

Driver::Driver() {
  // Never closed: the program's CUDA runtime uses it until the process ends.
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("the NVIDIA driver (libcuda.so.1) was not found");
// Passing through WG_LOAD expands cuda.h's macros, which add the version to a name.
#define WG_NAME(function) #function
#define WG_LOAD(member, function) member = reinterpret_cast<decltype(member)>(find(library, WG_NAME(function)));
  WG_DRIVER_FUNCTIONS(WG_LOAD)
}

void Driver::check(CUresult result) const {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  error_string(result, &text);
  throw DriverError(text != nullptr ? text : "CUDA error " + std::to_string(result));
}

void Driver::free_own(CUdeviceptr buffer) const {
  own_buffers.erase(buffer);
  memory_free(buffer);
}

CUdevice Driver::current_device() const {
  CUdevice device = 0;
  check(context_device(&device));
  return device;
}

int Driver::attribute(CUdevice device, CUdevice_attribute which) const {
  int value = 0;
  check(device_attribute(&value, which, device));
  return value;
}

int Driver::attribute(CUfunction function, CUfunction_attribute which) const {
  int value = 0;
  check(function_attribute(&value, which, function));
  return value;
}

}  // namespace wg::engine::gpu
