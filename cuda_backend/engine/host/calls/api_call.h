// One call of the program's to the CUDA runtime, from when it enters an engine until it returns.
#pragma once

#include <driver_types.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "cuda_backend/engine/host/calls/transfer.h"

namespace wg::engine {

class HostWatch;

/// What a launch with <<<>>> is called in place of a function's name.
inline constexpr std::string_view kBracketLaunch = "<<<>>>";

/// What a call is about, as far as that can explain a failure. Engines fill it in before they make the call.
struct CallSubject {
  std::optional<Transfer> transfer;
  std::optional<std::uint64_t> freed;
  std::optional<std::uint64_t> wanted_bytes;
  /// In whole sentences, where the engine itself has made the call fail.
  std::string cause;
};

/// The runtime's functions call each other, and so does an engine. Only a thread's outermost call counts.
class ApiCall {
 public:
  /// `watch` may be null. `function` is a literal.
  ApiCall(HostWatch* watch, std::string_view function);
  ApiCall(const ApiCall&) = delete;
  ApiCall& operator=(const ApiCall&) = delete;
  ~ApiCall();

  /// Returns the result, once a failure has been reported. `words_for` is cudaGetErrorString.
  cudaError_t finish(cudaError_t result, const char* (*words_for)(cudaError_t));

  /// This thread's; null outside any.
  [[nodiscard]] static ApiCall* current();
  /// That of the current call. If there is none, what is written here is dropped.
  [[nodiscard]] static CallSubject& subject();
  /// Call this from __cudaPushCallConfiguration. Only that is on the line of the <<<>>>.
  static void note_brackets(const HostWatch* watch);

  [[nodiscard]] std::string_view function() const { return function_; }
  [[nodiscard]] SourceLine line();
  [[nodiscard]] std::uint64_t start_ns() const { return start_ns_; }

  /// A finding has already said why it fails.
  bool is_explained = false;
  /// Those of the HostCalls that it has led to.
  std::vector<std::uint32_t> numbers;

 private:
  /// Null for an inner call.
  HostWatch* watch_;
  std::string_view function_;
  std::uint64_t start_ns_ = 0;
  std::optional<SourceLine> line_;
  CallSubject subject_;
};

}  // namespace wg::engine
