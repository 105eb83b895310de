#include "cuda_backend/gpu/replay/kernel_runner.h"

#include <thread>
#include <utility>

#include "cuda_backend/engine/memory/launch_memory.h"

namespace wg::engine::gpu {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kTimeToLeave = 1s;
/// The program can go on only if the trial leaves.
constexpr auto kTimeForTrialToLeave = 20s;
constexpr std::uint64_t kHoldNs = 50'000;

CUmodule module_of(const Driver& driver, CUfunction kernel) {
  CUmodule module = nullptr;
  driver.check(driver.function_module(&module, kernel));
  return module;
}

CUfunction sibling(const Driver& driver, CUfunction kernel, const char* symbol) {
  CUfunction function = nullptr;
  driver.check(driver.module_function(&function, module_of(driver, kernel), symbol));
  return function;
}

CUlaunchConfig launch_config(Dim3 grid, Dim3 block, CUstream stream) {
  return {.gridDimX = grid.x,
          .gridDimY = grid.y,
          .gridDimZ = grid.z,
          .blockDimX = block.x,
          .blockDimY = block.y,
          .blockDimZ = block.z,
          .hStream = stream};
}

bool is_replayed(const CUlaunchAttribute& attribute) {
  return std::ranges::count(kReplayedAttributes, attribute.id) > 0;
}

}  // namespace

void launch_helper(const Driver& driver, CUfunction kernel, const char* symbol, const LaunchShape& shape,
                   void* argument, CUstream stream) {
  const CUlaunchConfig config = launch_config(shape.grid, shape.block, stream);
  driver.check(driver.launch(&config, sibling(driver, kernel, symbol), &argument, nullptr));
}

void launch_helper(const Driver& driver, CUfunction kernel, const char* symbol, std::uint64_t argument,
                   CUstream stream) {
  launch_helper(driver, kernel, symbol, {{1, 1, 1}, {1, 1, 1}}, &argument, stream);
}

CUdeviceptr control_address(const Driver& driver, CUfunction kernel) {
  CUdeviceptr address = 0;
  driver.check(driver.module_global(&address, nullptr, module_of(driver, kernel), probes::kControlSymbol));
  return address;
}

std::optional<Allocation> module_variable(const Driver& driver, CUfunction kernel, const std::string& symbol) {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  if (driver.module_global(&address, &bytes, module_of(driver, kernel), symbol.c_str()) != CUDA_SUCCESS)
    return std::nullopt;
  return Allocation{.base = address, .bytes = bytes};
}

std::vector<Allocation> locate_variables(const Driver& driver, const ModulePlan& module, CUfunction kernel) {
  std::vector<Allocation> variables;
  for (const UnitPlan& unit : module.units) {
    if (unit.variables.empty()) continue;
    const Stream stream(driver);
    const DeviceBuffer list(driver, unit.variables.size() * sizeof(std::uint64_t));
    launch_helper(driver, kernel, unit.locator_symbol.c_str(), list.address(), stream.get());
    const std::vector<std::uint64_t> addresses = stream.download(list.at<std::uint64_t>(), unit.variables.size());
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      const VariablePlan& variable = unit.variables[i];
      variables.push_back({.base = addresses[i],
                           .bytes = variable.array->bytes,
                           .is_shared = variable.managed,
                           .variable = variable.array.get()});
    }
  }
  return variables;
}

void copy_settings(const Driver& driver, CUfunction kernel, CUfunction function) {
  for (const CUfunction_attribute which :
       {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED}) {
    const int value = driver.attribute(kernel, which);
    // If it cannot take a setting that the launch needs, launching it says so.
    if (driver.attribute(function, which) != value) driver.function_set_attribute(function, which, value);
  }
}

std::vector<Allocation> constant_variables(const Driver& driver, CUfunction kernel, const KernelPlan& plan) {
  std::vector<Allocation> found;
  for (const VariablePlan& variable : plan.variables) {
    if (variable.array->space != Space::Constant) continue;
    if (const std::optional<Allocation> known = module_variable(driver, kernel, variable.symbol))
      found.push_back(*known);
  }
  return found;
}

void hold(const Driver& driver, CUfunction kernel, CUstream stream) {
  launch_helper(driver, kernel, probes::kHoldSymbol, kHoldNs, stream);
}

