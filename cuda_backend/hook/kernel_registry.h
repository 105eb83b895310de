// Follows the program's registration of its device code, and swaps in the instrumented images.
#pragma once

#include <list>
#include <map>
#include <string>

#include "cuda_backend/engine/link/run_link.h"
#include "cuda_backend/gpu/engine.h"

namespace wg::engine::hook {

class KernelRegistry {
 public:
  explicit KernelRegistry(RunLink& link) : link_(&link) {}

  struct Image {
    void* wrapper = nullptr;             ///< What to give the runtime.
    const ModulePlan* module = nullptr;  ///< Null if that is the program's own wrapper.
  };

  /// `wrapper` is the argument of __cudaRegisterFatBinary.
  [[nodiscard]] Image image_for(void* wrapper);
  void add_module(void* handle, const ModulePlan* module) { modules_[handle] = module; }
  void add_kernel(void* module_handle, const void* host_function, const char* symbol);
  /// Launches may name a kernel by a cudaKernel_t.
  void add_alias(const void* handle, const void* host_function) { aliases_[handle] = host_function; }

  void add_variable(const void* host_variable, const char* symbol) { variable_symbols_[host_variable] = symbol; }
  /// As the source has it. Empty if the variable was not registered.
  [[nodiscard]] std::string variable_name(const void* host_variable) const;

  struct Entry {
    const void* host_function = nullptr;  ///< Null if the kernel was not registered.
    gpu::KnownKernel kernel;
  };

  [[nodiscard]] Entry find(const void* function) const;
  [[nodiscard]] std::vector<Entry> named(std::string_view symbol) const;

 private:
  RunLink* link_;
  /// The runtime keeps their addresses.
  std::list<FatBinaryWrapper> replacements_;
  std::map<void*, const ModulePlan*> modules_;
  std::map<const void*, gpu::KnownKernel> kernels_;
  std::map<const void*, const void*> aliases_;
  std::map<const void*, std::string> variable_symbols_;
};

}  // namespace wg::engine::hook
