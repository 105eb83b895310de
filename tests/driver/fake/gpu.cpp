#include "tests/driver/fake/gpu.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "tests/driver/fake/operations.h"
#include "tests/driver/fake/settings.h"

namespace wg::test::fake {
namespace {

std::uint64_t memory_bytes() {
  const std::string mib = setting(kMemoryVariable);
  return (mib.empty() ? 16384 : std::stoull(mib)) << 20;
}

void log_what_is_left(Gpu& gpu) {
  std::uint64_t buffers = 0;
  std::uint64_t largest = 0;
  for (const auto& [base, block] : gpu.memory.blocks()) {
    if (block.kind == Memory::Kind::Variable) continue;
    ++buffers;
    largest = std::max(largest, block.bytes);
  }
  log_line("left buffers " + std::to_string(buffers));
  log_line("left largest_buffer " + std::to_string(largest));
  log_line("left streams " + std::to_string(gpu.streams.all().size()));
  log_line("left events " + std::to_string(gpu.events.all().size()));
  log_line("left graphs " + std::to_string(gpu.graphs.all().size()));
}

/// Functions with the driver's signatures have no other way to find it. It is never deleted, since a program's static
/// destructors may still call them.
Gpu& process_gpu() {
  static Gpu* const gpu = [] {
    std::atexit([] { log_what_is_left(process_gpu()); });
    return new Gpu();
  }();
  return *gpu;
}

}  // namespace

Gpu::Gpu() : memory(memory_bytes()) {}

Stream& Gpu::stream(CUstream handle) {
  if (handle != nullptr && handle != CU_STREAM_LEGACY) return streams[handle];
  refuse_in_capture([](const Stream& other) { return other.is_blocking; }, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  return default_stream;
}

void Gpu::submit(CUstream handle, Operation operation) {
  Stream& queue = stream(handle);
  check_operation(*this, operation);
  if (queue.capture) {
    answer_unless(!queue.capture->is_spoilt, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    require(operation.event == nullptr, "an event in a capture, which this driver lacks", CUDA_ERROR_NOT_SUPPORTED);
    std::vector<CUgraphNode>& captured = graphs[queue.capture->graph].nodes;
    Node node{std::move(operation)};
    if (!captured.empty()) node.after = {captured.back()};
    return captured.push_back(nodes.add(std::move(node)));
  }
  auto work = std::make_shared<Work>(Work{{queue.last}, step_of(*this, operation)});
  // The default stream and the blocking ones wait for each other.
  if (queue.is_blocking) work->after.push_back(default_stream.last);
  for (const auto& [name, other] : streams.all()) {
    if (&queue == &default_stream && other.is_blocking) work->after.push_back(other.last);
  }
  if (operation.type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) work->after.push_back(events[operation.event].work);
  if (operation.type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) events[operation.event].work = work;
  queue.last = std::move(work);
}

std::shared_ptr<Work> Gpu::all_work() {
  auto work = std::make_shared<Work>(Work{{default_stream.last, orphans}});
  for (const auto& [handle, each] : streams.all()) work->after.push_back(each.last);
  return work;
}

bool Gpu::advance(const std::shared_ptr<Work>& work) {
  if (!work || work->ended_ns) return true;
  std::erase_if(work->after, [this](const std::shared_ptr<Work>& earlier) { return advance(earlier); });
  if (!work->after.empty()) return false;
  try {
    if (fault == CUDA_SUCCESS && work->step && !work->step()) return false;
  } catch (const Failure& failure) {
    if (failure.violation != nullptr) log_line(std::string("violation queued work: ") + failure.violation);
    fault = CUDA_ERROR_ILLEGAL_ADDRESS;
  }
  work->ended_ns = clock_ns;
  return true;
}

void Gpu::query(const std::shared_ptr<Work>& work) {
  answer_unless(advance(work), CUDA_ERROR_NOT_READY);
  answer_unless(fault == CUDA_SUCCESS, fault);
}

void Gpu::wait(const std::shared_ptr<Work>& work) {
  // The other streams may hold what ends it. After them, nothing can.
  if (!advance(work)) advance(all_work());
  require(advance(work), "a wait that would never end", CUDA_ERROR_LAUNCH_TIMEOUT);
  query(work);
}

bool Gpu::has_blocking_capture() {
  return std::ranges::any_of(streams.all(),
                             [](const auto& entry) { return entry.second.capture && entry.second.is_blocking; });
}

void Gpu::refuse_in_capture(const std::function<bool(const Stream&)>& conflicts, CUresult result) {
  bool is_allowed = true;
  for (auto& [handle, each] : streams.all()) {
    if (!each.capture || !conflicts(each)) continue;
    each.capture->is_spoilt = true;
    is_allowed = false;
  }
  require(is_allowed, "a call that spoils a capture", result);
}

void Gpu::refuse_if_unsafe() {
  const CUstreamCaptureMode own_mode = this_thread().capture_mode;
  if (own_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  refuse_in_capture([own_mode](const Stream& each) {
    if (each.capture->thread == std::this_thread::get_id()) return each.capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return own_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && each.capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  });
}

ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

void log_line(const std::string& line) {
  // Never closed, and flushed line by line, since the hook may end the process at any point.
  static std::FILE* const file = std::fopen(setting(kLogVariable).c_str(), "ae");
  if (file == nullptr) return;
  std::fprintf(file, "%s\n", line.c_str());
  std::fflush(file);
}

CUresult serve(std::string_view function, Needs needs, const std::function<void(Gpu&)>& body) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Gpu& gpu = process_gpu();
  const std::string name(function.substr(0, function.find("_v")));
  // A caller may poll thousands of times.
  if (!name.ends_with("Query")) log_line("call " + name);
  try {
    answer_unless(setting(kFailVariable) != name + " " + std::to_string(++gpu.calls[name]), CUDA_ERROR_OUT_OF_MEMORY);
    if (needs == Needs::Context) {
      require(this_thread().context != nullptr, "a call with no current context", CUDA_ERROR_INVALID_CONTEXT);
      answer_unless(gpu.fault == CUDA_SUCCESS, gpu.fault);
    }
    body(gpu);
    return CUDA_SUCCESS;
  } catch (const Failure& failure) {
    if (failure.violation != nullptr) log_line("violation " + name + ": " + failure.violation);
    return failure.result;
  }
}

}  // namespace wg::test::fake
