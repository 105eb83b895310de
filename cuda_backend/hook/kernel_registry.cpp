#include "cuda_backend/hook/kernel_registry.h"

#include <algorithm>

#include "cuda_backend/plan/symbols.h"

namespace wg::engine::hook {

KernelRegistry::Image KernelRegistry::image_for(void* wrapper) {
  const auto& original = *static_cast<const FatBinaryWrapper*>(wrapper);
  const ModulePlan* module = link_->settings().only_times ? nullptr : link_->module_of(original);
  if (module == nullptr) return {wrapper};

  // Version 1 has no list of relocatable images, from which the driver could link the original code anew.
  return {&replacements_.emplace_back(FatBinaryWrapper{original.magic, 1, module->image.data(), nullptr}), module};
}

void KernelRegistry::add_kernel(void* module_handle, const void* host_function, const char* symbol) {
  gpu::KnownKernel kernel{.symbol = symbol};
  if (const ModulePlan* module = modules_[module_handle]) {
    const auto plan = std::ranges::find(module->kernels, kernel.symbol, &KernelPlan::symbol);
    if (plan != module->kernels.end()) kernel = {symbol, module, &*plan};
  }
  kernels_.try_emplace(host_function, std::move(kernel));
}

std::string KernelRegistry::variable_name(const void* host_variable) const {
  const auto found = variable_symbols_.find(host_variable);
  return found == variable_symbols_.end() ? "" : variable_name_of(found->second);
}

KernelRegistry::Entry KernelRegistry::find(const void* function) const {
  if (const auto alias = aliases_.find(function); alias != aliases_.end()) function = alias->second;
  const auto found = kernels_.find(function);
  if (found == kernels_.end()) return {.kernel = {.symbol = "kernel loaded at run time"}};
  return {function, found->second};
}

std::vector<KernelRegistry::Entry> KernelRegistry::named(std::string_view symbol) const {
  std::vector<Entry> entries;
  for (const auto& [host_function, kernel] : kernels_) {
    if (kernel.symbol == symbol) entries.push_back({host_function, kernel});
  }
  return entries;
}

}  // namespace wg::engine::hook
