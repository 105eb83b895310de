// What a stream can be given, in a form that a graph can keep.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "cuda_backend/cpu/runtime/registry.h"
#include "cuda_backend/cpu/runtime/status.h"
#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/engine/host/host_watch.h"

namespace wg::engine::cpu {

class LibraryMemory;
class Runtime;

/// A copy of a launch's arguments.
class Arguments {
 public:
  Arguments(const KernelFacts& kernel, void* const* given);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  [[nodiscard]] void** list() { return pointers_.data(); }

 private:
  std::deque<std::vector<std::byte>> values_;
  std::vector<void*> pointers_;
};

struct KernelWork {
  /// The host function.
  const void* function = nullptr;
  const RegisteredKernel* kernel = nullptr;
  /// Its cluster is the one that the launch asks for.
  LaunchShape shape;
  std::shared_ptr<Arguments> arguments;
  bool is_cooperative = false;
  /// In place of the kernel's own.
  std::optional<int> carveout_percent;
};

struct TransferWork {
  /// It gets its stream when it is done.
  Transfer transfer;
  /// What a fill repeats, and how many of its bytes.
  std::uint32_t pattern = 0;
  std::uint32_t pattern_bytes = 1;
};

struct HostWork {
  /// Gets the fault of an earlier kernel, if any.
  std::function<void(cudaError_t)> callback;
  /// Its function is null for a callback of cudaStreamAddCallback.
  cudaHostNodeParams given{};
};

struct EventWork {
  cudaEvent_t event = nullptr;
  /// Else it records the event.
  bool waits = false;
};

struct LibraryWork {
  std::string function;
  LibraryUse result;
  std::function<void(LibraryMemory&)> run;
};

/// The rest are only ever nodes.
struct EmptyWork {};

struct ChildGraphWork {
  /// It belongs to the node.
  cudaGraph_t graph = nullptr;
};

struct MemoryWork {
  /// The allocation's base. The memory is kept for as long as a node has this.
  std::shared_ptr<const std::uint64_t> base;
  /// Else it allocates.
  bool frees = false;
};

using Work =
    std::variant<EmptyWork, KernelWork, TransferWork, HostWork, EventWork, LibraryWork, ChildGraphWork, MemoryWork>;

/// Adds it to the graph that the stream is being captured into, or else performs it.
void submit(Runtime& runtime, cudaStream_t stream, Work work);

/// Tells the HostWatch, and does it when its turn in the stream comes. A node never holds the program up.
void perform(Runtime& runtime, StreamKey stream, const Work& work, bool is_node = false);

/// Both fail the call for a function or arguments that are not there.
[[nodiscard]] KernelWork kernel_work(Runtime& runtime, const void* function, const LaunchShape& shape,
                                     void* const* arguments);
[[nodiscard]] HostWork host_work(const cudaHostNodeParams& given);

/// Sets what a launch attribute says.
void apply(const cudaLaunchAttribute& attribute, KernelWork& work);

}  // namespace wg::engine::cpu
