// A CUDA program of random kernels, with what each launch must come to.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/engines/modelled/statements.h"

namespace wg::test::modelled {

struct Outcome {
  /// The kernel's lines and those of its functions, for a message.
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  Memory arrays;
  /// Of `out`, where the kernel's own indices leave no doubt about it; else empty.
  std::vector<std::uint64_t> shape;
  /// Of a few threads, the first and the last among them.
  std::map<ThreadId, std::vector<Step>> steps;
};

struct Program {
  Source source;
  /// One for each kernel.
  std::vector<Outcome> launches;
};

[[nodiscard]] Program random_program(std::uint32_t seed, int kernels);

}  // namespace wg::test::modelled
