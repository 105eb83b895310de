#include "cuda_backend/engine/steps/twins.h"

#include <fmt/format.h>

#include <chrono>
#include <stdexcept>
#include <thread>
#include <utility>

namespace wg::engine {
namespace {

constexpr int kLooksBetweenRequests = 8;
constexpr std::chrono::milliseconds kTimeBetweenLooks{4};

}  // namespace

std::unique_ptr<ModulePlan> Twins::fetch(const KernelPlan& kernel, Patience patience, const Client& client) const {
  if (!source_) throw std::runtime_error("this run builds none");
  std::unique_ptr<ModulePlan> module = source_(kernel, patience == Patience::Endless);
  for (int looks = 1; !module && patience == Patience::UntilCommand && !client.has_command(); ++looks) {
    std::this_thread::sleep_for(kTimeBetweenLooks);
    if (looks % kLooksBetweenRequests == 0) module = source_(kernel, false);
  }
  if (module ? module->kernels.size() != 1 || !module->kernels.front().twin : patience == Patience::Endless)
    throw std::runtime_error("its code is not at hand");
  return module;
}

const ModulePlan* Twins::find(const KernelPlan& kernel, Patience patience, Client& client) {
  if (const auto found = known_.find(&kernel); found != known_.end()) return found->second.get();
  std::unique_ptr<ModulePlan> module;
  Twin twin;
  try {
    module = fetch(kernel, patience, client);
    if (!module) return nullptr;
    twin = *module->kernels.front().twin;
  } catch (const std::runtime_error& error) {
    twin.missing = fmt::format("The kernel has no debug twin: {}.", error.what());
  }
  if (twin.missing.empty()) {
    twin.sites = module->kernels.front().kernel->sites;
  } else {
    module.reset();
  }
  twin.kernel = kernel.kernel->id;
  client.send(std::move(twin));
  return (known_[&kernel] = std::move(module)).get();
}

}  // namespace wg::engine
