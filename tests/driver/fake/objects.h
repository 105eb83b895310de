// What the fake driver's handles stand for.
#pragma once

#include <cuda.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "core/trace/values.h"
#include "tests/driver/fake/failure.h"

namespace wg::test::fake {

/// A handle is never used twice, so a stale one is always noticed.
template <class Handle, class Object>
class Table {
 public:
  Handle add(Object object) {
    const auto handle = std::bit_cast<Handle>(next_++);
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  [[nodiscard]] Object& operator[](Handle handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), "a handle that was destroyed or never made", CUDA_ERROR_INVALID_HANDLE);
    return found->second;
  }

  Object take(Handle handle) {
    Object object = std::move((*this)[handle]);
    objects_.erase(handle);
    return object;
  }

  [[nodiscard]] std::map<Handle, Object>& all() { return objects_; }

 private:
  /// Beyond the numbers that name default streams.
  std::uintptr_t next_ = 0x1000;
  std::map<Handle, Object> objects_;
};

struct Variable {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
};

struct Module {
  std::map<std::string, CUfunction> functions;
  std::map<std::string, Variable> variables;
  bool is_twin = false;
};

struct Function {
  enum class Role { Plain, Probed, Tallied, Scheduled, FlatScheduled };

  CUmodule module = nullptr;
  std::string symbol;
  /// As the source has it. A clone has its kernel's.
  std::string name;
  Role role = Role::Plain;
  std::vector<std::size_t> parameter_bytes;
  /// For the kernel that lists the addresses of variables: their names.
  std::vector<std::string> located;
  std::map<CUfunction_attribute, int> attributes;
};

struct KernelCall {
  CUfunction function = nullptr;
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes = 0;
  std::vector<std::vector<std::byte>> arguments;
  std::map<CUlaunchAttributeID, CUlaunchAttributeValue> attributes;
};

/// What is queued in a stream, or is a node of a graph. Its type says which field counts.
struct Operation {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  KernelCall kernel;
  CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_UNIFIED, .dstMemoryType = CU_MEMORYTYPE_UNIFIED};
  CUDA_MEMSET_NODE_PARAMS fill{};
  CUDA_HOST_NODE_PARAMS host_call{};
  CUevent event = nullptr;
  CUgraph child = nullptr;
};

struct Node {
  Operation operation;
  std::vector<CUgraphNode> after;
  /// What it was cloned from.
  CUgraphNode original = nullptr;
  bool is_enabled = true;
  /// What cuGraphKernelNodeGetParams hands out.
  std::vector<void*> argument_pointers;
};

struct Graph {
  std::vector<CUgraphNode> nodes;
};

/// An operation that has been queued.
struct Work {
  std::vector<std::shared_ptr<Work>> after;
  /// Returns whether it has ended. If not, it is called again later.
  std::function<bool()> step;
  std::optional<std::uint64_t> ended_ns;
};

struct Capture {
  CUgraph graph = nullptr;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::thread::id thread;
  bool is_spoilt = false;
};

struct Stream {
  bool is_blocking = true;
  std::shared_ptr<Work> last;
  std::optional<Capture> capture;
};

struct Event {
  /// Null until it is recorded.
  std::shared_ptr<Work> work;
};

}  // namespace wg::test::fake
