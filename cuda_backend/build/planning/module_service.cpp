#include "cuda_backend/build/planning/module_service.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/system/encodings.h"
#include "cuda_backend/build/planning/module_planner.h"
#include "cuda_backend/build/source_files.h"

namespace wg::build {

ModuleService::ModuleService(const BuildOptions& options, const EventSink& events, FactSink facts,
                             const std::stop_token& stop)
    : target_(options.target),
      events_(events),
      sources_(events, std::move(facts)),
      on_stop_(stop, [this] { ending_.request_stop(); }),
      planner_(std::make_unique<ModulePlanner>(options.cache_folder, ending_.get_token())) {}

ModuleService::~ModuleService() { ending_.request_stop(); }

void ModuleService::add(ModuleCode code, Toolchain toolchain, std::future<std::vector<DebugCode>> coming) {
  ModuleJob job{.code = std::move(code), .toolchain = std::move(toolchain), .target = target_};
  // The CPU engine needs such a module for its variables.
  if (target_ == Target::Gpu && !job.has_kernels()) return;
  FileIndices by_path;
  for (ModuleFile& file : std::exchange(job.code.files, {})) {
    auto [index, name] = sources_.add(file);
    job.files.resize(std::max<std::size_t>(job.files.size(), index + 1));
    job.files[index] = {.name = std::move(name), .text = std::move(file.text)};
    for (const std::string& spelled : file.spellings) job.file_indices[spelled] = index;
    by_path[file.path] = index;
  }
  job.debug = std::async(std::launch::deferred,
                         [known = std::exchange(job.code.debug, {}), later = std::move(coming), by_path]() mutable {
                           return read_module_debug(later.valid() ? later.get() : std::move(known), by_path);
                         });
  const std::uint64_t hash = job.code.hash;
  const std::scoped_lock lock(mutex_);
  modules_.try_emplace(hash, Module{.job = std::move(job)});
}

PlannedModule ModuleService::plan_or_warning(const ModuleJob& job) const try {
  return planner_->plan(job);
} catch (const Cancelled&) {
  throw;
} catch (const std::exception& error) {
  const std::string cause = displayable_text(without_folders(error.what()));
  if (target_ == Target::Cpu)
    throw BuildError(fmt::format("The CPU engine cannot read the device code of {}: {}.", job.code.name, cause));
  // A failure costs the module its probes, never the user the run.
  PlannedModule untouched;
  untouched.warnings.push_back(
      {.severity = Severity::Warning,
       .file_name = job.code.name,
       .message = "its kernels run untouched, because Warpglass could not instrument them: " + cause});
  return untouched;
}

ModuleService::Module* ModuleService::started(std::uint64_t hash) {
  const std::scoped_lock lock(mutex_);
  const auto found = modules_.find(hash);
  if (found == modules_.end()) return nullptr;
  Module& module = found->second;
  if (!module.planned.valid())
    module.planned = std::async(std::launch::async, [this, &module] { return plan_or_warning(module.job); });
  return &module;
}

ModuleService::Module* ModuleService::finished(std::uint64_t hash) {
  Module* module = started(hash);
  if (module == nullptr) return nullptr;
  const std::shared_future<PlannedModule> result = module->planned;
  const PlannedModule& planned = result.get();

  std::unique_lock lock(mutex_);
  const bool is_first_request = !module->first_kernel_id;
  if (is_first_request) {
    module->first_kernel_id = kernel_count_;
    if (planned.plan) kernel_count_ += static_cast<std::uint32_t>(planned.plan->kernels.size());
  }
  lock.unlock();
  sources_.send_additions();
  if (is_first_request) {
    for (const Diagnostic& warning : planned.warnings) events_(warning);
  }
  return module;
}

ModulePlan ModuleService::twin_or_reason(const ModuleJob& job, const KernelPlan& kernel) const {
  std::string missing = kernel.untouched_reason.empty() ? job.debug.get().missing : kernel.untouched_reason;
  try {
    if (missing.empty()) {
      ModulePlan plan = planner_->plan_twin(job, kernel.symbol);
      plan.kernels.front().kernel->id = kernel.kernel->id;
      missing = plan.kernels.front().untouched_reason;
      if (missing.empty()) return plan;
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    missing = fmt::format("Warpglass cannot follow the variables of {}: {}.", kernel.kernel->name,
                          displayable_text(without_folders(error.what())));
  }
  ModulePlan none;
  none.kernels.emplace_back(kernel).twin = std::make_unique<Twin>(Twin{.missing = std::move(missing)});
  return none;
}

std::unique_ptr<ModulePlan> ModuleService::twin_of(Module& module, const ModuleRequest& request) {
  const std::vector<KernelPlan>& kernels = module.planned.get().plan->kernels;
  const auto kernel = std::ranges::find(kernels, request.twin_of, &KernelPlan::symbol);
  if (kernel == kernels.end()) return nullptr;
  std::unique_lock lock(mutex_);
  std::shared_future<ModulePlan>& known = module.twins[request.twin_of];
  if (!known.valid())
    known = std::async(std::launch::async, [this, &module, kernel] { return twin_or_reason(module.job, *kernel); });
  const std::shared_future<ModulePlan> twin = known;
  lock.unlock();
  if (!request.waits && twin.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return nullptr;
  return std::make_unique<ModulePlan>(twin.get());
}

std::unique_ptr<ModulePlan> ModuleService::plan(const ModuleRequest& request) {
  Module* module = finished(request.hash);
  if (module == nullptr) return nullptr;
  const PlannedModule& planned = module->planned.get();
  if (!planned.plan) return nullptr;
  auto plan = request.twin_of.empty() ? std::make_unique<ModulePlan>(*planned.plan) : twin_of(*module, request);
  if (!plan) return nullptr;
  plan->original_hash = request.hash;
  for (KernelPlan& kernel : plan->kernels) {
    kernel.kernel->id += *module->first_kernel_id;
    if (kernel.twin) kernel.twin->kernel = kernel.kernel->id;
  }
  return plan;
}

void ModuleService::start_planning(std::uint64_t hash) { started(hash); }

void ModuleService::start_disassembly(const UnitCode& unit, const Toolchain& toolchain) {
  planner_->start_disassembly(unit, toolchain);
}

std::optional<ModulePlan> ModuleService::draft(std::uint64_t hash) try {
  std::unique_lock lock(mutex_);
  const ModuleJob& job = modules_.at(hash).job;
  lock.unlock();
  return planner_->draft(job);
} catch (const Cancelled&) {
  throw;
} catch (const std::exception&) {
  return std::nullopt;  // plan() fails in the same way, and says why.
}

}  // namespace wg::build
