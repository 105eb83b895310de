#include "cuda_backend/cpu/execute/runtime_calls.h"

#include <driver_types.h>

#include <cstring>

#include "cuda_backend/cpu/execute/access/access.h"

namespace wg::engine::cpu {
namespace {

/// cudaStreamTailLaunch, and a handle that is none of the special ones.
constexpr U64 kTailStream = 3;
constexpr U64 kOrdinaryHandle = 256;
constexpr U64 kBufferAlignment = 64;

class RuntimeCall {
 public:
  RuntimeCall(const CallSite& call, LaneMask lanes, const Path& path, WarpState& warp, const Turn& turn)
      : call_(call),
        lanes_(lanes),
        path_(path),
        warp_(warp),
        turn_(turn),
        runtime_(*turn.launch.runtime),
        calls_(turn.exclusive->output->runtime_calls) {}

  U64 make() {
    using enum RuntimeFunction;
    switch (call_.runtime_function) {
      case GetParameterBuffer:
        return begin_launch();
      case Launch:
        return launch();
      case Copy:
        return ask_for({.to = argument(0), .from = argument(1), .bytes = argument(2)}, argument(4));
      case Fill:
        return ask_for({.to = argument(0), .bytes = argument(2), .fill = argument<int>(1)}, argument(3));
      case MakeHandle:
        return give(kOrdinaryHandle);
      case Order:
        return cudaSuccess;
      case GetLastError:
        return std::exchange(last_error(), cudaSuccess);
      case PeekAtLastError:
        return last_error();
      case GetErrorName:
      case GetErrorString:
        return text_for(runtime_.error_text(argument<int>(0), call_.runtime_function == GetErrorName));
      case GetDevice:
        return give(0);
      case GetDeviceCount:
        return give(1);
      case Allocate:
        return allocate();
      case Free:
        break;
    }
    return turn_.exclusive->heap->release(argument(0)) ? cudaSuccess : fail_with(cudaErrorInvalidValue);
  }

 private:
  [[nodiscard]] U32 lane() const { return std::countr_zero(lanes_); }
  int& last_error() { return calls_.last_errors[{turn_.block.index, warp_.first_thread(lanes_)}]; }
  cudaError_t fail_with(cudaError_t error) {
    last_error() = error;
    return error;
  }

  template <class Value = U64>
  [[nodiscard]] Value argument(std::size_t index) const {
    const Extent extent = call_.arguments.at(index);
    Value value{};
    std::memcpy(static_cast<void*>(&value), warp_.local(lane()) + path_.frame->base + extent.offset,
                std::min<std::size_t>(extent.bytes, sizeof value));
    return value;
  }

  /// Writes where the first argument points.
  template <class Value>
  cudaError_t give(Value value) {
    const U64 address = argument(0);
    const std::span<const std::byte> place = readable_at(address, lane(), *path_.frame, warp_, turn_);
    if (place.size() < sizeof value || address % sizeof value != 0) return fail_with(cudaErrorInvalidValue);
    if (const Region* region = turn_.launch.memory->find(address))
      turn_.exclusive->journal.note(*region, place.data(),
                                    ((1U << sizeof value) - 1) << offset_in_sector(place.data()));
    std::memcpy(const_cast<std::byte*>(place.data()), &value, sizeof value);
    return cudaSuccess;
  }

  /// 0 if there is no room.
  U64 take_buffer(U64 bytes) {
    const U64 start = calls_.used_bytes;
    if (start + bytes >= runtime_.buffers->bytes) return 0;
    calls_.used_bytes = rounded_up(start + bytes + 1, kBufferAlignment);
    return runtime_.buffers->base + start;
  }

  U64 text_for(std::string_view text) {
    const U64 address = take_buffer(text.size() + 1);
    if (address != 0) std::memcpy(runtime_.buffers->at(address), text.data(), text.size() + 1);
    return address;
  }

  U64 begin_launch() {
    const std::optional<U64> bytes = runtime_.argument_bytes(argument(0));
    const U64 buffer = bytes ? take_buffer(*bytes) : 0;
    if (buffer == 0) {
      fail_with(bytes ? cudaErrorLaunchPendingCountExceeded : cudaErrorInvalidDeviceFunction);
      return 0;
    }
    calls_.drafts[buffer] = {.kernel = argument(0),
                             .shape = {argument<Dim3>(1), argument<Dim3>(2), argument(3)},
                             .arguments = std::vector<std::byte>(*bytes)};
    return buffer;
  }

  /// One that cannot run is kept too, so that it gets its finding.
  U64 launch() {
    auto draft = calls_.drafts.extract(argument(0));
    if (!draft) return fail_with(cudaErrorInvalidValue);
    ChildWork& work = draft.mapped();
    std::copy_n(runtime_.buffers->at(draft.key()), work.arguments.size(), work.arguments.begin());
    const bool can_run = runtime_.can_launch(work);
    ask_for(std::move(work), argument(1));
    return can_run ? cudaSuccess : fail_with(cudaErrorInvalidConfiguration);
  }

  U64 ask_for(ChildWork work, U64 stream) {
    const ptx::SourcePosition position = turn_.launch.program->positions[path_.pc];
    work.is_tail = stream == kTailStream;
    work.line = {position.file, position.line};
    calls_.work.push_back(std::move(work));
    return cudaSuccess;
  }

  U64 allocate() {
    const U64 address = turn_.exclusive->heap->allocate(argument(1));
    return address == 0 ? fail_with(cudaErrorMemoryAllocation) : give(address);
  }

  const CallSite& call_;
  LaneMask lanes_;
  const Path& path_;
  WarpState& warp_;
  const Turn& turn_;
  const DeviceRuntime& runtime_;
  RuntimeCalls& calls_;
};

}  // namespace

std::uint64_t call_runtime(const CallSite& call, LaneMask lanes, const Path& path, WarpState& warp, const Turn& turn) {
  return RuntimeCall(call, lanes, path, warp, turn).make();
}

}  // namespace wg::engine::cpu
