// A launch policy between a scripted executor and a scripted viewer.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "cuda_backend/engine/launch/launch_policy.h"
#include "tests/policy/scripted_executor.h"

namespace wg::test {

inline KernelPlan kernel_named(const char* name, std::uint32_t id) {
  KernelPlan plan;
  plan.kernel = std::make_unique<Kernel>();
  plan.kernel->id = id;
  plan.kernel->name = name;
  plan.kernel->sites.push_back({.kind = SiteKind::Trap, .file = 0, .line = 5});
  plan.origins.emplace_back();
  return plan;
}

inline TryShape trial_with(std::uint32_t threads, std::uint32_t number = kFirstTrial) {
  return {.launch = 1, .trial = number, .grid = {4, 1, 1}, .block = {threads, 1, 1}};
}

class Policy : public testing::Test {
 protected:
  engine::LaunchPolicy& policy() { return policy_ ? *policy_ : policy_.emplace(viewer, host, settings, traits); }

  /// The log starts anew.
  void launch(const KernelPlan* of, std::string_view symbol = {}) {
    const engine::ApiCall call(&host, engine::kBracketLaunch);
    const engine::CallOrigin origin = host.submit_launch({});
    log.clear();
    ScriptedExecutor executor(script, scale, log);
    policy().launch({.symbol = symbol, .plan = of, .shape = shape, .origin = origin}, executor);
  }
  void launch() { launch(&scale); }

  template <class Body, class Value>
  [[nodiscard]] std::vector<Value> each(Value Body::* field) const {
    std::vector<Value> values;
    for (const Body& body : viewer.all<Body>()) values.push_back(body.*field);
    return values;
  }

  /// The log from the first `entry` on.
  [[nodiscard]] Log from(const char* entry) const { return {std::ranges::find(log, entry), log.end()}; }

  KernelPlan scale = kernel_named("scale", 7);
  KernelPlan blur = kernel_named("blur", 2);
  engine::LaunchShape shape{{100, 1, 1}, {32, 1, 1}};
  Configure settings;
  engine::EngineTraits traits;
  Script script;
  Log log;
  ScriptedViewer viewer{log};
  engine::HostWatch host{viewer, settings, std::nullopt};

 private:
  std::optional<engine::LaunchPolicy> policy_;
};

}  // namespace wg::test
