// How a call of the fake driver fails.
#pragma once

#include <cuda.h>

namespace wg::test::fake {

struct Failure {
  CUresult result;
  /// The rule that the caller broke. Null for an answer that a correct caller can get, such as "not ready".
  const char* violation = nullptr;
};

inline void require(bool holds, const char* violation, CUresult result = CUDA_ERROR_INVALID_VALUE) {
  if (!holds) throw Failure{result, violation};
}

inline void answer_unless(bool holds, CUresult result) { require(holds, nullptr, result); }

}  // namespace wg::test::fake
