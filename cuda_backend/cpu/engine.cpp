#include "cuda_backend/cpu/engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "cuda_backend/cpu/cpu_launch.h"
#include "cuda_backend/cpu/loaded_module.h"

namespace wg::engine::cpu {
namespace {

constexpr std::size_t kMaxRefusedLines = 20;
/// Every kernel is simulated, so none is untouched; and a stop costs no replay.
constexpr EngineTraits kTraits{.unstudied = "uncounted", .studies_all_invalid_launches = true};

std::string file_name(const ModulePlan& module, std::int32_t file) {
  for (const UnitPlan& unit : module.units) {
    if (const auto found = std::ranges::find(unit.files, file, &FilePlan::file); found != unit.files.end())
      return found->name;
  }
  return {};
}

}  // namespace

Engine::Engine(Client& client, HostWatch& host, Configure settings, SimulatedGpu gpu)
    : client_(&client), host_(&host), state_(std::move(gpu)), policy_(client, host, std::move(settings), kTraits) {
  policy_.describe(state_.device);
}

Engine::~Engine() = default;

LoadedModule& Engine::load(const ModulePlan& module) {
  std::unique_ptr<LoadedModule>& loaded = modules_[&module];
  if (!loaded) {
    const PausableClock::Pause hold = host_->hold_program();
    loaded = std::make_unique<LoadedModule>(module, state_.memory);
  }
  return *loaded;
}

std::optional<VariablePlace> Engine::find_variable(const ModulePlan& module, std::string_view symbol) {
  return load(module).find_variable(symbol);
}

std::uint64_t Engine::address_of_kernel(const ModulePlan& module, std::string_view symbol) {
  return load(module).address_of_kernel(symbol);
}

void Engine::reset() {
  for (const auto& [base, allocation] : std::map(state_.memory.map().by_base())) {
    const Region& region = *state_.memory.find(base);
    const bool is_of_a_module = region.kind == MemoryKind::Variable || region.kind == MemoryKind::Constants ||
                                (region.kind == MemoryKind::Managed && allocation.variable != nullptr);
    if (!is_of_a_module) state_.memory.release(region);
  }
  state_.textures.clear();
  state_.heap.reset();
  for (const auto& [plan, module] : modules_) module->reset_variables();
}

const Program& Engine::program_of(const LaunchRequest& request) {
  const PausableClock::Pause hold = host_->hold_program();
  const Decoded& decoded = load(*request.module).kernel(*request.kernel);
  if (decoded.refusals.empty()) return decoded.program;
  std::set<ptx::SourcePosition> lines;
  for (const auto& [position, what] : decoded.refusals) {
    if (lines.size() == kMaxRefusedLines || !lines.insert({position.file, position.line}).second) continue;
    client_->send(Diagnostic{.severity = Severity::Error,
                             .file_name = file_name(*request.module, position.file),
                             .line = position.line,
                             .message = "the CPU engine does not support " + what});
  }
  const auto& [position, what] = *decoded.refusals.begin();
  const std::string place =
      position.file < 0 ? "" : fmt::format(" at {}:{}", file_name(*request.module, position.file), position.line);
  throw Unsupported(fmt::format("The kernel {} uses {}{}. The CPU engine cannot run that; the GPU engine can.",
                                request.kernel->kernel->name, what, place));
}

LaunchResult Engine::launch(const LaunchRequest& request) {
  flush_output();
  const Program& program = program_of(request);
  std::optional<CpuLaunch> executor(std::in_place, state_, request, load(*request.module), program);
  policy_.launch({.plan = request.kernel,
                  .shape = request.shape,
                  .arguments = request.arguments,
                  .origin = request.origin,
                  .is_graph_node = request.is_graph_node,
                  .parent = request.parent},
                 *executor);
  const LaunchResult result = executor->result();
  // Freeing a large journal takes time too.
  const PausableClock::Pause hold = host_->hold_program();
  executor.reset();
  return result;
}

bool Engine::fits(const LaunchRequest& request) const {
  LaunchBegin begin = launch_begin(request.shape);
  return !fit_launch(begin, state_, request, request.attributes, request.shape);
}

}  // namespace wg::engine::cpu
