#include "cuda_backend/gpu/replay/twin_modules.h"

#include <cstdint>

#include "cuda_backend/gpu/replay/kernel_runner.h"

namespace wg::engine::gpu {

TwinModule::TwinModule(const Driver& driver, const ModulePlan& plan) : module_(nullptr, driver.module_unload) {
  CUmodule module = nullptr;
  driver.check(driver.module_load(&module, plan.image.data()));
  module_.reset(module);
  driver.check(driver.module_function(&function_, module, plan.kernels.at(0).probed_symbol.c_str()));
  variables_ = locate_variables(driver, plan, function_);
}

std::shared_ptr<const TwinModule> TwinModules::load(const ModulePlan& plan) {
  if (const auto kept = kept_.find(&plan); kept != kept_.end()) return kept->second;
  auto module = std::make_shared<TwinModule>(*driver_, plan);
  std::uint64_t bytes = 0;
  for (const Allocation& variable : module->variables()) bytes += variable.bytes;
  if (bytes <= kSmallBufferBytes) kept_.emplace(&plan, module);
  return module;
}

void TwinModules::forget() {
  for (const auto& [plan, module] : kept_) module->abandon();
  kept_.clear();
}

}  // namespace wg::engine::gpu
