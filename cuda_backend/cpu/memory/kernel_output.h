// What kernels have printed and the program has not seen yet.
#pragma once

#include <cstdio>
#include <string>

namespace wg::engine::cpu {

struct KernelOutput {
  std::string printed;
  std::string failed_asserts;
  /// False for a replay.
  bool is_heard = true;

  void flush() {
    if (is_heard) {
      std::fwrite(printed.data(), 1, printed.size(), stdout);
      std::fwrite(failed_asserts.data(), 1, failed_asserts.size(), stderr);
    }
    *this = {.is_heard = is_heard};
  }
};

}  // namespace wg::engine::cpu
