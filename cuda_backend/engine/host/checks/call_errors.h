// Says what was wrong with a call that has failed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cuda_backend/engine/host/calls/api_call.h"
#include "cuda_backend/engine/host/calls/host_source.h"
#include "cuda_backend/engine/host/host_arrays.h"

namespace wg::engine {

struct FailedCall {
  const HostCall& call;
  const WrittenCall& written;
  const CallSubject& subject;
  cudaError_t error = cudaSuccess;
  /// The runtime's own for the error.
  std::string_view words;
};

/// Whether the failure is only the answer to a question, such as what the GPU can do.
[[nodiscard]] bool is_an_answer(std::string_view function, cudaError_t error);
/// Whether it tells of a kernel's fault, as every later call then does.
[[nodiscard]] bool is_kernel_fault(cudaError_t error);

[[nodiscard]] std::string failure_text(const FailedCall& failed, const HostArrays& arrays, const HostSource& source);

/// Where a copy's or fill's target, source and size are among the arguments, if its function is a plain one.
struct TransferArguments {
  std::size_t to = SIZE_MAX;
  std::size_t from = SIZE_MAX;
  std::size_t size = SIZE_MAX;
};
[[nodiscard]] TransferArguments arguments_of_transfer(std::string_view function);

}  // namespace wg::engine
