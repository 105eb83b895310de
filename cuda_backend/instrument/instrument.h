// Describes a program's kernels, and adds instrumented clones of them to its PTX. Pure text in and out: the caller runs
// the tools.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/debug/debug_info.h"
#include "cuda_backend/plan/plan.h"

namespace wg::instrument {

inline constexpr std::uint32_t kRegistersOfEveryClone = 32;
inline constexpr std::uint32_t kMaxRegisters = 255;

/// The most registers that a clone may use and still fit wherever the original does: an SM hands them out in eights,
/// and no GPU runs short at 32 a thread. So no valid launch fails, and blocks that wait for each other stay
/// co-resident. Kernels with the same limit have the same occupancy.
[[nodiscard]] constexpr std::uint32_t register_limit(std::uint32_t original) {
  return std::clamp((original + 7) / 8 * 8, kRegistersOfEveryClone, kMaxRegisters);
}

/// The local variable that a twin's marks are stored to.
inline constexpr std::string_view kMarkSymbol = "__wg_mark";

/// Whether the PTX was compiled with -G.
[[nodiscard]] bool is_debug_build(std::string_view ptx);

/// One translation unit as nvcc compiled it.
struct CompiledUnit {
  std::string ptx;
  std::string disassembly;  ///< `nvdisasm -gp -c` of the unit's cubin.
  /// Null where there is none.
  std::shared_ptr<const debug::DebugInfo> debug;
  /// The -G PTX that it describes. ModuleInput::file_index knows its paths too.
  std::string_view debug_ptx;
};

struct ModuleInput {
  /// One unit; with relocatable device code, all that are linked together.
  std::vector<CompiledUnit> units;
  /// `cuobjdump --dump-resource-usage` of the unit's cubin; with relocatable device code, of the linked one.
  std::string resource_usage;
  bool relocatable = false;
  /// A twin is only traced, so it gets the probed clone alone.
  bool is_twin = false;

  std::span<const SourceFile> files;
  /// The index in `files` of a path in a PTX `.file` directive, or -1.
  std::function<std::int32_t(std::string_view)> file_index;
};

struct InstrumentedModule {
  /// For each unit, the original text followed by the probes and clones.
  std::vector<std::string> ptx;
  /// Complete but for `original_hash` and `image`. The kernels' ids count from 0.
  ModulePlan plan;
};

/// Throws std::runtime_error, naming the PTX line, if the text cannot be parsed.
[[nodiscard]] InstrumentedModule instrument_module(const ModuleInput& input);

/// The plan of a module that the CPU engine is to run, with no clones. Complete but for `original_hash`. Throws as
/// instrument_module() does.
[[nodiscard]] ModulePlan plan_for_cpu(const ModuleInput& input);

}  // namespace wg::instrument
