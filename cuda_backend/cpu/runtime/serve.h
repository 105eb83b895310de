// Turns a function of the Runtime into one that a program can call.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::cpu {

/// Calls `invoke` with `body` and the process's runtime, locked. The result becomes the thread's last error unless it
/// is success. No exception reaches the program: all but a CallFailure end it.
cudaError_t serve(Needs needs, void (*invoke)(const void* body, Runtime&), const void* body) noexcept;

template <class Body>
cudaError_t serve(Needs needs, const Body& body) noexcept {
  return serve(
      needs, [](const void* erased, Runtime& runtime) { (*static_cast<const Body*>(erased))(runtime); }, &body);
}

/// While one exists, this thread is in a stream's callback: a GPU runs those on a thread of its own, and lets them do
/// no work on the device.
class InCallback {
 public:
  InCallback();
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback();

 private:
  cudaError_t last_error_;
};

}  // namespace wg::cpu

/// Exports `name` also as what a program calls when it is built with a default stream for each thread.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WG_PER_THREAD(name, suffix) [[gnu::alias(#name)]] decltype(name) name##suffix