KernelRunner::Scope::Scope(KernelRunner& runner, const LaunchRequest& request, const KernelPlan& plan,
                           double timeout_seconds)
    : runner_(&runner),
      outer_request_(std::exchange(runner.request_, &request)),
      outer_plan_(std::exchange(runner.plan_, &plan)),
      outer_timeout_(std::exchange(runner.timeout_, std::chrono::duration<double>(timeout_seconds))),
      was_in_scope_(std::exchange(runner.is_in_scope_, true)) {}

KernelRunner::Scope::~Scope() {
  runner_->request_ = outer_request_;
  runner_->plan_ = outer_plan_;
  runner_->timeout_ = outer_timeout_;
  runner_->is_in_scope_ = was_in_scope_;
}

KernelRunner::KernelRunner(const Driver& driver, const LaunchRequest& request, const KernelPlan& plan,
                           const Client& client, double timeout_seconds)
    : driver_(&driver),
      request_(&request),
      plan_(&plan),
      client_(&client),
      timeout_(timeout_seconds),
      stream_(driver),
      side_stream_(driver),
      start_(driver),
      end_(driver),
      memory_(driver, stream_, [&plan, &request](const MemoryMap& memory, const Allocation& allocation) {
        return may_write(plan, request.arguments, memory, allocation);
      }) {
  // A stream can pin an array in the L2 cache. If this fails, the launch will too.
  driver.stream_copy_attributes(stream_.get(), request.stream);
  if (plan.unbounded_stack) driver.check(stack_limit_.emplace(driver).multiply(kCloneStackFactor));
}

CUfunction KernelRunner::clone(const std::string& symbol) const {
  CUfunction function = sibling(*driver_, request_->function, symbol.c_str());
  copy_settings(*driver_, request_->function, function);
  return function;
}

void KernelRunner::set_control(const probes::Control& control) const {
  stream_.upload(device_pointer<probes::Control>(control_address(*driver_, request_->function)),
                 std::span(&control, 1));
}

bool KernelRunner::wait_until(Clock::time_point deadline) const {
  // Most replays take less than the shortest sleep.
  const Clock::time_point stop_spinning = Clock::now() + 1ms;
  while (true) {
    const CUresult state = driver_->stream_query(stream_.get());
    if (state != CUDA_ERROR_NOT_READY) driver_->check(state);
    const Clock::time_point now = Clock::now();
    if (state == CUDA_SUCCESS || now >= deadline) return state == CUDA_SUCCESS;
    if (now > stop_spinning) std::this_thread::sleep_for(200us);
  }
}

std::optional<double> KernelRunner::run(CUfunction function, std::uint64_t dynamic_shared_bytes,
                                        const RunMonitor& monitor) {
  if (client_->has_cancelled()) throw EndProgram();
  std::vector<CUlaunchAttribute> attributes;
  std::ranges::copy_if(request_->attributes, std::back_inserter(attributes), is_replayed);
  CUlaunchConfig config = launch_config(request_->grid, request_->block, stream_.get());
  config.sharedMemBytes = static_cast<unsigned int>(dynamic_shared_bytes);
  config.attrs = attributes.data();
  config.numAttrs = static_cast<unsigned int>(attributes.size());

  memory_.restore_written();
  // The time of a run with probes need not be exact.
  if (!monitor.on_tick) hold(*driver_, request_->function, stream_.get());
  start_.record(stream_.get());
  driver_->check(driver_->launch(&config, function, request_->arguments, nullptr));
  end_.record(stream_.get());

  const Clock::time_point started = Clock::now();
  const auto is_late = [&] { return timeout_.count() > 0 && Clock::now() - started >= timeout_; };
  for (Clock::time_point tick = started + monitor.tick; !wait_until(tick);
       tick = std::max(tick + monitor.tick, Clock::now())) {
    const std::chrono::duration<double, std::milli> elapsed = Clock::now() - started;
    const bool goes_on = !monitor.on_tick || monitor.on_tick(elapsed.count());
    if (goes_on && !is_late() && !client_->has_cancelled()) continue;
    if (monitor.stop) monitor.stop();
    const bool was_late = is_late();
    // The blocks that have yet to start leave at once, but there may be very many.
    while (!is_late() && !client_->has_cancelled() && !wait_until(Clock::now() + monitor.tick)) {
    }
    const bool stopped = is_in_scope_ ? wait_until(Clock::now() + kTimeForTrialToLeave)
                                      : monitor.stop && wait_until(Clock::now() + kTimeToLeave);
    if (client_->has_cancelled()) throw EndProgram();
    if (was_late || !stopped) throw ReplayTimeout(stopped);
    return std::nullopt;
  }
  return end_.ms_since(start_);
}

}  // namespace wg::engine::gpu
