#include "cuda_backend/cpu/runtime/work.h"

#include <future>

#include "cuda_backend/cpu/runtime/graphs/graph_memory.h"
#include "cuda_backend/cpu/runtime/kernels.h"
#include "cuda_backend/cpu/runtime/libraries/library_memory.h"
#include "cuda_backend/cpu/runtime/serve.h"
#include "cuda_backend/cpu/runtime/transfers.h"
#include "cuda_backend/ptx/effects.h"

namespace wg::engine::cpu {
namespace {

/// The function gets a thread of its own, as from a GPU's driver.
void call_host(Runtime& runtime, StreamKey stream, const HostWork& work) {
  runtime.host().submit_host_function(stream);
  const auto call = std::make_shared<std::shared_future<void>>();
  runtime.backlog().submit(stream, [&runtime, call, callback = work.callback] {
    if (!call->valid()) {
      runtime.flush_output();
      *call = std::async(std::launch::async, [callback, fault = runtime.fault()] {
        const InCallback scope;
        callback(fault);
      });
    }
    return call->wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  if (call->valid()) runtime.note_callback(*call);
}

void use_event(Runtime& runtime, StreamKey stream, const EventWork& work) {
  StreamEvent& event = runtime.context().events.at(work.event);
  if (work.waits) {
    runtime.host().stream_waits(stream, work.event);
    runtime.backlog().submit(stream,
                             [&runtime, awaited = event.ticket] { return !runtime.backlog().is_pending(awaited); });
    return;
  }
  runtime.host().event_recorded(work.event, stream);
  event.captured.reset();
  event.is_recorded = true;
  event.ticket = runtime.in_stream(stream, [&runtime, handle = work.event] {
    if (StreamEvent* live = runtime.context().events.find(handle)) live->recorded_at = runtime.now();
  });
}

void call_library(Runtime& runtime, StreamKey stream, const LibraryWork& work) {
  const CallOrigin origin = runtime.host().submit_library(stream, work.function, work.result);
  runtime.in_stream(stream, [&runtime, origin, work] {
    const PausableClock::Pause hold = runtime.host().hold_program();
    LibraryMemory memory(runtime, origin.line.file);
    try {
      if (!runtime.drops_work()) work.run(memory);
    } catch (const BadOperand& bad) {
      runtime.host().work_failed(origin, work.function + " " + bad.what());
      runtime.note_fault(cudaErrorIllegalAddress);
    }
    runtime.host().library_worked(origin, work.function, memory.uses(), runtime.memory().unwritten());
  });
}

}  // namespace

Arguments::Arguments(const KernelFacts& kernel, void* const* given) {
  require(given != nullptr || kernel.parameters.empty());
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const auto* first = static_cast<const std::byte*>(given[i]);
    pointers_.push_back(values_.emplace_back(first, first + kernel.parameters[i].bytes).data());
  }
}

void submit(Runtime& runtime, cudaStream_t stream, Work work) {
  const StreamKey key = runtime.key_of(stream);
  Capture* capture = runtime.context().captures.taking_work_of(key);
  if (capture == nullptr) return perform(runtime, key, work);
  if (const auto* host = std::get_if<HostWork>(&work); host != nullptr && host->given.fn == nullptr)
    capture->spoil(cudaErrorStreamCaptureUnsupported, "A graph cannot hold it. Use cudaLaunchHostFunc.");
  if (const auto* kernel = std::get_if<KernelWork>(&work)) {
    // A launch that cannot run spoils the capture, and gets its finding and its error as any other.
    capture->is_spoilt = true;
    if (!runtime.fits(*kernel)) return perform(runtime, key, work);
    capture->is_spoilt = false;
  }
  std::vector<cudaGraphNode_t>& last = capture->last_nodes.at(key);
  last = {runtime.context().graphs.add_node(capture->graph, last, std::move(work))};
}

void perform(Runtime& runtime, StreamKey stream, const Work& work, bool is_node) {
  std::visit(ptx::Cases{[&](const KernelWork& kernel) { runtime.launch(kernel, stream, is_node); },
                        [&](const TransferWork& transfer) { move_bytes(runtime, stream, transfer, is_node); },
                        [&](const HostWork& host) { call_host(runtime, stream, host); },
                        [&](const EventWork& event) { use_event(runtime, stream, event); },
                        [&](const LibraryWork& library) { call_library(runtime, stream, library); },
                        [&](const MemoryWork& memory) { note_in_use(runtime, *memory.base, !memory.frees); },
                        [](const ptx::OneOf<EmptyWork, ChildGraphWork> auto&) {}},
             work);
}

KernelWork kernel_work(Runtime& runtime, const void* function, const LaunchShape& shape, void* const* arguments) {
  const RegisteredKernel& kernel = find_kernel(runtime, function);
  return {function, &kernel, shape, std::make_shared<Arguments>(*kernel.facts, arguments)};
}

void apply(const cudaLaunchAttribute& attribute, KernelWork& work) {
  const std::string& kernel = work.kernel->plan->kernel->name;
  switch (attribute.id) {
    case cudaLaunchAttributeCooperative:
      work.is_cooperative = attribute.val.cooperative != 0;
      return;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      work.carveout_percent = static_cast<int>(attribute.val.sharedMemCarveout);
      return require_carveout(*work.carveout_percent);
    // Hints, and leave to overlap work.
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling:
      return;
    case cudaLaunchAttributeClusterDimension:
      work.shape.cluster = {attribute.val.clusterDim.x, attribute.val.clusterDim.y, attribute.val.clusterDim.z};
      return;
    case cudaLaunchAttributeProgrammaticEvent:
      refuse(kernel, "cudaLaunchAttributeProgrammaticEvent");
    case cudaLaunchAttributeLaunchCompletionEvent:
      refuse(kernel, "cudaLaunchAttributeLaunchCompletionEvent");
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
      refuse(kernel, "cudaLaunchAttributeDeviceUpdatableKernelNode");
    default:
      refuse(kernel, "launch attribute " + std::to_string(attribute.id));
  }
}

HostWork host_work(const cudaHostNodeParams& given) {
  require(given.fn != nullptr);
  return {[given](cudaError_t fault) {
            if (fault == cudaSuccess) given.fn(given.userData);
          },
          given};
}

}  // namespace wg::engine::cpu
