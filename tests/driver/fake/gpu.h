// The state of the fake driver: one GPU with one context. Queued work runs as late as it may, when something waits for
// it or asks about it, so a missing wait gives a wrong result every time. There are no threads.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "tests/driver/fake/memory.h"
#include "tests/driver/fake/objects.h"

namespace wg::test::fake {

struct Gpu {
  Gpu();

  /// Also takes the names of the default stream.
  [[nodiscard]] Stream& stream(CUstream handle);

  /// Queues the operation, or adds it to the graph that the stream captures.
  void submit(CUstream handle, Operation operation);
  /// Stands for all the work so far.
  [[nodiscard]] std::shared_ptr<Work> all_work();
  /// Runs as much as can be run of the work and what it follows, and returns whether it has ended. Null has.
  bool advance(const std::shared_ptr<Work>& work);
  /// These fail with the context's fault, if it has one by then.
  void query(const std::shared_ptr<Work>& work);
  void wait(const std::shared_ptr<Work>& work);

  [[nodiscard]] bool has_blocking_capture();
  /// For a call that conflicts with the captures of the streams that `conflicts` picks. It spoils those, and fails.
  void refuse_in_capture(const std::function<bool(const Stream&)>& conflicts,
                         CUresult result = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  /// For a call that the driver's manual names potentially unsafe: the thread's capture mode decides.
  void refuse_if_unsafe();

  Memory memory;
  Table<CUmodule, Module> modules;
  Table<CUfunction, Function> functions;
  Table<CUstream, Stream> streams;
  Table<CUevent, Event> events;
  Table<CUgraph, Graph> graphs;
  Table<CUgraphNode, Node> nodes;
  /// Each has a copy of its graph.
  Table<CUgraphExec, CUgraph> executables;
  Stream default_stream;
  /// The work of the streams that have been destroyed.
  std::shared_ptr<Work> orphans;

  std::uint64_t clock_ns = 0;
  std::size_t stack_bytes = 1024;
  /// Once there is one, every call that needs the context fails with it.
  CUresult fault = CUDA_SUCCESS;
  std::map<std::string, int> calls;
};

/// What the driver keeps for each thread.
struct ThreadState {
  CUcontext context = nullptr;
  CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
};
[[nodiscard]] ThreadState& this_thread();

/// Empty if the variable is not set.
[[nodiscard]] std::string setting(const char* variable);
void log_line(const std::string& line);

enum class Needs { Nothing, Context };

/// Makes one call of the API: logs it, fails it if the test asks for that, and turns a Failure into its result.
CUresult serve(std::string_view function, Needs needs, const std::function<void(Gpu&)>& body);

}  // namespace wg::test::fake

/// The body of a function of the API, in which `gpu` is the Gpu.
#define WG_SERVE(needs, ...)                                           \
  return wg::test::fake::serve(__func__, wg::test::fake::Needs::needs, \
                               [&]([[maybe_unused]] wg::test::fake::Gpu& gpu) { __VA_ARGS__; })
