// Turns a function of the Runtime into one that a program can call.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

/// As a default argument, the name of the runtime's function that has called.
struct FunctionName {
  FunctionName(const char* name = __builtin_FUNCTION()) : text(name) {}

  const char* text;
};

/// Calls `invoke` with `body` and the process's runtime, locked. The result becomes the thread's last error unless it
/// is success or "not ready". After a MustWait the call is made again. No exception reaches the program: all but a
/// CallFailure end it.
cudaError_t serve(Needs needs, void (*invoke)(const void* body, Runtime&), const void* body,
                  FunctionName function) noexcept;

template <class Body>
cudaError_t serve(Needs needs, const Body& body, FunctionName function = {}) noexcept {
  return serve(
      needs, [](const void* erased, Runtime& runtime) { (*static_cast<const Body*>(erased))(runtime); }, &body,
      function);
}

/// One of NVIDIA's other libraries, whose functions have results of their own.
struct Library {
  int (*status_for)(cudaError_t error);
  std::string (*words_for)(int status);
};

/// Ends a call to such a library, which returns `status`.
struct LibraryFailure : CallFailure {
  explicit LibraryFailure(int own) : CallFailure(cudaErrorInvalidValue), status(own) {}

  int status;
};

/// As serve(), but the thread's last error stays as it is.
int serve_library(const Library& library, Needs needs, const std::function<void(Runtime&)>& body,
                  FunctionName function) noexcept;

/// While one exists, this thread is in a stream's callback, which may do no work on the device.
class InCallback {
 public:
  InCallback();
  InCallback(const InCallback&) = delete;
  InCallback& operator=(const InCallback&) = delete;
  ~InCallback();
};

/// For the functions that can begin a backlog, in a program with a default stream for each thread.
inline void note_per_thread_streams() {
  serve(Needs::Nothing, [](Runtime& runtime) { runtime.note_per_thread_streams(); });
}

}  // namespace wg::engine::cpu

/// As WG_PER_THREAD, for a function that can begin a backlog.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WG_PER_THREAD_WORK(name, parameters, arguments) \
  cudaError_t name##_ptsz parameters {                  \
    note_per_thread_streams();                          \
    return name arguments;                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Exports `name` also as what a program calls when it is built with a default stream for each thread.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WG_PER_THREAD(name, suffix) [[gnu::alias(#name)]] decltype(name) name##suffix
