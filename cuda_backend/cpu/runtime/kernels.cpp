#include "cuda_backend/cpu/runtime/kernels.h"

#include <algorithm>
#include <array>

#include "cuda_backend/plan/symbols.h"

namespace wg::engine::cpu {
namespace {

int carveout_in_effect(const RegisteredKernel& kernel, const DeviceSettings& device) {
  if (kernel.carveout_percent != cudaSharedmemCarveoutDefault) return kernel.carveout_percent;
  // In the order of cudaFuncCache: none, shared, L1, equal.
  constexpr std::array kPercent = {-1, 100, 0, 50};
  return kPercent.at(kernel.cache_preference != cudaFuncCachePreferNone ? kernel.cache_preference
                                                                        : device.cache_preference);
}

void prepare(Runtime& runtime, RegisteredKernel& kernel) {
  RegisteredModule& module = *kernel.module;
  if (module.plan != nullptr) {
    const auto plan = std::ranges::find(module.plan->kernels, kernel.symbol, &KernelPlan::symbol);
    if (plan != module.plan->kernels.end()) kernel.plan = &*plan;
  }
  if (kernel.plan == nullptr) refuse_precompiled("The kernel " + signature_of(kernel.symbol).name);
  if (module.facts.empty()) module.facts = read_kernel_facts(*module.plan);
  kernel.facts = &module.facts.at(kernel.symbol);
  kernel.cluster = kernel.facts->cluster;

  const GpuProfile& gpu = runtime.profile();
  kernel.max_dynamic_shared_bytes = std::max(0, gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK) -
                                                    static_cast<int>(kernel.plan->static_shared_bytes));
  kernel.max_threads = most_threads_with(runtime.device(), kernel.plan->registers);
  if (const std::uint64_t bound = kernel.facts->bound_threads; bound != 0) {
    kernel.max_threads = static_cast<int>(std::min<std::uint64_t>(kernel.max_threads, bound));
  }
}

}  // namespace

RegisteredKernel& find_kernel(Runtime& runtime, const void* function) {
  require(function != nullptr, cudaErrorInvalidDeviceFunction);
  const auto found = runtime.registry().kernels.find(function);
  require(found != runtime.registry().kernels.end(), cudaErrorInvalidResourceHandle);
  if (found->second.plan == nullptr) prepare(runtime, found->second);
  return found->second;
}

RegisteredKernel& kernel_named(Runtime& runtime, RegisteredModule& module, const std::string& symbol) {
  for (auto& [function, kernel] : runtime.registry().kernels) {
    if (kernel.module == &module && kernel.symbol == symbol) return find_kernel(runtime, function);
  }
  // The plan's own name stands in for a host function.
  runtime.registry().kernels[&symbol] = {&module, symbol};
  return find_kernel(runtime, &symbol);
}

cudaError_t fault_of(LaunchResult result) {
  switch (result) {
    case LaunchResult::InvalidValue:
      throw CallFailure(cudaErrorInvalidValue);
    case LaunchResult::LaunchOutOfResources:
      throw CallFailure(cudaErrorLaunchOutOfResources);
    case LaunchResult::CooperativeLaunchTooLarge:
      throw CallFailure(cudaErrorCooperativeLaunchTooLarge);
    case LaunchResult::IllegalAddress:
      return cudaErrorIllegalAddress;
    case LaunchResult::MisalignedAddress:
      return cudaErrorMisalignedAddress;
    case LaunchResult::Assert:
      return cudaErrorAssert;
    case LaunchResult::LaunchFailure:
      return cudaErrorLaunchFailure;
    case LaunchResult::Done:
      break;
  }
  return cudaSuccess;
}

KernelAttributes attributes_of(Runtime& runtime, const RegisteredKernel& kernel, std::optional<int> carveout_percent) {
  return [&kernel, carveout = carveout_percent.value_or(carveout_in_effect(kernel, runtime.context().settings)),
          architecture = runtime.profile().architecture()](CUfunction_attribute which) {
    switch (which) {
      case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return kernel.max_threads;
      case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        return static_cast<int>(kernel.plan->static_shared_bytes);
      case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
        return static_cast<int>(kernel.facts->constant_bytes);
      case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        return static_cast<int>(kernel.plan->local_bytes);
      case CU_FUNC_ATTRIBUTE_NUM_REGS:
        return static_cast<int>(kernel.plan->registers);
      case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
        return architecture;
      case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return kernel.max_dynamic_shared_bytes;
      case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
        return carveout;
      case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
        return kernel.allows_large_clusters ? 1 : 0;
      default:
        return 0;
    }
  };
}

}  // namespace wg::engine::cpu
