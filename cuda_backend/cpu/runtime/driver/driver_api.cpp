// The little of the driver API that programs with tensor maps call around those, and the ways to look it up.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "cuda_backend/cpu/runtime/driver/driver_call.h"

namespace wg::engine::cpu {
namespace {

struct DriverResult {
  CUresult code;
  const char* name;
};

#define WG_RESULT(code) \
  DriverResult { code, #code }
/// Those that the engine can give, and that programs give themselves.
constexpr std::array kDriverResults{WG_RESULT(CUDA_SUCCESS),
                                    WG_RESULT(CUDA_ERROR_INVALID_VALUE),
                                    WG_RESULT(CUDA_ERROR_OUT_OF_MEMORY),
                                    WG_RESULT(CUDA_ERROR_NOT_INITIALIZED),
                                    WG_RESULT(CUDA_ERROR_DEINITIALIZED),
                                    WG_RESULT(CUDA_ERROR_NO_DEVICE),
                                    WG_RESULT(CUDA_ERROR_INVALID_DEVICE),
                                    WG_RESULT(CUDA_ERROR_INVALID_CONTEXT),
                                    WG_RESULT(CUDA_ERROR_INVALID_HANDLE),
                                    WG_RESULT(CUDA_ERROR_NOT_FOUND),
                                    WG_RESULT(CUDA_ERROR_ILLEGAL_ADDRESS),
                                    WG_RESULT(CUDA_ERROR_ASSERT),
                                    WG_RESULT(CUDA_ERROR_MISALIGNED_ADDRESS),
                                    WG_RESULT(CUDA_ERROR_LAUNCH_FAILED),
                                    WG_RESULT(CUDA_ERROR_NOT_SUPPORTED),
                                    WG_RESULT(CUDA_ERROR_UNKNOWN)};

CUresult tell_of_result(CUresult code, const char** text, bool wants_name) {
  if (text == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const auto found = std::ranges::find(kDriverResults, code, &DriverResult::code);
  *text = nullptr;
  if (found == kDriverResults.end()) return CUDA_ERROR_INVALID_VALUE;
  *text = wants_name ? found->name : cudaGetErrorString(static_cast<cudaError_t>(code));
  return CUDA_SUCCESS;
}

/// A program may look up more functions than it calls, so it gets this for each that the engine lacks.
CUresult lacking_driver_function() {
  return serve_driver([](Runtime& runtime) {
    refuse("The program", fmt::format("the driver's {}", fmt::join(runtime.registry().lacking_functions, " or ")));
  });
}

struct EntryPoint {
  std::string_view name;
  void* function;
  unsigned since_version;
};

#define WG_ENTRY(name, version) \
  EntryPoint { #name, reinterpret_cast<void*>(&(name)), version }

CUdriverProcAddressQueryResult look_up(Runtime& runtime, const char* name, unsigned version, void** function) {
  const std::array entries{WG_ENTRY(cuInit, 2000),
                           WG_ENTRY(cuDriverGetVersion, 2020),
                           WG_ENTRY(cuGetErrorName, 6000),
                           WG_ENTRY(cuGetErrorString, 6000),
                           WG_ENTRY(cuDeviceGet, 2000),
                           WG_ENTRY(cuDeviceGetCount, 2000),
                           WG_ENTRY(cuDeviceGetName, 2000),
                           WG_ENTRY(cuDeviceGetAttribute, 2000),
                           WG_ENTRY(cuGetProcAddress, 12000),
                           WG_ENTRY(cuTensorMapEncodeTiled, 12000),
                           WG_ENTRY(cuTensorMapReplaceAddress, 12000)};
  require(name != nullptr && version <= CUDA_VERSION);
  required(function) = nullptr;
  if (const auto found = std::ranges::find(entries, name, &EntryPoint::name); found != entries.end()) {
    if (version < found->since_version) return CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
    *function = found->function;
  } else if (std::string_view(name).starts_with("cu") && std::isupper(static_cast<unsigned char>(name[2])) != 0) {
    runtime.registry().lacking_functions.emplace(name);
    *function = reinterpret_cast<void*>(&lacking_driver_function);
  }
  return *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
}

cudaError_t find_entry_point(const char* name, void** function, unsigned version,
                             cudaDriverEntryPointQueryResult* outcome, FunctionName caller = {}) {
  const auto find = [&](Runtime& runtime) {
    const CUdriverProcAddressQueryResult found = look_up(runtime, name, version, function);
    if (outcome != nullptr) *outcome = static_cast<cudaDriverEntryPointQueryResult>(found);
  };
  return serve(Needs::Device, find, caller);
}

}  // namespace

// The driver numbers its results as the runtime does.
const Library kDriver{[](cudaError_t error) -> int { return error; },
                      [](int status) -> std::string { return cudaGetErrorString(static_cast<cudaError_t>(status)); }};

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

CUresult cuInit(unsigned flags) {
  return serve_driver([&](Runtime&) { require_flags(flags, 0); });
}

CUresult cuDriverGetVersion(int* version) {
  return serve_driver([&](Runtime&) { required(version) = CUDA_VERSION; });
}

CUresult cuGetErrorName(CUresult code, const char** name) { return tell_of_result(code, name, true); }
CUresult cuGetErrorString(CUresult code, const char** words) { return tell_of_result(code, words, false); }

CUresult cuDeviceGetCount(int* count) {
  return serve_driver([&](Runtime&) { required(count) = 1; });
}

CUresult cuDeviceGet(CUdevice* device, int number) {
  return serve_driver([&](Runtime&) {
    require_device(number);
    required(device) = 0;
  });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return serve_driver([&](Runtime& runtime) {
    require_device(device);
    require(name != nullptr && size > 0);
    std::snprintf(name, size, "%s", runtime.profile().name.c_str());
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return serve_driver([&](Runtime& runtime) {
    require_device(device);
    require(attribute > 0 && attribute < CU_DEVICE_ATTRIBUTE_MAX);
    required(value) = runtime.profile().attribute(attribute);
  });
}

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* outcome) {
  return serve_driver([&](Runtime& runtime) {
    const CUdriverProcAddressQueryResult found = look_up(runtime, name, version, function);
    if (outcome != nullptr) *outcome = found;
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* outcome) {
  return find_entry_point(name, function, CUDART_VERSION, outcome);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* outcome) {
  return find_entry_point(name, function, version, outcome);
}

WG_PER_THREAD(cudaGetDriverEntryPoint, _ptsz);
WG_PER_THREAD(cudaGetDriverEntryPointByVersion, _ptsz);

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
