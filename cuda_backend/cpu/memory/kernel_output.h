// What kernels have printed and the program has not seen yet, and what they have asked the runtime for.
#pragma once

#include <cstdio>
#include <string>

#include "cuda_backend/cpu/memory/child_work.h"

namespace wg::engine::cpu {

struct KernelOutput {
  std::string printed;
  std::string failed_asserts;
  /// False for a replay.
  bool is_heard = true;
  RuntimeCalls runtime_calls;

  void flush() {
    if (is_heard) {
      std::fwrite(printed.data(), 1, printed.size(), stdout);
      std::fwrite(failed_asserts.data(), 1, failed_asserts.size(), stderr);
    }
    printed = {};
    failed_asserts = {};
  }
};

}  // namespace wg::engine::cpu
