#include "cuda_backend/engine/host/calls/api_call.h"

#include <array>

#include "cuda_backend/engine/host/host_watch.h"

namespace wg::engine {
namespace {

/// A kernel's arguments may themselves launch kernels. It has no destructor, since static destructors launch them too.
struct BracketLines {
  std::array<SourceLine, 32> lines;
  std::size_t depth = 0;
};

// The runtime's functions have no argument that could carry these.
thread_local ApiCall* outermost_call = nullptr;
thread_local BracketLines bracket_lines;

}  // namespace

ApiCall::ApiCall(HostWatch* watch, std::string_view function)
    : watch_(outermost_call == nullptr ? watch : nullptr), function_(function) {
  if (watch_ == nullptr) return;
  outermost_call = this;
  if (function_.ends_with("_ptsz") || function_.ends_with("_ptds") || function_.ends_with("_v2"))
    function_ = function_.substr(0, function_.rfind('_'));
  if (function_ == "__cudaLaunchKernel") {
    function_ = kBracketLaunch;
    if (bracket_lines.depth > 0) line_ = bracket_lines.lines[--bracket_lines.depth];
  }
  start_ns_ = watch_->enter_call();
}

ApiCall::~ApiCall() {
  if (watch_ == nullptr) return;
  watch_->leave_call(*this);
  outermost_call = nullptr;
}

cudaError_t ApiCall::finish(cudaError_t result, const char* (*words_for)(cudaError_t)) {
  if (watch_ != nullptr && result != cudaSuccess && result != cudaErrorNotReady && !is_explained)
    watch_->call_failed(subject_, result, words_for(result));
  return result;
}

ApiCall* ApiCall::current() { return outermost_call; }

CallSubject& ApiCall::subject() {
  if (outermost_call != nullptr) return outermost_call->subject_;
  thread_local CallSubject dropped;
  return dropped;
}

void ApiCall::note_brackets(const HostWatch* watch) {
  if (watch == nullptr) return;
  // A launch whose arguments throw is never made.
  if (bracket_lines.depth == bracket_lines.lines.size()) bracket_lines.depth = 0;
  bracket_lines.lines[bracket_lines.depth++] = watch->line_of_caller();
}

SourceLine ApiCall::line() {
  if (!line_) line_ = watch_->line_of_caller();
  return *line_;
}

}  // namespace wg::engine
