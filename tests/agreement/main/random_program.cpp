// random_program FIRST_SEED COUNT: prints a program of that many random kernels.
#include <fmt/format.h>

#include <string>

#include "tests/agreement/random_kernels.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage");
  fmt::print("{}", wg::test::random_program(std::stoul(argv[1]), std::stoul(argv[2])));
} catch (const std::exception&) {
  std::fputs("usage: random_program FIRST_SEED COUNT\n", stderr);
  return 2;
}
