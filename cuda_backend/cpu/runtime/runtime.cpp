#include "cuda_backend/cpu/runtime/runtime.h"

#include <fmt/format.h>

#include "cuda_backend/cpu/engine.h"
#include "cuda_backend/cpu/runtime/child_launches.h"
#include "cuda_backend/cpu/runtime/cluster_shapes.h"
#include "cuda_backend/cpu/runtime/kernels.h"
#include "cuda_backend/cpu/runtime/pausable.h"
#include "cuda_backend/engine/host_threads.h"
#include "cuda_backend/engine/link/run_link.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine::cpu {

/// A launch that may outlive its call.
struct Runtime::QueuedLaunch {
  std::shared_ptr<Arguments> arguments;
  LaunchRequest request;
  LaunchResult result = LaunchResult::Done;
  /// Only for a kernel that polls.
  std::optional<Pausable> run;
};

Runtime::Runtime(RunLink& link, GpuProfile profile) : link_(&link), profile_(std::move(profile)) {}

Runtime::~Runtime() = default;

DeviceAttributes Runtime::device() const {
  return [this](CUdevice_attribute which) { return profile_.attribute(which); };
}

HostWatch& Runtime::host() { return link_->host(); }

DeviceMemory& Runtime::memory() { return engine_->memory(); }

Textures& Runtime::textures() { return engine_->textures(); }

bool Runtime::has_heap() const { return engine_->has_heap(); }

void Runtime::enter(Needs needs) {
  if (needs >= Needs::Device && !engine_) {
    engine_ = std::make_unique<Engine>(link_->client(), host(), link_->settings(),
                                       SimulatedGpu{profile_.name, profile_.memory_bytes, device(), profile_.rates});
    engine_->take_twins_from(link_->twin_source());
    children_ = std::make_unique<ChildLaunches>(*this, *engine_);
    apply_limits();
  }
  if (needs >= Needs::Idle) context_.captures.require_leave();
  if (needs >= Needs::Idle && !backlog_.is_empty()) throw MustWait();
  if (needs >= Needs::Wait) flush_output();
  if (needs >= Needs::Poll) fault_is_known_ = drops_work();
  if (needs >= Needs::Context) require(!fault_is_known_, fault_);
}

RegisteredModule& Runtime::add_module(const FatBinaryWrapper& wrapper) {
  return registry_.modules.emplace_back(RegisteredModule{.plan = link_->module_of(wrapper)});
}

Region Runtime::variable(const RegisteredVariable& variable) {
  if (variable.module->plan == nullptr) refuse_precompiled("The variable " + variable_name_of(variable.symbol));
  const std::optional<VariablePlace> place = engine_->find_variable(*variable.module->plan, variable.symbol);
  require(place.has_value(), cudaErrorInvalidSymbol);
  return {.base = place->address, .bytes = place->bytes};
}

Region Runtime::variable(const void* symbol) {
  const auto found = registry_.variables.find(symbol);
  require(found != registry_.variables.end(), cudaErrorInvalidSymbol);
  return variable(found->second);
}

StreamKey Runtime::key_of(cudaStream_t stream) {
  using enum StreamKey::Kind;
  if (stream == nullptr) stream = has_per_thread_streams_ ? cudaStreamPerThread : cudaStreamLegacy;
  if (stream == cudaStreamLegacy) return {};
  if (stream == cudaStreamPerThread) return StreamKey::of_this_thread();
  return {(context_.stream(stream).flags & cudaStreamNonBlocking) != 0 ? NonBlocking : Blocking, address_of(stream)};
}

Backlog::Ticket Runtime::in_stream(StreamKey stream, std::function<void()> work) {
  return backlog_.submit(stream, [once = std::move(work)] {
    once();
    return true;
  });
}

void Runtime::note_waited(std::chrono::duration<double> time) { engine_->note_waited(time); }

LaunchRequest Runtime::request_for(const KernelWork& work) {
  const RegisteredKernel& kernel = *work.kernel;
  LaunchShape shape = work.shape;
  shape.cluster = cluster_of(*this, kernel, shape.grid, shape.cluster);
  return {.module = kernel.module->plan,
          .kernel = kernel.plan,
          .attributes = attributes_of(*this, kernel, work.carveout_percent),
          .shape = shape,
          .arguments = work.arguments->list(),
          .is_cooperative = work.is_cooperative};
}

bool Runtime::fits(const KernelWork& work) { return engine_->fits(request_for(work)); }

void Runtime::launch(const KernelWork& work, StreamKey stream, bool is_node) {
  const auto queued = std::make_shared<QueuedLaunch>(work.arguments, request_for(work));
  queued->request.is_graph_node = is_node;
  queued->request.runtime = children_->device_runtime_for(*work.kernel);
  queued->request.origin = host().submit_launch(stream);
  // A kernel that polls can wait for any other work.
  if (!work.kernel->plan->waits.empty()) host().give_up_on_order();
  // A launch that cannot run fails its own call, whatever its stream holds.
  if (backlog_.holds_up(stream) && !engine_->fits(queued->request) && go_on(*queued)) return;
  backlog_.submit(stream, [this, queued] { return go_on(*queued); });
}

bool Runtime::go_on(QueuedLaunch& launch) {
  if (drops_work() || launch.result != LaunchResult::Done) return true;
  const EngineThreads threads;
  if (launch.request.kernel->waits.empty()) {
    launch.result = engine_->launch(launch.request);
  } else {
    if (!launch.run) {
      launch.run.emplace([this, &launch](const std::function<void()>& pause) {
        launch.request.pause = pause;
        launch.result = engine_->launch(launch.request);
      });
    }
    if (!launch.run->resume()) return false;
  }
  fault_ = fault_of(launch.result);
  if (launch.request.runtime != nullptr && !drops_work()) fault_ = children_->run_after(launch.request);
  return true;
}

void Runtime::flush_output() {
  if (engine_) engine_->flush_output();
}

void Runtime::flush_output_at_exit() {
  if (!backlog_.is_empty())
    warn_once("the program ends while a kernel or host function is still waiting, so that work never finishes");
  if (engine_ && engine_->has_output()) {
    warn_once(
        "the program ends without waiting for its last kernel, so a GPU would lose what that printed; call "
        "cudaDeviceSynchronize() first");
  }
  flush_output();
}

void Runtime::reset() {
  if (!backlog_.is_empty()) throw MustWait();
  flush_output();
  host().device_reset();
  engine_->reset();
  context_.reset();
  apply_limits();
  // A reset does not give a process its GPU back after a fault.
  if (drops_work()) fault_ = cudaErrorDevicesUnavailable;
  fault_is_known_ = drops_work();
}

void Runtime::apply_limits() {
  const auto& limits = context_.settings.limits;
  engine_->set_limits({limits.at(cudaLimitMallocHeapSize), limits.at(cudaLimitStackSize)});
}

std::chrono::nanoseconds Runtime::now() const { return engine_->program_time(); }

void Runtime::warn_once(const std::string& message) {
  if (warnings_.insert(message).second) host().warn(message);
}

void refuse(const std::string& user, const std::string& feature) {
  throw Unsupported(fmt::format("{} needs {}, which the CPU engine lacks. The GPU engine has it.", user, feature));
}

void refuse_precompiled(const std::string& what) {
  throw Unsupported(
      what + " comes from an object file or a library, and the CPU engine needs its source. The GPU engine does not.");
}

}  // namespace wg::engine::cpu
