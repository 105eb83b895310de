#include "cuda_backend/cpu/runtime/child_launches.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "cuda_backend/cpu/runtime/kernels.h"
#include "cuda_backend/cpu/runtime/libraries/library_memory.h"

namespace wg::engine::cpu {
namespace {

/// For all the launches that one kernel makes. Most take 64 bytes.
constexpr std::uint64_t kArgumentBufferBytes = 4 << 20;

std::uint64_t argument_bytes_of(const KernelFacts& kernel) {
  return kernel.parameters.empty() ? 0 : kernel.parameters.back().offset + kernel.parameters.back().bytes;
}

const char* error_text(int error, bool wants_name) {
  return (wants_name ? cudaGetErrorName : cudaGetErrorString)(static_cast<cudaError_t>(error));
}

}  // namespace

const DeviceRuntime* ChildLaunches::device_runtime_for(const RegisteredKernel& kernel) {
  if (!kernel.facts->module_calls_runtime) return nullptr;
  // A reset takes the buffers away, and no address is used twice.
  if (runtime_.memory().find(buffers_base_) == nullptr)
    buffers_base_ = runtime_.memory().require(kArgumentBufferBytes, MemoryKind::Heap, &buffers_name_).base;
  const ModulePlan& module = *kernel.module->plan;
  Family& family = families_[&module];
  family.device.buffers = runtime_.memory().find(buffers_base_);
  if (!family.kernels.empty()) return &family.device;
  for (const KernelPlan& plan : module.kernels)
    family.kernels[engine_.address_of_kernel(module, plan.symbol)] =
        &kernel_named(runtime_, *kernel.module, plan.symbol);
  family.device.argument_bytes = [&family](std::uint64_t address) {
    const auto found = family.kernels.find(address);
    return found == family.kernels.end() ? std::nullopt : std::optional(argument_bytes_of(*found->second->facts));
  };
  family.device.can_launch = [this, &family](const ChildWork& work) { return engine_.fits(request_for(family, work)); };
  family.device.error_text = error_text;
  return &family.device;
}

LaunchRequest ChildLaunches::request_for(const Family& family, const ChildWork& work) const {
  const RegisteredKernel& kernel = *family.kernels.at(work.kernel);
  LaunchShape shape = work.shape;
  shape.cluster = kernel.facts->cluster;
  return {.module = kernel.module->plan,
          .kernel = kernel.plan,
          .attributes = attributes_of(runtime_, kernel),
          .shape = shape,
          .runtime = &family.device};
}

cudaError_t ChildLaunches::launch(const Family& family, ChildWork& work, const CallOrigin& origin,
                                  std::string_view parent) {
  std::vector<void*> arguments;
  for (const ParameterPlace& place : family.kernels.at(work.kernel)->facts->parameters)
    arguments.push_back(work.arguments.data() + place.offset);
  LaunchRequest request = request_for(family, work);
  request.arguments = arguments.data();
  request.origin = origin;
  request.parent = parent;
  const bool can_run = engine_.fits(request);
  const LaunchResult result = engine_.launch(request);
  // Only its parent hears of a launch that cannot run.
  return can_run ? fault_of(result) : cudaSuccess;
}

cudaError_t ChildLaunches::move_bytes(const ChildWork& work, const CallOrigin& origin) try {
  if (work.bytes == 0) return cudaSuccess;
  LibraryMemory memory(runtime_, origin.line.file);
  std::byte* target = memory.use("its target", {{work.to}, {work.bytes, 1, 1}, true});
  if (work.fill) {
    std::memset(target, *work.fill, work.bytes);
  } else {
    std::memmove(target, memory.use("its source", {{work.from}, {work.bytes, 1, 1}}), work.bytes);
  }
  runtime_.memory().unwritten().note_written(work.to, work.bytes);
  return cudaSuccess;
} catch (const BadOperand& bad) {
  runtime_.host().work_failed(origin, std::string(work.fill ? "cudaMemsetAsync " : "cudaMemcpyAsync ") + bad.what());
  return cudaErrorIllegalAddress;
}

cudaError_t ChildLaunches::run_after(const LaunchRequest& parent) {
  struct Waiting {
    ChildWork work;
    std::string_view parent;
  };
  // The next is at the back.
  std::vector<Waiting> waiting;
  const auto take_work_of = [&](const KernelPlan& kernel) {
    std::vector<ChildWork> asked = engine_.take_child_work();
    std::ranges::stable_partition(asked, std::logical_not(), &ChildWork::is_tail);
    for (ChildWork& work : std::views::reverse(asked)) waiting.push_back({std::move(work), kernel.kernel->name});
  };
  take_work_of(*parent.kernel);
  while (!waiting.empty()) {
    Waiting next = std::move(waiting.back());
    waiting.pop_back();
    const Family& family = families_.at(parent.module);
    // It has no call of the host's, and counts as part of its parent's.
    const CallOrigin origin{0, parent.origin.host_ns, parent.origin.host_thread, next.work.line};
    const bool is_launch = next.work.kernel != 0;
    const cudaError_t fault =
        is_launch ? launch(family, next.work, origin, next.parent) : move_bytes(next.work, origin);
    if (fault != cudaSuccess) return fault;
    if (is_launch) take_work_of(*family.kernels.at(next.work.kernel)->plan);
  }
  return cudaSuccess;
}

}  // namespace wg::engine::cpu
