// Carries out a command line.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "app/session/session.h"

namespace wg::app::cli {

enum class ExitStatus {
  Fine = 0,
  /// A finding of severity error, or the program failed.
  Failed = 1,
  CouldNotRun = 2,
};

/// `words` leave out the program's name. Every failure ends as one message on `err`.
[[nodiscard]] ExitStatus run_command_line(std::vector<std::string> words, std::ostream& out, std::ostream& err,
                                          std::shared_ptr<LocalRunner> local = no_engines());

/// The whole of a program's main(). `local` is all that tells the viewer alone from Warpglass with its engines.
[[nodiscard]] int run_main(int argc, char** argv, std::shared_ptr<LocalRunner> local);

}  // namespace wg::app::cli
