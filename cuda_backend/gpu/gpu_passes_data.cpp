// The passes that show what a launch computes: its arrays' cells, and its twin's steps. The launch goes on if they
// fail.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/trace/cell_state.h"
#include "core/trace/site_traits.h"
#include "cuda_backend/engine/cells/cell_windows.h"
#include "cuda_backend/gpu/gpu_passes.h"
#include "cuda_backend/gpu/passes/cells_pass.h"
#include "cuda_backend/gpu/passes/twin_pass.h"

namespace wg::engine::gpu {
namespace {

/// A twin is only an aid, so one that hangs must not hold the program up for long.
constexpr double kMaxTwinSeconds = 10;

/// A cell that has changed was written, though no probe has seen by whom.
void mark_unknown_uses(CellResult& result, std::size_t cell_bytes) {
  for (std::size_t cell = 0; cell < result.states.size(); ++cell) {
    const bool has_changed = !std::ranges::equal(std::span(result.before).subspan(cell * cell_bytes, cell_bytes),
                                                 std::span(result.after).subspan(cell * cell_bytes, cell_bytes));
    result.states[cell] |= cell_state::kUsesUnknown | (has_changed ? cell_state::kWritten : 0);
  }
}

/// Whether it may store to a caller's array through a pointer, for which the probes know no bounds but the stack's.
bool stores_through_frames(const KernelPlan& twin) {
  for (std::size_t site = 0; site < twin.origins.size(); ++site) {
    const Site& access = twin.kernel->sites[site];
    if (traits_of(access).writes && access.space == Space::Generic && twin.origins[site].space == Space::None)
      return true;
  }
  return false;
}

}  // namespace

void GpuPasses::prepare_extra_pass() {
  if (has_counts_ && !has_ended_) throw std::runtime_error(has_faults_ ? kGoesOnAfterError : kOutlastsWatchdog);
  runner_.memory().save(memory_);
  if (setup_.plan->hidden_writes) runner_.memory().mark_all_written();
}

std::optional<std::uint64_t> GpuPasses::global_base_of(const Array& array) const {
  if (array.space == Space::Global) return array.base;
  const std::vector<VariablePlan>& variables = setup_.plan->variables;
  const auto is_it = [&](const VariablePlan& variable) {
    const Array& declared = *variable.array;
    return declared.space == array.space && declared.name == array.name && declared.bytes == array.bytes;
  };
  if (std::ranges::count_if(variables, is_it) != 1) return std::nullopt;
  const std::optional<Allocation> known =
      module_variable(*setup_.driver, runner_.request().function, std::ranges::find_if(variables, is_it)->symbol);
  return known ? std::optional(known->base) : std::nullopt;
}

bool GpuPasses::read_array(const Array& array, std::uint64_t offset, std::span<std::byte> into) {
  const std::optional<std::uint64_t> base = global_base_of(array);
  if (!base) return false;
  runner_.stream().copy(reinterpret_cast<std::uint64_t>(into.data()), *base + offset, into.size());
  runner_.stream().synchronize();
  return true;
}

std::vector<CellResult> GpuPasses::read_cells(std::span<const CellRequest> requests) try {
  prepare_extra_pass();
  reporter_.announce("Reading the arrays of");
  if (!guard_) start_guard();
  const KernelRunner::Scope scope(runner_, runner_.request(), *setup_.plan, reporter_.settings().timeout_seconds);
  std::vector<PlacedWindow> windows;
  windows.reserve(requests.size());
  for (const CellRequest& request : requests) {
    const Array& array = arrays_.list().at(request.array);
    const std::optional<std::uint64_t> global_base = global_base_of(array);
    if (!global_base) throw std::runtime_error(fmt::format("the driver does not tell where {} lies", array.name));
    windows.push_back({request.window, array.space, array.base, *global_base});
  }

  std::optional<std::vector<CellResult>> results = run_cells_pass(runner_, *guard_, windows);
  if (!results) throw std::runtime_error(guard_->faults().empty() ? kOutlastsWatchdog : kGoesOnAfterError);
  for (std::size_t i = 0; i < windows.size(); ++i) {
    const PlacedWindow& placed = windows[i];
    CellResult& result = (*results)[i];
    mark_set_before(result.states, placed.window, placed.global_base, *setup_.unwritten);
    if (placed.space == Space::Global && setup_.plan->unchecked_accesses)
      mark_unknown_uses(result, placed.window.cell_bytes);
  }
  return std::move(*results);
} catch (const ReplayTimeout& timeout) {
  if (!timeout.has_stopped) throw GpuLost(kCannotBeStopped);
  time_out(timeout);
} catch (const DriverError& error) {
  fail_softly(*setup_.driver, error);
}

TwinResult GpuPasses::run_twin(const TwinRequest& request) {
  const double limit = reporter_.settings().timeout_seconds;
  const double seconds = limit > 0 ? std::min(limit, kMaxTwinSeconds) : kMaxTwinSeconds;
  const KernelPlan& twin = request.module->kernels.at(0);
  if (twin.probed_symbol.empty()) throw std::runtime_error("it makes calls whose effects cannot be undone");
  if ((has_faults_ && twin.unchecked_accesses) || (overruns_local_ && stores_through_frames(twin)))
    throw std::runtime_error("the launch has a bad access, which the probes might not stop there");
  try {
    prepare_extra_pass();
    reporter_.announce("Following the lines of");
    const std::shared_ptr<const TwinModule> module = setup_.twins->load(*request.module);
    if (twin.writes_surfaces && !setup_.plan->writes_surfaces) throw std::runtime_error("it writes to a surface");
    return run_twin_pass(runner_, {setup_.device, setup_.module, &memory_, &arrays_, setup_.watchdog_ms, seconds},
                         *module, request);
  } catch (const ReplayTimeout& timeout) {
    if (!timeout.has_stopped) throw GpuLost(kCannotBeStopped);
    throw std::runtime_error(fmt::format("it did not end within {} s", seconds));
  } catch (const DriverError& error) {
    fail_softly(*setup_.driver, error);
  }
}

}  // namespace wg::engine::gpu
