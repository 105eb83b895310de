#include "cuda_backend/cpu/runtime/graphs/captures.h"

#include <algorithm>
#include <utility>

namespace wg::engine::cpu {
namespace {

constexpr const char* kNotWhileCapturing =
    "A stream is being captured, so its work is only recorded. Allocate before cudaStreamBeginCapture, and wait or "
    "free after cudaStreamEndCapture.";

thread_local cudaStreamCaptureMode mode_of_thread = cudaStreamCaptureModeGlobal;

Capture* first_capture(std::list<Capture>& captures, const auto& is_wanted) {
  const auto found = std::ranges::find_if(captures, is_wanted);
  return found == captures.end() ? nullptr : &*found;
}

}  // namespace

void Capture::spoil(cudaError_t error, const std::string& cause) {
  is_spoilt = true;
  fail(error, cause);
}

Capture& Captures::begin(Capture capture) {
  capture.id = ++begun_;
  return open_.emplace_back(std::move(capture));
}

void Captures::end(const Capture& capture) {
  open_.remove_if([id = capture.id](const Capture& each) { return each.id == id; });
}

Capture* Captures::of(StreamKey stream) {
  return first_capture(open_, [&](const Capture& each) { return each.last_nodes.contains(stream); });
}

Capture* Captures::numbered(std::uint64_t id) {
  return first_capture(open_, [&](const Capture& each) { return each.id == id; });
}

Capture* Captures::implied_by(StreamKey stream) {
  const auto is_awaited = [&](const auto& captured) { return keeps_order(stream, captured.first); };
  if (stream.kind != StreamKey::Kind::Legacy) return nullptr;
  return first_capture(open_, [&](const Capture& each) { return std::ranges::any_of(each.last_nodes, is_awaited); });
}

Capture* Captures::taking_work_of(StreamKey stream) {
  if (Capture* implied = implied_by(stream)) {
    implied->spoil(cudaErrorStreamCaptureImplicit,
                   "It uses the default stream while another is being captured. Give it the captured stream.");
  }
  Capture* capture = of(stream);
  require(capture == nullptr || !capture->is_spoilt, cudaErrorStreamCaptureInvalidated);
  return capture;
}

void Captures::require_leave() {
  if (mode_of_thread == cudaStreamCaptureModeRelaxed) return;
  Capture* forbidding = first_capture(open_, [](const Capture& each) {
    if (each.thread == std::this_thread::get_id()) return each.mode != cudaStreamCaptureModeRelaxed;
    return each.mode == cudaStreamCaptureModeGlobal && mode_of_thread == cudaStreamCaptureModeGlobal;
  });
  if (forbidding != nullptr) forbidding->spoil(cudaErrorStreamCaptureUnsupported, kNotWhileCapturing);
}

void Captures::require_none() {
  for (Capture& capture : open_) capture.is_spoilt = true;
  if (!open_.empty()) fail(cudaErrorStreamCaptureUnsupported, kNotWhileCapturing);
}

cudaStreamCaptureMode Captures::exchange_mode(cudaStreamCaptureMode mode) {
  return std::exchange(mode_of_thread, mode);
}

}  // namespace wg::engine::cpu
