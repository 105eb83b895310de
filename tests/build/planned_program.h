// Builds a program, and asks for each of its modules as its engine would.
#pragma once

#include <memory>
#include <vector>

#include "cuda_backend/build/builder.h"
#include "cuda_backend/build/planning/module_service.h"

namespace wg::test {

struct PlannedProgram : build::BuiltProgram {
  std::vector<ModulePlan> plans;
};

inline PlannedProgram build_and_plan(const build::BuildOptions& options, const EventSink& sink,
                                     const std::stop_token& stop = {}) {
  build::ModuleService service(options, sink, {}, stop);
  PlannedProgram program{build::build_program(options, service, sink, stop)};
  for (const std::uint64_t hash : program.modules) {
    if (const std::unique_ptr<ModulePlan> plan = service.plan({.hash = hash}))
      program.plans.push_back(std::move(*plan));
  }
  return program;
}

}  // namespace wg::test
