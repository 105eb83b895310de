#include "cuda_backend/build/driver/driver.h"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <utility>

namespace wg::build {
namespace {

constexpr int kOldestCudaVersion = 13000;
constexpr std::pair kTuring = {7, 5};

template <class Function, class... Arguments>
CUresult call(void* library, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<Function*>(dlsym(library, name));
  return function == nullptr ? CUDA_ERROR_NOT_FOUND : function(arguments...);
}

CUresult identify_first_gpu(void* library, GpuIdentity& gpu) {
  CUdevice device = 0;
  std::array<char, 256> name = {};
  const auto attribute = [&](int& value, CUdevice_attribute which) {
    return call<decltype(cuDeviceGetAttribute)>(library, "cuDeviceGetAttribute", &value, which, device);
  };
  CUresult result = call<decltype(cuInit)>(library, "cuInit", 0U);
  if (result == CUDA_SUCCESS) result = call<decltype(cuDeviceGet)>(library, "cuDeviceGet", &device, 0);
  if (result == CUDA_SUCCESS) {
    result = call<decltype(cuDeviceGetName)>(library, "cuDeviceGetName", name.data(), int{name.size()} - 1, device);
  }
  if (result == CUDA_SUCCESS) result = attribute(gpu.compute_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  if (result == CUDA_SUCCESS) result = attribute(gpu.compute_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  gpu.name = name.data();
  const auto value_of = [&](CUdevice_attribute which) {
    int value = 0;
    return result == CUDA_SUCCESS && attribute(value, which) == CUDA_SUCCESS ? value : 0;
  };
  // An MPS server is that one program, and serves many.
  if (value_of(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_EXCLUSIVE_PROCESS &&
      value_of(CU_DEVICE_ATTRIBUTE_MPS_ENABLED) == 0) {
    gpu.exclusive_name =
        fmt::format("{}-{}-{}", value_of(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID), value_of(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                    value_of(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
  }
  return result;
}

}  // namespace

std::string GpuIdentity::arch() const { return fmt::format("sm_{}{}", compute_major, compute_minor); }

std::string cuda_version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

DriverFacts query_driver() {
  // Never closed: a started driver has threads of its own.
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return {};
  DriverFacts facts{.loaded = true};
  call<decltype(cuDriverGetVersion)>(library, "cuDriverGetVersion", &facts.cuda_version);

  GpuIdentity gpu;
  const CUresult result = identify_first_gpu(library, gpu);
  if (result == CUDA_ERROR_STUB_LIBRARY) return {};
  if (result == CUDA_SUCCESS) {
    facts.gpu = std::move(gpu);
  } else if (result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_INVALID_DEVICE) {
    const char* words = nullptr;
    call<decltype(cuGetErrorString)>(library, "cuGetErrorString", result, &words);
    facts.start_error = words != nullptr ? words : fmt::format("error {}", static_cast<int>(result));
  }
  return facts;
}

std::optional<GpuProblem> find_problem(const DriverFacts& facts) {
  if (!facts.loaded) {
    return GpuProblem{GpuProblemKind::NoDriver, "No NVIDIA driver was found.",
                      "The GPU engine needs an NVIDIA GPU with driver 580 or later (libcuda.so.1)."};
  }
  if (facts.cuda_version > 0 && facts.cuda_version < kOldestCudaVersion) {
    return GpuProblem{GpuProblemKind::OldDriver,
                      fmt::format("The NVIDIA driver is too old: it runs CUDA up to {}, and the GPU engine needs {}.",
                                  cuda_version_text(facts.cuda_version), cuda_version_text(kOldestCudaVersion)),
                      "Install driver 580 or later."};
  }
  if (!facts.start_error.empty()) {
    return GpuProblem{GpuProblemKind::DriverFailed,
                      fmt::format("The NVIDIA driver did not start: {}.", facts.start_error),
                      "Check that nvidia-smi works; after a driver update, restart the machine."};
  }
  if (!facts.gpu) {
    return GpuProblem{GpuProblemKind::NoDevice, "The NVIDIA driver sees no GPU.",
                      "Check nvidia-smi, and that CUDA_VISIBLE_DEVICES hides none."};
  }
  if (std::pair(facts.gpu->compute_major, facts.gpu->compute_minor) < kTuring) {
    return GpuProblem{
        GpuProblemKind::OldDevice,
        fmt::format("{} ({}) is too old: CUDA 13 needs Turing (sm_75) or newer.", facts.gpu->name, facts.gpu->arch()),
        "CUDA_VISIBLE_DEVICES chooses another GPU."};
  }
  return std::nullopt;
}

}  // namespace wg::build
