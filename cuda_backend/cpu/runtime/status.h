// How a call to the runtime fails, and checks that many calls share.
#pragma once

#include <cuda_runtime_api.h>

#include <bit>
#include <cstdint>
#include <exception>
#include <string>

#include "cuda_backend/engine/host/calls/api_call.h"

namespace wg::engine::cpu {

/// Ends the call, which returns `code` to the program.
struct CallFailure : std::exception {
  explicit CallFailure(cudaError_t error) : code(error) {}

  cudaError_t code;
};

/// `cause` is one or more sentences for the finding.
[[noreturn]] inline void fail(cudaError_t error, std::string cause) {
  ApiCall::subject().cause = std::move(cause);
  throw CallFailure(error);
}

inline void require(bool holds, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!holds) throw CallFailure(otherwise);
}

/// What an argument points to, which must be something.
template <class Value>
Value& required(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

inline void require_device(int device) { require(device == 0, cudaErrorInvalidDevice); }

inline void require_flags(unsigned flags, unsigned known) { require((flags & ~known) == 0); }

[[nodiscard]] inline std::uint64_t address_of(const void* pointer) { return std::bit_cast<std::uint64_t>(pointer); }
[[nodiscard]] inline void* pointer_to(std::uint64_t address) { return std::bit_cast<void*>(address); }

/// `a * b + c`, for sizes that the program gives.
[[nodiscard]] inline std::uint64_t checked_size(std::uint64_t a, std::uint64_t b, std::uint64_t c = 0) {
  std::uint64_t size = 0;
  require(!__builtin_mul_overflow(a, b, &size) && !__builtin_add_overflow(size, c, &size));
  return size;
}

}  // namespace wg::engine::cpu
