// All that one module's plan depends on, and the names under which the steps towards it are cached. No name depends on
// where or when the module was built.
#pragma once

#include <cstdint>
#include <future>
#include <span>
#include <string>
#include <vector>

#include "cuda_backend/build/cache.h"
#include "cuda_backend/build/inputs/options.h"
#include "cuda_backend/build/planning/module_debug.h"
#include "cuda_backend/build/toolkit/toolchain.h"
#include "cuda_backend/plan/plan.h"

namespace wg::build {

struct ModuleJob {
  ModuleCode code;
  Toolchain toolchain;
  Target target = Target::Gpu;
  /// By their index in the run's Sources. Those that are not the module's own are left empty.
  std::vector<SourceFile> files;
  /// That index, by a path as the PTX spells it.
  FileIndices file_indices;
  /// Waits for the compile with -G, if that still runs.
  std::shared_future<ModuleDebug> debug;
  /// What is assembled is a twin, whose registers are of no account.
  bool is_twin = false;

  [[nodiscard]] bool is_relocatable() const { return !code.linked_cubin.empty(); }
  [[nodiscard]] bool has_kernels() const;
  /// -1 for a file that is not the user's.
  [[nodiscard]] std::int32_t file_index(std::string_view spelled) const;
};

[[nodiscard]] bool has_kernels(const UnitCode& unit);

[[nodiscard]] CacheKey disassembly_key(const UnitCode& unit, const Toolchain& toolchain);
/// `probed_ptx` has the text of each unit with its clones.
[[nodiscard]] CacheKey image_key(const ModuleJob& job, std::span<const std::string> probed_ptx);
[[nodiscard]] CacheKey plan_key(const ModuleJob& job);

}  // namespace wg::build
