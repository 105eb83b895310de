// What the toolkit does for planning: it reads a module's machine code, and assembles its clones.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <semaphore>
#include <stop_token>
#include <string>

#include "core/system/temp_folder.h"
#include "cuda_backend/build/planning/module_job.h"
#include "cuda_backend/build/toolkit/tool_runner.h"
#include "cuda_backend/instrument/instrument.h"

namespace wg::build {

/// Any number of threads may call at once, and wait for a free core. Calls throw Cancelled once their stop is
/// requested, and std::runtime_error with the words of a tool that fails.
class ModuleTools {
 public:
  ModuleTools();

  [[nodiscard]] std::string disassemble(const UnitCode& unit, const Toolchain& toolchain, const std::stop_token& stop);
  /// For instrument::ModuleInput.
  [[nodiscard]] std::string resource_usage(const ModuleJob& job, const std::stop_token& stop);
  /// Returns a fat binary. `usage` is what resource_usage() gave.
  [[nodiscard]] std::string assemble(const ModuleJob& job, const instrument::InstrumentedModule& module,
                                     const std::string& usage, const std::stop_token& stop);

 private:
  /// In an empty folder.
  [[nodiscard]] ToolRunner new_runner(const Toolchain& toolchain, const std::stop_token& stop);

  std::counting_semaphore<> free_cores_;
  std::once_flag has_folder_;
  std::optional<TempFolder> folder_;
  std::atomic<unsigned> runners_ = 0;
};

}  // namespace wg::build
