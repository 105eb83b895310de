// The runtime's functions through which a program's kernels and variables are registered as it starts.
#include "cuda_backend/cpu/runtime/serve.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine::cpu {
namespace {

RegisteredModule& module_of(void** handle) { return *reinterpret_cast<RegisteredModule*>(handle); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, clang-diagnostic-reserved-identifier)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  RegisteredModule* module = nullptr;
  serve(Needs::Nothing,
        [&](Runtime& runtime) { module = &runtime.add_module(*static_cast<FatBinaryWrapper*>(wrapper)); });
  return reinterpret_cast<void**>(module);
}

/// A module is loaded when it is first used, and lasts as long as the process.
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}

void __cudaRegisterFunction(void** handle, const char* function, char* /*device_function*/, const char* symbol,
                            int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/, dim3* /*block_size*/,
                            dim3* /*grid_size*/, int* /*warp_size*/) {
  serve(Needs::Nothing, [&](Runtime& runtime) {
    // Several modules may each hold an instance of one template. One that we compiled can be run.
    RegisteredKernel& kernel = runtime.registry().kernels[function];
    if (kernel.module == nullptr || kernel.module->plan == nullptr) kernel = {&module_of(handle), symbol};
  });
}

void __cudaRegisterVar(void** handle, char* variable, char* /*device_address*/, const char* symbol, int /*is_extern*/,
                       size_t /*bytes*/, int /*is_constant*/, int /*is_global*/) {
  serve(Needs::Nothing, [&](Runtime& runtime) {
    runtime.registry().variables.try_emplace(variable, RegisteredVariable{&module_of(handle), symbol});
  });
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*device_address*/, const char* symbol,
                              int /*is_extern*/, size_t /*bytes*/, int /*is_constant*/, int /*is_global*/) {
  serve(Needs::Nothing, [&](Runtime&) { module_of(handle).managed.push_back({pointer, symbol}); });
}

/// Comes before the host's first use of one of the module's managed variables.
char __cudaInitModule(void** handle) {
  const cudaError_t result = serve(Needs::Device, [&](Runtime& runtime) {
    const RegisteredModule& module = module_of(handle);
    for (const auto& [pointer, symbol] : module.managed) {
      const RegisteredVariable variable{&module, symbol};
      const Region place = runtime.variable(variable);
      *pointer = pointer_to(place.base);
      runtime.host().add_variable(variable_name_of(symbol), place.base, place.bytes);
      runtime.registry().variables.try_emplace(*pointer, variable);
    }
  });
  return result == cudaSuccess ? 1 : 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, clang-diagnostic-reserved-identifier)

}  // namespace wg::engine::cpu
