#include <csignal>
#include <iostream>

#include "app/cli/commands.h"

int main(int argc, char** argv) {
  // A file size limit then fails the write, which is reported, instead of ending the process.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(wg::app::cli::run_command_line({argv + 1, argv + argc}, std::cout, std::cerr));
}
