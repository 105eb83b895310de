// Plans the modules of one run for the engine that asks. Whoever learns of a module tells it, at any time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "cuda_backend/build/planning/module_job.h"
#include "cuda_backend/build/planning/run_sources.h"

namespace wg::build {

class ModulePlanner;

/// Any thread may use it. Its work ends when a stop is requested, or when it goes.
class ModuleService {
 public:
  /// Takes `target` and `cache_folder` from the options. `events` gets Sources and Diagnostics.
  ModuleService(const BuildOptions& options, const EventSink& events, FactSink facts, const std::stop_token& stop);
  ModuleService(const ModuleService&) = delete;
  ModuleService& operator=(const ModuleService&) = delete;
  ~ModuleService();

  [[nodiscard]] RunSources& sources() { return sources_; }

  /// Makes a module known by its hash, and gives its files their indices. No tool runs until it is needed.
  /// `coming`, if there is one, gives what `code.debug` lacks as yet.
  void add(ModuleCode code, Toolchain toolchain, std::future<std::vector<DebugCode>> coming = {});

  /// Blocks until the module is planned. The first call for it gives its kernels their ids, and sends its new source
  /// files and its warnings. Null for a module that is not known, or that a GPU is to run as it is. Throws BuildError
  /// for one that the CPU engine cannot run, and Cancelled. A twin is made when it is first asked for.
  [[nodiscard]] std::unique_ptr<ModulePlan> plan(const ModuleRequest& request);

  /// These start work in the background that plan() will need: for a module that was added, and for a unit of one that
  /// will be.
  void start_planning(std::uint64_t hash);
  void start_disassembly(const UnitCode& unit, const Toolchain& toolchain);
  /// As plan(), for one who wants only its messages and failure.
  void finish_planning(std::uint64_t hash) { finished(hash); }

  /// What can be told of an added module without its disassembly. Its sites have their final numbers, but not
  /// the machine's widths, so it must reach no engine and no viewer. Empty if the module cannot be read. Throws
  /// Cancelled.
  [[nodiscard]] std::optional<ModulePlan> draft(std::uint64_t hash);

 private:
  struct Module {
    ModuleJob job;
    std::shared_future<PlannedModule> planned;
    /// Set when it is first asked for.
    std::optional<std::uint32_t> first_kernel_id;
    /// By the symbol of their kernel. Last, since their threads use the rest.
    std::map<std::string, std::shared_future<ModulePlan>> twins;
  };

  /// Null if the module is not known.
  Module* started(std::uint64_t hash);
  Module* finished(std::uint64_t hash);
  [[nodiscard]] PlannedModule plan_or_warning(const ModuleJob& job) const;
  /// Null while it is being made, unless the request waits.
  [[nodiscard]] std::unique_ptr<ModulePlan> twin_of(Module& module, const ModuleRequest& request);
  [[nodiscard]] ModulePlan twin_or_reason(const ModuleJob& job, const KernelPlan& kernel) const;

  Target target_;
  EventSink events_;
  RunSources sources_;
  std::stop_source ending_;
  std::stop_callback<std::function<void()>> on_stop_;
  std::unique_ptr<ModulePlanner> planner_;
  std::mutex mutex_;
  std::uint32_t kernel_count_ = 0;
  /// By hash. Last, since their threads use the rest.
  std::map<std::uint64_t, Module> modules_;
};

}  // namespace wg::build
