// The streams whose work is going into a graph, and what the program may not do meanwhile.
#pragma once

#include <list>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "cuda_backend/cpu/runtime/status.h"
#include "cuda_backend/engine/host/order/stream_key.h"

namespace wg::engine::cpu {

struct Capture {
  /// Fails the call, and the capture with it.
  [[noreturn]] void spoil(cudaError_t error, const std::string& cause);

  std::uint64_t id = 0;
  cudaGraph_t graph = nullptr;
  /// Else the program has given it.
  bool owns_graph = true;
  StreamKey origin;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread = std::this_thread::get_id();
  /// For each of its streams, the nodes that the next work there will follow.
  std::map<StreamKey, std::vector<cudaGraphNode_t>> last_nodes;
  bool is_spoilt = false;
};

/// What an event stands for that was recorded in a captured stream.
struct CapturedPoint {
  std::uint64_t capture = 0;
  std::vector<cudaGraphNode_t> nodes;
};

class Captures {
 public:
  Capture& begin(Capture capture);
  void end(const Capture& capture);

  /// Both are null if there is none.
  [[nodiscard]] Capture* of(StreamKey stream);
  [[nodiscard]] Capture* numbered(std::uint64_t id);
  /// One that work in `stream` would wait for unasked.
  [[nodiscard]] Capture* implied_by(StreamKey stream);

  /// As of(), for a call that gives the stream work. Fails the call if a capture does not let it.
  [[nodiscard]] Capture* taking_work_of(StreamKey stream);
  /// For a call that waits or allocates. Fails it unless the modes allow that.
  void require_leave();
  /// The same, whatever the modes.
  void require_none();

  /// Sets this thread's mode, and returns the one before.
  [[nodiscard]] static cudaStreamCaptureMode exchange_mode(cudaStreamCaptureMode mode);

  void clear() { open_.clear(); }

 private:
  std::list<Capture> open_;
  std::uint64_t begun_ = 0;
};

}  // namespace wg::engine::cpu
