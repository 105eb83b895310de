// Makes one module's plan: disassembles, instruments and assembles, as far as the cache does not have it.
#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "cuda_backend/build/planning/module_cache.h"
#include "cuda_backend/build/planning/module_job.h"
#include "cuda_backend/build/planning/module_tools.h"

namespace wg::build {

/// Any number of threads may call at once. Calls throw Cancelled once a stop is requested, and another exception, which
/// says why, for a module that cannot be planned.
class ModulePlanner {
 public:
  ModulePlanner(const std::filesystem::path& cache_folder, std::stop_token stop)
      : stop_(std::move(stop)), cache_(cache_folder) {}

  /// Returns at once. plan() will use the result.
  void start_disassembly(const UnitCode& unit, const Toolchain& toolchain);

  /// Blocks. The kernels' ids count from 0, and the plan lacks its hash.
  [[nodiscard]] PlannedModule plan(const ModuleJob& job);

  /// Blocks. A module whose one kernel is the twin of the one with that symbol. The message of an exception is a
  /// clause.
  [[nodiscard]] ModulePlan plan_twin(const ModuleJob& job, const std::string& symbol);

  /// Waits for no disassembly, so its sites and listings are not the machine's, and it has no clones.
  [[nodiscard]] ModulePlan draft(const ModuleJob& job);

 private:
  using Disassembly = std::shared_future<std::string>;

  [[nodiscard]] Disassembly disassembly_of(const UnitCode& unit, const Toolchain& toolchain);
  /// With no disassembly.
  [[nodiscard]] instrument::ModuleInput input_of(const ModuleJob& job);
  [[nodiscard]] PlannedModule make_plan(const ModuleJob& job);
  [[nodiscard]] std::string image_of(const ModuleJob& job, const instrument::InstrumentedModule& module,
                                     const std::string& usage, const std::stop_token& stop);

  std::stop_token stop_;
  ModuleCache cache_;
  ModuleTools tools_;
  std::mutex mutex_;
  /// By the name of their key. Last, since their threads use the rest.
  std::map<std::string, Disassembly> disassemblies_;
};

}  // namespace wg::build
