// What kernels have printed and the program has not seen yet.
#pragma once

#include <cstdio>
#include <string>

namespace wg::cpu {

struct KernelOutput {
  std::string printed;
  std::string failed_asserts;

  void flush() {
    std::fwrite(printed.data(), 1, printed.size(), stdout);
    std::fwrite(failed_asserts.data(), 1, failed_asserts.size(), stderr);
    *this = {};
  }
};

}  // namespace wg::cpu
